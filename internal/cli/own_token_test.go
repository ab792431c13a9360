package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestVariablesAreFetchedForATokenOnlyWhereThatMatters(t *testing.T) {
	t.Parallel()
	const reads = "data \"terraform_remote_state\" \"net\" {\n  backend = \"remote\"\n  config = { organization = \"acme\", workspaces = { name = \"net\" } }\n}\n"
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	token := []hcpsim.Variable{{Key: "TF_TOKEN_app_terraform_io", Value: "secret", Env: true, Sensitive: true}}
	code := &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": reads}), Commit: strings.Repeat("b", 40)}
	for name, variables := range map[string][]hcpsim.Variable{"allowed": token, "denied": nil, "equipped": token} {
		sim.Add(hcpsim.Workspace{Name: name, Repository: "acme/apps", State: &hcpsim.State{}, Code: code, Variables: variables})
	}
	sim.Add(hcpsim.Workspace{Name: "net", Consumers: []string{"allowed"}, State: &hcpsim.State{}})
	without := withoutServer(t, sim, "--host-aliases=app.terraform.io")
	want := func(sent string, says ...string) {
		t.Helper()
		sim.ResetRequests()
		without.run(0, "findings").says(says...)
		if got := fmt.Sprintf("%d archives, %d variables", sim.Count(hcpsim.DownloadCode), sim.Count(hcpsim.ListVariables)); got != sent {
			t.Errorf("fetched %s, want %s", got, sent)
		}
	}
	want("1 archives, 2 variables", "denied reads net but is not on its consumer list. Its next run will fail", "equipped reads net but is not on its consumer list. Its code gives the read a token")
	sim.SetVariables("equipped")
	want("0 archives, 2 variables", "equipped reads net but is not on its consumer list. Its next run will fail")
}

func TestACheckWithNoServerKnowsThatAReaderHasItsOwnToken(t *testing.T) {
	t.Parallel()
	sim, checkout := infraSim(t), cloneInfra(t)
	reads := fmt.Sprintf("data \"terraform_remote_state\" \"net\" {\n  backend = \"remote\"\n"+
		"  config = { hostname = %q, organization = \"acme\", workspaces = { name = \"net\" } }\n}\n", sim.Host)
	sim.PushCode("far", hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": reads})})
	checkout.edit("platform/sharing.tf", netConsumers, "tfe_workspace.app.id")
	without := withoutServer(t, sim)
	without.run(2, "check", checkout.dir).says("shortens the consumer list of net")
	sim.SetVariables("far", hcpsim.Variable{Key: "TF_TOKEN_" + strings.ReplaceAll(sim.Host, ".", "_"), Value: "secret", Env: true})
	without.run(0, "check", checkout.dir).says("token of its own")
}
