package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

const terraformConsumer = `
data "terraform_remote_state" "network" {
  backend = "remote"
  config = {
    hostname     = %q
    organization = "acme"
    workspaces   = { name = "network" }
  }
}

output "vpc_id" { value = data.terraform_remote_state.network.outputs.vpc_id }
`

func TestTerraformIsDeniedAndAllowedAsWeirSays(t *testing.T) {
	t.Parallel()
	network, app := terraformtest.New(t), terraformtest.New(t)
	sim := hcpsimtest.StartTLS(t, hcpsim.Options{})
	sim.AddWorkspaces("network", "app")
	network.Write("main.tf", `output "vpc_id" { value = "vpc-123" }`)
	sim.PutState("network", network.Apply())
	app.Write("main.tf", fmt.Sprintf(terraformConsumer, sim.Host))
	app.RunsAs(sim, "app")
	weir := apptest.Exec(t, apptest.Options{Sim: sim})
	const grant = "~/workspaces/network/consumers/app"

	app.WantDenied("network")

	weir.Put(grant, nil).Want(http.StatusOK)
	state := app.Apply()
	if got := gjson.GetBytes(state, "outputs.vpc_id.value").String(); got != "vpc-123" {
		t.Fatalf("the consumer read %q", got)
	}

	sim.PutState("app", state)
	weir.Sync()
	var reads gjson.Result
	apptest.Eventually(t, "Weir to show the read", func() bool {
		reads = weir.Get("~/edges?kind=read").Want(http.StatusOK).JSON("items.#.[producer.name,consumer.name,addresses,state_serial]")
		return len(reads.Array()) > 0
	})
	if want := fmt.Sprintf(`[["network","app",["data.terraform_remote_state.network"],%d]]`, sim.StateSerial("app")); reads.Raw != want {
		t.Fatalf("reads are %s, want %s", reads.Raw, want)
	}

	refused := weir.Delete(grant).Want(http.StatusConflict)
	if !slices.Equal(refused.Strings("warnings.#.code"), []string{"read_seen"}) {
		t.Fatalf("the revoke was refused with %s", refused.Body)
	}
	app.Apply()

	weir.Delete(grant + "?acknowledge=read_seen").Want(http.StatusOK)
	app.WantDenied("network")
	findings := weir.Get("~/findings").Want(http.StatusOK).JSON("items.#.[kind,severity,producer.name,consumer.name]")
	if want := `[["read_without_grant","high","network","app"]]`; findings.Raw != want {
		t.Errorf("findings are %s, want %s", findings.Raw, want)
	}
}

func TestTerraformFindsExportsFormatted(t *testing.T) {
	t.Parallel()
	dir := terraformtest.New(t)
	weir := apptest.Start(t, apptest.Options{})
	narrow := map[string]any{"intent": "narrow", "producers": "sharing:global,project", "to": "explicit"}
	for name, reply := range map[string]*apptest.Reply{
		"sharing.tf":    weir.Get("~/export/terraform"),
		"narrow.tfvars": weir.Post("~/plans?format=tfvars", narrow),
	} {
		content := string(reply.Want(http.StatusOK).Body)
		if !strings.Contains(content, weir.Sim.ID("network-prod")) {
			t.Errorf("%s lacks network-prod:\n%s", name, content)
		}
		dir.Write(name, content)
		if out, err := dir.Run("fmt", "-check", "-no-color", name); err != nil {
			t.Errorf("terraform fmt -check: %v\n%s", err, out)
		}
	}
}
