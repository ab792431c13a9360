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
        # Imports point one way: handlers → services → adapters → pure.
        pure-packages-do-no-io:
          list-mode: lax
          files:
            - "**/internal/topology/**"
            - "**/internal/selector/**"
            - "**/internal/suggest/**"
            - "**/internal/problem/**"
            - "**/internal/rights/**"
            - "**/internal/layout/**"
            - "**/internal/finding/**"
            - "**/internal/plan/**"
            - "**/internal/rules/**"
            - "**/internal/export/**"
            - "**/internal/tfstate/**"
            - "!$test"
          allow:
            - github.com/weir/weir/internal/topology
            - github.com/weir/weir/internal/selector
            - github.com/weir/weir/internal/suggest
            - github.com/weir/weir/internal/problem
            - github.com/weir/weir/internal/rights
            - github.com/weir/weir/internal/layout
            - github.com/weir/weir/internal/finding
            - github.com/weir/weir/internal/plan
            - github.com/weir/weir/internal/rules
            - github.com/weir/weir/internal/export
            - github.com/weir/weir/internal/tfstate
          deny:
            - { pkg: github.com/weir/weir, desc: a pure package imports only pure packages }
            - { pkg: database/, desc: a pure package does no I/O }
            - { pkg: log, desc: a pure package does not log }
            - { pkg: net/http, desc: a pure package does no I/O }
            - { pkg: os, desc: a pure package does no I/O }
        adapters-import-only-pure:
          list-mode: lax
          files:
            - "**/internal/hcp/**"
            - "**/internal/localpg/**"
            - "**/internal/store/*.go"
            - "!$test"
          allow:
            - github.com/weir/weir/internal/topology
            - github.com/weir/weir/internal/selector
            - github.com/weir/weir/internal/suggest
            - github.com/weir/weir/internal/problem
            - github.com/weir/weir/internal/rights
            - github.com/weir/weir/internal/layout
            - github.com/weir/weir/internal/finding
            - github.com/weir/weir/internal/plan
            - github.com/weir/weir/internal/rules
            - github.com/weir/weir/internal/export
            - github.com/weir/weir/internal/tfstate
            - github.com/weir/weir/internal/localpg
            - github.com/weir/weir/migrations
          deny:
            - { pkg: github.com/weir/weir, desc: an adapter imports only pure packages }
        services-import-no-handler:
          files:
            - "**/internal/syncer/**"
            - "**/internal/catalog/**"
            - "**/internal/change/**"
            - "**/internal/reconcile/**"
            - "**/internal/auth/**"
            - "**/internal/webhook/**"
            - "**/internal/notify/**"
            - "**/internal/metrics/**"
            - "!$test"
          deny:
            - { pkg: github.com/weir/weir/internal/api, desc: handlers call services }
            - { pkg: github.com/weir/weir/internal/app, desc: app wires services }
            - { pkg: github.com/weir/weir/internal/cli, desc: handlers call services }
            - { pkg: github.com/weir/weir/internal/hcpsim, desc: services reach the simulator over HTTP }
            - { pkg: github.com/weir/weir/web, desc: handlers call services }
        handlers-do-not-call-upstream:
          files: ["**/internal/api/**", "**/internal/cli/**", "**/web/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir/internal/hcp$, desc: go through a service }
        sync-and-change-meet-in-the-store:
          files: ["**/internal/syncer/**", "**/internal/change/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir/internal/change, desc: go through internal/store }
            - { pkg: github.com/weir/weir/internal/syncer, desc: go through internal/store }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
