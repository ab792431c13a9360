package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const clusterCode = `variable "environment" { default = "prod" }

data "tfe_outputs" "vpc" {
  organization = "acme"
  workspace    = "vpc-${var.environment}"
}

resource "terraform_data" "route" { input = data.tfe_outputs.vpc.values.gateway_id }
`

// monorepo is a checkout whose scans are recorded, and a viewer to check it.
type monorepo struct {
	shell
	weir *apptest.Weir
	dir  string
}

func newMonorepo(t *testing.T) monorepo {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	in := func(name, dir string) hcpsim.Workspace {
		return hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: dir}
	}
	sim.Add(in("vpc-prod", "vpc"), in("cluster-prod", "cluster"), in("cluster-staging", "cluster"), hcpsim.Workspace{Name: "vpc-dev"})
	sim.Grant("vpc-prod", "cluster-prod", "cluster-staging")
	sim.SetReads("vpc-prod")
	sim.SetReads("vpc-dev")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	m := monorepo{newShell(t, w.Client), w, t.TempDir()}
	m.write("vpc/outputs.tf", `output "gateway_id" { value = 1 }`)
	m.write("cluster/vpc.tf", clusterCode)
	m.run(0, "scan", m.dir, "--current", "--repository=acme/infra", "--no-workspace-vars")
	m.as = w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	return m
}

