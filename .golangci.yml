version: "2"

run:
  build-tags: [shared]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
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
    rules:
      - { path: _test\.go, linters: [forbidigo] }
  settings:
    forbidigo:
      forbid:
        - { pattern: \.Catalog\.Latest$, msg: "it checks no rights, so a handler calls OpenLatest" }
    depguard:
      rules:
        only-hcp-imports-go-tfe:
          files: ["!**/internal/hcp/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/go-tfe, desc: go through internal/hcp }
        only-adapters-speak-sql:
          files: ["!**/internal/store/**", "!**/internal/platform/**", "!**/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/jackc/pgx, desc: go through internal/store }
            - { pkg: github.com/riverqueue/river, desc: go through internal/store }
        # Imports point one way: handlers → services → adapters → domain.
        domain-does-no-io:
          list-mode: lax
          files: ["**/internal/domain/**", "**/internal/terraform/**", "**/internal/prose/**", "!$test"]
          allow:
            - github.com/weir/weir/internal/domain/
            - github.com/weir/weir/internal/prose
            - github.com/weir/weir/internal/terraform/
          deny:
            - { pkg: github.com/weir/weir, desc: the domain imports only itself }
            - { pkg: database/, desc: the domain does no I/O }
            - { pkg: log, desc: the domain does not log }
            - { pkg: net/http, desc: the domain does no I/O }
            - { pkg: os, desc: the domain does no I/O }
        adapters-import-the-domain:
          list-mode: lax
          files: ["**/internal/hcp/**", "**/internal/store/**", "**/internal/platform/**", "!$test"]
          allow:
            - github.com/weir/weir/internal/domain/
            - github.com/weir/weir/internal/platform/
            - github.com/weir/weir/internal/prose
            - github.com/weir/weir/internal/terraform/
            - github.com/weir/weir/migrations
          deny:
            - { pkg: github.com/weir/weir, desc: an adapter imports no service or handler }
        services-import-no-handler:
          files: ["**/internal/service/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir/internal/api, desc: handlers call services }
            - { pkg: github.com/weir/weir/internal/app, desc: app wires services }
            - { pkg: github.com/weir/weir/internal/cli, desc: handlers call services }
            - { pkg: github.com/weir/weir/internal/hcpsim, desc: services reach the simulator over HTTP }
            - { pkg: github.com/weir/weir/web, desc: handlers call services }
        handlers-call-services:
          files: ["**/internal/api/**", "**/internal/cli/**", "**/web/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir/internal/hcp$, desc: go through a service }
            - { pkg: github.com/weir/weir/internal/store, desc: go through a service }
        no-screen-imports-another:
          list-mode: lax
          files: ["**/web/*/**", "!$test"]
          allow:
            - github.com/weir/weir/web/graph/drawing
            - github.com/weir/weir/web/graph/figure
            - github.com/weir/weir/web/graph/layout
            - github.com/weir/weir/web/ui
          deny:
            - { pkg: github.com/weir/weir/web, desc: move what two screens share to web/ui }
        sync-and-change-meet-in-the-store:
          files: ["**/internal/service/syncer/**", "**/internal/service/change/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir/internal/service/change, desc: go through internal/store }
            - { pkg: github.com/weir/weir/internal/service/syncer, desc: go through internal/store }
        only-the-provider-links-its-framework:
          files: ["!**/internal/provider/**", "!**/cmd/terraform-provider-weir/**"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin, desc: it would make the weir binary larger }
            - { pkg: github.com/weir/weir/internal/provider, desc: it links the plugin framework }
        the-client-stands-alone:
          files: ["**/client/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir, desc: the public client imports nothing else of Weir }
        only-tests-import-the-testkit:
          files: ["!**/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/weir/weir/internal/testkit, desc: the testkit is for tests }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
