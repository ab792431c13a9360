package snapshot_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

const (
	producerCode = `
resource "terraform_data" "inner" { input = %d }
output "id" { value = %s }
output "subnets" { value = %s }
output "secret" {
  value     = %q
  sensitive = true
}`
	consumerCode = `
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = %q }
}
resource "terraform_data" "this" { input = data.terraform_remote_state.net.outputs.%s }`
)

func hasChanges(t *testing.T, dir *terraformtest.Dir) bool {
	t.Helper()
	out, err := dir.Run("plan", "-detailed-exitcode", "-input=false", "-no-color")
	if exit, failed := errors.AsType[*exec.ExitError](err); err != nil && (!failed || exit.ExitCode() != 2) {
		t.Fatalf("terraform plan: %v\n%s", err, out)
	}
	return err != nil
}

// Terraform applies local states, and the simulator serves the producer's as they come. Each consumer runs once Weir lists it.
func TestAConsumerThatWeirCallsCurrentHasAnEmptyPlan(t *testing.T) {
	t.Parallel()
	sim, net := hcpsimtest.Start(t, hcpsim.Options{}), terraformtest.New(t)
	sim.AddProducer("net", day, nil)
	apply := func(inner int, id, subnets, secret string) {
		net.Write("main.tf", fmt.Sprintf(producerCode, inner, id, subnets, secret))
		sim.PutState("net", net.Apply())
	}
	apply(0, `1`, `["a", "b"]`, "old")
	consumers := map[string]*terraformtest.Dir{}
	for name, use := range map[string]string{"id": "id", "subnets": "subnets", "secret": "secret", "all": "*"} {
		consumers[name] = terraformtest.New(t)
		consumers[name].Write("main.tf", fmt.Sprintf(consumerCode, filepath.Join(net.Path, "terraform.tfstate"), use))
		consumers[name].Apply()
		sim.AddConsumer(name, 0, "net."+use)
	}
	for _, round := range []struct {
		name                string
		id, subnets, secret string
		want                string
	}{
		{"only a resource", `1`, `["a", "b"]`, "old", "all? secret?"},
		{"a list's order", `1`, `["b", "a"]`, "old", "all? secret? subnets"},
		{"a number turns string, and the secret", `"1"`, `["b", "a"]`, "new", "all? id secret?"},
	} {
		apply(1, round.id, round.subnets, round.secret)
		snap := take(t, sim)
		staleLines(t, snap)
		view := fetched(t, snap)
		var listed []string
		for name, dir := range consumers {
			consumer, _ := view.Find(name)
			stale, changes := view.StaleIn(consumer), hasChanges(t, dir)
			if len(stale) == 0 && changes || len(stale) > 0 && stale[0].Certain && !changes {
				t.Errorf("%s: Weir says %+v of %s, and whether its plan has changes is %t", round.name, stale, name, changes)
			}
			if changes {
				dir.Apply()
			}
			if len(stale) > 0 {
				sim.AddRun(name, hcpsim.RunRequest{}, "applied", 0)
				listed = append(listed, name+map[bool]string{false: "?"}[stale[0].Certain])
			}
		}
		if slices.Sort(listed); strings.Join(listed, " ") != round.want {
			t.Errorf("%s: Weir lists %q, want %s", round.name, listed, round.want)
		}
	}
}
