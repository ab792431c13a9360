package provider_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

// madeInTheApply stands for a tfe_workspace with for_each: each instance is made upstream by the apply, which alone learns its name.
const madeInTheApply = `
resource "terraform_data" "workspace" {
  for_each = toset(["dev", "prod", "qa"])
  input    = "svc-${each.key}"
  provisioner "local-exec" {
    command = <<-EOT
      curl -fsS -o /dev/null -H 'Authorization: Bearer %s' -H 'Content-Type: application/vnd.api+json' %s/api/v2/organizations/acme/workspaces \
        -d '{"data":{"type":"workspaces","attributes":{"name":"svc-${each.key}","global-remote-state":false}}}'
    EOT
  }
}

resource "weir_grant" "mutual" {
  for_each = { for pair in setproduct(keys(terraform_data.workspace), keys(terraform_data.workspace)) : join("/", pair) => pair if pair[0] != pair[1] }
  producer = terraform_data.workspace[each.value[0]].output
  consumer = terraform_data.workspace[each.value[1]].output
}
`

func TestWorkspacesOfOneForEachReadEachOther(t *testing.T) {
	eachProgram(t, func(t *testing.T, program string) {
		w := start(t)
		m := newModule(t, program, w.Client).with("PATH=" + filepath.Dir(terraformtest.NeedProgram(t, "curl")))
		m.code(fmt.Sprintf(madeInTheApply, w.Sim.Token, w.Sim.URL))
		m.apply(0).says("9 added", "!Warning")
		wantConsumers(t, w, "svc-dev", "svc-prod", "svc-qa")
		wantConsumers(t, w, "svc-prod", "svc-dev", "svc-qa")
		wantConsumers(t, w, "svc-qa", "svc-dev", "svc-prod")
		m.plan(0)

		for _, name := range []string{"svc-prod", "app"} {
			w.Sim.Move(name, "payments")
			w.Sim.Tag(name, "env=prod")
		}
		w.Sync()
		m.example("mutual")
		m.apply(0).says("2 added, 0 changed, 9 destroyed")
		wantConsumers(t, w, "svc-prod", "app")
		wantConsumers(t, w, "app", "svc-prod")
		wantConsumers(t, w, "svc-qa")
		m.code(`data "weir_workspaces" "all" { select = "" }`)
		m.plan(1).says("Cannot list the workspaces")
	})
}

func TestAServiceAsksForItsOwnAccess(t *testing.T) {
	eachProgram(t, func(t *testing.T, program string) {
		network := terraformtest.New(t)
		network.Write("main.tf", `output "vpc_id" { value = "vpc-123" }`)
		sim := hcpsimtest.StartTLS(t, hcpsim.Options{})
		sim.AddWorkspaces("net-prod")
		sim.PutState("net-prod", network.Apply())
		w := apptest.Exec(t, apptest.Options{Sim: sim}, "WEIR_WORKLOAD_AUDIENCE=weir").Weir
		w.Put("~/rules", regexp.MustCompile("(?s)```hcl\n(share .*?)```").FindStringSubmatch(readFile(t, "../../docs/guides/self-service-access.md"))[1]).Want(http.StatusOK)

		// A run plans with one token and applies with another.
		newService := func(name, project string) (m module, run func(status int) output) {
			sim.Add(hcpsim.Workspace{Name: name, Project: project})
			m = newModule(t, program, w.As(""))
			m.RunsAs(sim, name)
			m = m.with("TF_WORKSPACE="+name, "TFC_WORKSPACE_NAME="+name, "TF_VAR_hostname="+sim.Host)
			m.example("service")
			in := func(phase string) module {
				return m.with("TFC_WORKLOAD_IDENTITY_TOKEN_WEIR=" + sim.IdentityToken(name, "weir", phase, nil))
			}
			return m, func(status int) output {
				t.Helper()
				in("plan").run(0, "plan", "-out=plan")
				return in("apply").run(status, "apply", "plan")
			}
		}

		allowed, run := newService("checkout", "services")
		run(0).says(`vpc_id = "vpc-123"`)
		if actor := w.Get("~/events").JSON("items.0.actor").String(); !strings.HasPrefix(actor, "workspace checkout (run-") {
			t.Errorf("history names %q", actor)
		}
		// Weir sees the read, and one apply removes it together with the grant.
		sim.PutState("checkout", []byte(readFile(t, allowed.Path+"/terraform.tfstate.d/checkout/terraform.tfstate")))
		w.Sync()
		apptest.Equal(t, "the readers", w.Get("~/edges?kind=read").Strings("items.#.consumer.name"), "checkout")
		allowed.code("")
		run(0).says("1 destroyed")
		wantConsumers(t, w, "net-prod")

		_, run = newService("report", "data")
		first := run(1)
		id := w.Get("~/changes?status=proposed").JSON("items.0.id").String()
		first.says("editor of net-prod must approve", w.URL+"/orgs/acme/changes/"+id)
		run(1).says(id)
		w.Post("~/changes/"+id+"/approve", nil).Want(http.StatusOK)
		run(0).says(`vpc_id = "vpc-123"`)
		wantConsumers(t, w, "net-prod", "report")
	})
}

func TestTheReferenceHasEveryAttribute(t *testing.T) {
	t.Parallel()
	out, err := newModule(t, "terraform", apptest.Client{}).Run("providers", "schema", "-json")
	if err != nil {
		t.Fatal(err, out)
	}
	for page, path := range map[string]string{
		"index.md": "provider", "resources/grant.md": "resource_schemas.weir_grant", "data-sources/workspaces.md": "data_source_schemas.weir_workspaces",
	} {
		text, attributes := readFile(t, "../../docs/reference/provider/"+page), gjson.Get(out, "provider_schemas.*."+path+".block.attributes").Map()
		if len(attributes) == 0 {
			t.Errorf("%s has no attributes", path)
		}
		for name := range attributes {
			if !strings.Contains(text, "| `"+name+"` |") {
				t.Errorf("%s lacks %s", page, name)
			}
		}
	}
}

func TestTheChecksumsCoverTheZipsAndTheManifest(t *testing.T) {
	t.Parallel()
	const name = "terraform-provider-weir_" + terraformtest.ProviderVersion
	check := exec.CommandContext(t.Context(), "shasum", "-a", "256", "-c", name+"_SHA256SUMS")
	check.Dir = terraformtest.Mirror(t) + "/registry.terraform.io/weir/weir"
	if out, err := check.CombinedOutput(); err != nil || !strings.Contains(string(out), ".zip: OK") || !strings.Contains(string(out), name+"_manifest.json: OK") {
		t.Errorf("%v\n%s", err, out)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
