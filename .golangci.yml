version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilnil
    - nolintlint
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        only-hcp-imports-go-tfe:
          files: ["!**/internal/hcp/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/go-tfe, desc: go through internal/hcp }
        only-store-speaks-sql:
          files: ["!**/internal/store/**", "!**/internal/localpg/**", "!$test"]
          deny:
            - { pkg: github.com/jackc/pgx, desc: go through internal/store }
            - { pkg: github.com/riverqueue/river, desc: go through internal/store }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
