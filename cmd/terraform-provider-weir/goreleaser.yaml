# The provider's zips, manifest and checksums, named as a registry expects them. Paths are from the repository's root.
# It has a file of its own because GoReleaser writes one list of checksums, and a registry wants one with nothing else in it.
version: 2
project_name: terraform-provider-weir
dist: dist/provider

before:
  hooks:
    - rm -rf .tools/provider-licenses
    - .ci/notices collect-provider .tools/provider-licenses

snapshot:
  version_template: 0.0.0-g{{ .ShortCommit }}

builds:
  - main: ./cmd/terraform-provider-weir
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: -s -w -X main.version={{ .Version }}
    hooks:
      post: cp cmd/terraform-provider-weir/terraform-registry-manifest.json "{{ dir (dir .Path) }}/{{ .ProjectName }}_{{ .Version }}_manifest.json"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [zip]
    files:
      - LICENSE
      - THIRD_PARTY.md
      - { src: .tools/provider-licenses, dst: licenses }

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files:
    - glob: cmd/terraform-provider-weir/terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

release:
  disable: true

changelog:
  disable: true
