# The weir program's archives. action/program.sh downloads them by these names.
version: 2
project_name: weir

before:
  hooks:
    - rm -rf .tools/licenses
    - .ci/notices collect .tools/licenses

snapshot:
  version_template: 0.0.0-g{{ .ShortCommit }}

builds:
  - main: ./cmd/weir
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: -s -w -X main.version=v{{ .Version }}

archives:
  - name_template: weir_v{{ .Version }}_{{ .Os }}_{{ .Arch }}
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - THIRD_PARTY.md
      - { src: .tools/licenses, dst: licenses }

checksum:
  name_template: SHA256SUMS

release:
  github: { owner: weir, name: weir }

changelog:
  disable: true
