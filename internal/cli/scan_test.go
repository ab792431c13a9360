package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const consumerCode = `variable "environment" { default = "dev" }
data "tfe_outputs" "net" {
  organization = "acme"
  workspace    = "net-${var.environment}"
}
output "vpc" { value = try(data.tfe_outputs.net.values.vpc_id, null) }
`

func TestScanNeedsNoServer(t *testing.T) {
	t.Parallel()
	dir, sim := t.TempDir(), hcpsimtest.Start(t, hcpsim.Options{})
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(consumerCode), 0o600); err != nil {
		t.Fatal(err)
	}
	sim.Add(hcpsim.Workspace{Name: "app", Repository: "acme/infra"})
	sim.SetVariables("app", hcpsim.Variable{Key: "environment", Value: "prod"})
	const state = `{"version":4,"serial":1,"resources":[{"mode":"data","type":"tfe_outputs","name":"n","instances":[{"attributes":{"organization":"acme","workspace":"dns"}}]}]}`
	scan := func(status int, token string, args ...string) output {
		t.Helper()
		return newShell(t, apptest.Client{}).typing(state).run(status, append([]string{"scan", "--dry-run", "--tfe-address", sim.URL, "--tfe-token", token}, args...)...)
	}

	scan(0, "", dir, "--workspace=app", "--no-workspace-vars").
		says("app: 1 read, 1 output", "reads acme/net-dev  data.tfe_outputs.net at main.tf:2", "uses vpc_id at main.tf:6 (optional)")
	scan(0, sim.Token, dir, "--workspace=app", "--var-file", file(t, `environment = "qa"`)).says("net-qa")
	scan(0, sim.Token, dir, "--workspace=app", "--var", "environment=test", "--var-file", file(t, `environment = "qa"`)).says("net-test")
	sim.ResetRequests()
	scan(0, sim.Token, dir, "--workspace=app", "--no-workspace-vars")
	scan(0, sim.Token, "--workspace=app", "--state", "-").says("reads acme/dns  data.tfe_outputs.n", "may use any output")
	if n := sim.Count(hcpsim.Everything); n > 0 {
		t.Errorf("%d requests were sent upstream with no need", n)
	}

	printed := scan(0, sim.Token, dir, "--repository=acme/infra", "--json").out
	if got := gjson.Get(printed, "scans.#.[workspace,repository,commit,complete,reads.0.workspace]").Raw; got != `[["app","acme/infra",null,true,"net-prod"]]` {
		t.Errorf("got %s in %s", got, printed)
	}
	scan(2, "wrong", dir, "--workspace=app").says("unresolved data.tfe_outputs.net at main.tf:2", "Variables could not be read", "1 incomplete")
	scan(2, sim.Token, dir).says("Not scanned: .", "--repository")
	scan(1, sim.Token, dir, "--workspace=app", "--var", "environment").says("NAME=VALUE")
	scan(1, sim.Token, t.TempDir(), "--workspace=app").says("no .tf or .tofu file")
	scan(1, sim.Token, "--state", "-").says("--state needs --workspace")
}

func TestScansOfTheExampleEstateTellWhoUsesAnOutput(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Configure: func(cfg *app.Config) { cfg.ReadState, cfg.HostAliases = false, []string{"app.terraform.io"} }})
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/estate")); err != nil {
		t.Fatal(err)
	}
	scan := []string{"scan", dir, "--current", "--tfe-address", weir.Sim.URL, "--tfe-token", weir.Sim.Token}
	as := func(role rights.RoleName, scope string) shell {
		return newShell(t, weir.NewToken(rights.Role{Name: role, Org: "acme", Scope: scope}))
	}
	viewer := as(rights.Viewer, "")
	viewer.run(0, slices.Concat(scan, []string{"--dry-run"})...).says("Scanned 25 workspaces")
	viewer.run(0, "outputs", "network-prod").says("No scan shows an output")
	newShell(t, weir.As("")).run(1, scan...).says("WEIR_TOKEN", "--dry-run")
	as(rights.Reporter, "name:kafka-*").run(1, scan...).says("recorded 3 of 25 scans, and not alerts-dev", "reporter")

	weir.Sim.ResetRequests()
	as(rights.Reporter, "").run(0, scan...).says("Recorded 25 scans in acme.", "declares the sharing of network-prod")
	if n := weir.Sim.Count("GET /workspaces/*/all-vars"); n != 23 {
		t.Errorf("the variables of %d workspaces were read, and only the 23 that make a read need theirs", n)
	}
	viewer.run(0, "readers", "network-prod").says("kafka-prod      yes      global  code")
	if out := viewer.run(0, "readers", "network-prod", "--output", "database_subnet_ids").says("orders-db-prod  yes      stacks/orders-db/main.tf:24").out; strings.Contains(out, "kafka") {
		t.Errorf("kafka does not use that output:\n%s", out)
	}
	viewer.run(0, "outputs", "network-prod").says("no known user", "stacks/kafka/main.tf:26", "are unknown")
	viewer.run(0, "impact", "network-prod", "--output", "cidr_block").says("Nothing was seen to depend on cidr_block of network-prod")
	viewer.run(2, "narrow", "name:network-prod", "--dry-run", "--patch", dir).says("reads_unknown", "kafka-prod", "orders-db-prod")
}
