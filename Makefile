VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# A commit with no tag is built as a prerelease of 0.0.0.
RELEASE ?= $(if $(shell git tag --points-at HEAD 2>/dev/null),--skip=publish,--snapshot)

# The linter's cache remembers paths. Shared with a checkout that is gone, it reports generated code as ours.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

.PHONY: help build generate check-generated lint test test-quick bench dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./weir
	go build -ldflags "-X main.version=$(VERSION)" -o weir ./cmd/weir

generate: node_modules ## Compile the templates, describe the API, generate its client and copy the browser libraries
	go tool templ generate -path web
	go generate ./internal/api
	go generate ./client
	npm run --silent vendor

check-generated: node_modules ## Fail if generated files or the third-party notices are out of date
	.ci/unchanged $(MAKE) --no-print-directory generate
	.ci/notices check

lint: node_modules ## Check the Go, the JavaScript, the shell scripts and docker-compose.yml
	@unformatted=$$(git ls-files -z --cached --others --exclude-standard '*.go' | xargs -0 gofmt -l) && \
		{ test -z "$$unformatted" || { echo "Run gofmt -w on:" $$unformatted; exit 1; }; }
	go vet ./...
	golangci-lint run
	npm run --silent lint
	git grep -lz '^#!/usr/bin/env bash' | xargs -0 shellcheck
	docker-compose --profile '*' config --quiet

test: ## Run every test
	go test ./...

test-quick: ## Run the tests that start no Postgres, Terraform or browser
	go test -short $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | \
		grep -vE 'testkit/(app|page|pg|store)test' | cut -d ' ' -f 1)

bench: ## Measure sync, answers and webhooks against the simulator
	CHECKPOINT_DISABLE=1 go test ./bench -run '^$$' -bench . -benchtime 1x -timeout 60m

dist: ## Build static archives, the Terraform provider and their checksums in dist/
	goreleaser release --clean $(RELEASE)
	goreleaser release --clean $(RELEASE) --config cmd/terraform-provider-weir/goreleaser.yaml

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@