func (m monorepo) write(name, content string) string {
	m.t.Helper()
	path := filepath.Join(m.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (m monorepo) check(status int, args ...string) output {
	m.t.Helper()
	return m.run(status, append([]string{"check", m.dir, "--repository=acme/infra", "--no-workspace-vars"}, args...)...)
}

func TestCheckSaysWhomAChangeBreaks(t *testing.T) {
	t.Parallel()
	m := newMonorepo(t)
	m.check(0).says("Checked 3 workspaces. The check passed with no problems.")

	m.write("vpc/outputs.tf", `output "gateway" { value = 1 }`)
	m.check(2).says(`Error: vpc-prod drops the output "gateway_id", which 2 workspaces use
  cluster/vpc.tf:8  cluster-prod and cluster-staging
`, "The check failed with 2 errors.")
	const fields = "[passed,problems.0.[code,severity,new,producer.name,consumer.name,output,file,line]]"
	if got := gjson.Get(m.check(2, "--format=json").out, fields).Raw; got != `[false,["output_in_use","error",true,"vpc-prod","cluster-prod","gateway_id","cluster/vpc.tf",8]]` {
		t.Errorf("the JSON has %s", got)
	}
	summary := m.write("summary.md", "Earlier steps.\n")
	m.check(2, "--format=github", "--summary", summary).says("::error title=Weir%3A output_in_use,file=cluster/vpc.tf,line=8::vpc-prod drops")
	if written, _ := os.ReadFile(summary); string(written) != "Earlier steps.\n"+m.check(2, "--format=markdown").says("- `cluster/vpc.tf:8` cluster-prod and").out {
		t.Errorf("the summary is %s", written)
	}

	m.write("cluster/vpc.tf", strings.Replace(clusterCode, "gateway_id", "gateway", 1))
	m.check(0).says("Apply vpc-prod first and then cluster-prod", "passed with 2 warnings")
	apptest.Equal(t, "the recorded outputs", m.weir.Get("~/workspaces/vpc-prod/scan").Strings("outputs.#.name"), "gateway_id")
}

func TestCheckLooksAgainBeforeItBlames(t *testing.T) {
	t.Parallel()
	m := newMonorepo(t)
	m.check(2, "--var=environment=dev").says("weir grant vpc-dev cluster-prod --propose", m.weir.URL+"/orgs/acme/plan?action=grant")
	m.weir.Sim.Grant("vpc-dev", "cluster-prod", "cluster-staging")
	m.check(0, "--var=environment=dev")
	m.check(2, "--var=environment=qa").says("acme has no workspace of that name")
	m.weir.Sim.Add(hcpsim.Workspace{Name: "vpc-qa", Sharing: hcpsim.Global})
	m.check(2, "--var=environment=qa").says("vpc-qa, which has no state yet")
	m.weir.Sim.SetReads("vpc-qa")
	m.check(0, "--var=environment=qa")
}

func TestCheckJudgesAPlan(t *testing.T) {
	t.Parallel()
	m := newMonorepo(t)
	id := func(name string) string { return m.weir.Get("~/workspaces/" + name).JSON("id").String() }
	plan := fmt.Sprintf(`{"resource_changes":[{"address":"tfe_workspace_settings.vpc","mode":"managed","type":"tfe_workspace_settings","change":{"actions":["update"],
		"before":{"workspace_id":%q,"remote_state_consumer_ids":[%q,%q]},"after":{"workspace_id":%[1]q,"global_remote_state":false,"remote_state_consumer_ids":[%[2]q]}}}]}`,
		id("vpc-prod"), id("cluster-prod"), id("cluster-staging"))
	const want = "Error: This plan shortens the consumer list of vpc-prod, which cuts off 1 reader\n  "
	m.check(2, "--plan", m.write("plan.json", plan)).says(want + "cluster/vpc.tf:3  cluster-staging")
	m.typing(plan).run(2, "check", t.TempDir(), "--plan=-").says(want + "acme/infra cluster/vpc.tf:3  cluster-staging")
	m.check(1, "--plan", m.write("tfplan", "PK\x03\x04")).says("terraform show -json")

	destroy := m.write("plan.json", `{"output_changes":{"gateway_id":{"actions":["delete"]}}}`)
	m.run(2, "check", filepath.Join(m.dir, "vpc"), "--workspace=vpc-prod", "--no-workspace-vars", "--plan", destroy).says(`drops the output "gateway_id"`)
}

func TestCheckRefusesToPassNothing(t *testing.T) {
	t.Parallel()
	m := newMonorepo(t)
	m.run(1, "check", m.dir, "--repository=acme/other").says("nothing to check", "Not checked: cluster.")
	m.check(1, "--json", "--format=github").says("pass one of them")
	for _, body := range []string{`{}`, `{"scans":[{"workspace":"a b","complete":true,"reads":[]}]}`, `{"plan":{"changes":[{"address":"a","action":"update","name":"a b"}]}}`} {
		m.as.Post("~/checks", json.RawMessage(body)).Want(http.StatusUnprocessableEntity)
	}
}

func TestEnsureGivesANewWorkspaceItsAccess(t *testing.T) {
	t.Parallel()
	w := start(t, 0)
	viewer := newShell(t, w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}))
	viewer.run(1, "ensure", "pr-1").says(`no workspace "pr-1"`)
	viewer.run(0, "ensure", "net-dev").says("No rules are saved")

	w.Put("~/rules", strings.Replace(networkRule, "same_tags", "apply = \"auto\"\n  same_tags", 1)+`
share "prod" {
  producers { select = "name:net-prod" }
  consumers { select = "name:pr-2" }
}`).Want(http.StatusOK)
	w.Sim.Add(service("pr-1", "dev"))
	viewer.run(0, "ensure", "PR-1").says("net-dev   granted  network")
	apptest.Equal(t, "upstream's consumers", w.Sim.Consumers("net-dev"), "pr-1")

	w.Sim.Add(service("pr-2", "dev"))
	proposal := gjson.Get(viewer.run(2, "ensure", "pr-2", "--json").out, `grants.#(status=="proposed").change_id`).String()
	viewer.run(2, "ensure", "pr-2").says(w.URL + "/orgs/acme/changes/" + proposal)
	w.Post("~/changes/"+proposal+"/reject", nil).Want(http.StatusOK)
	viewer.run(0, "ensure", "pr-2").says("rejected")

	stalled := w.Sim.PauseBefore(hcpsim.AddConsumers)
	defer stalled.Release()
	w.Sim.Add(service("pr-3", "dev"))
	viewer.run(1, "ensure", "pr-3", "--timeout=200ms").says("gave up after 200ms")
}
