package export_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// mutual has two workspaces that read each other, one with its own execution mode, and a globally shared one.
func mutual() *tt.Builder {
	return tt.New().Add("net", tt.Global).Add("db", tt.Local).Grant("db", "job", "app").Grant("app", "db").Read("net", "app")
}

func terraform(t *testing.T, g *topology.Graph) []byte {
	t.Helper()
	code, err := export.Terraform(g, g.Workspaces(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func tfvars(t *testing.T, g *topology.Graph, steps ...plan.Step) []byte {
	t.Helper()
	code, err := export.TFVars(g, steps, nil)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// evaluate works out every map in code with no variables in scope, as "map key" → "id sharing [consumers]".
func evaluate(t *testing.T, code []byte) map[string]string {
	t.Helper()
	file, diagnostics := hclsyntax.ParseConfig(code, "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatalf("%v in\n%s", diagnostics, code)
	}
	body := file.Body.(*hclsyntax.Body)
	attributes := maps.Clone(body.Attributes)
	for _, block := range body.Blocks {
		if block.Type == "locals" {
			maps.Copy(attributes, block.Body.Attributes)
		}
	}
	entries := map[string]string{}
	for name, attribute := range attributes {
		value, diagnostics := attribute.Expr.Value(nil)
		if diagnostics.HasErrors() {
			t.Fatalf("%v in\n%s", diagnostics, code)
		}
		for key, entry := range value.AsValueMap() {
			var consumers []string
			for _, id := range entry.GetAttr("consumer_ids").AsValueSlice() {
				consumers = append(consumers, id.AsString())
			}
			entries[name+" "+key] = fmt.Sprint(entry.GetAttr("workspace_id").AsString(), " ", entry.GetAttr("sharing").AsString(), " ", consumers)
		}
	}
	return entries
}

func holds(t *testing.T, code []byte, want map[string]string) {
	t.Helper()
	if got := evaluate(t, code); !maps.Equal(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestTerraform(t *testing.T) {
	code := terraform(t, mutual().Owns("job", "app").Graph())
	holds(t, code, map[string]string{
		"sharing app": "ws-app explicit [ws-db]", "sharing job": "ws-job explicit []", "sharing net": "ws-net global []",
		"sharing_own_execution db": "ws-db explicit [ws-app ws-job]",
	})
	inherited, own, _ := strings.Cut(string(code), "set their own execution mode")
	if !strings.Contains(inherited, "ignore_changes = [auto_apply, assessments_enabled]") ||
		!strings.Contains(own, "ignore_changes = [auto_apply, assessments_enabled, execution_mode, agent_pool_id]") ||
		!strings.Contains(own, "to = tfe_workspace_settings.sharing_own_execution[each.key]") ||
		!strings.Contains(inherited, "# Owned today by tfe_workspace_settings.app in job.") {
		t.Errorf("got\n%s", code)
	}
}

func TestAGoneConsumerStaysInTheCodeOnlyIfItMayBeHidden(t *testing.T) {
	b := tt.New().Grant("db", "gone").Add("gone", tt.Gone)
	holds(t, terraform(t, b.Graph()), map[string]string{"sharing db": "ws-db explicit []"})

	b.Org.FullyVisible = false
	g := b.Graph()
	code, err := export.Terraform(g, g.Workspaces(), []string{plan.VisibilityUnknown}, "Old.\nresource")
	if err != nil || !strings.Contains(string(code), "# Note: Old. resource\n") {
		t.Fatalf("got %v and\n%s", err, code)
	}
	holds(t, code, map[string]string{"sharing db": "ws-db explicit [ws-gone]"})
}

func TestTwoWorkspacesOfOneNameAreBothExported(t *testing.T) {
	if got := evaluate(t, terraform(t, tt.New().Add("db").Add("new", tt.RenamedTo("db")).Graph())); len(got) != 2 {
		t.Errorf("got %q", got)
	}
}

func TestCodePassesTerraformFmt(t *testing.T) {
	if _, err := exec.LookPath("terraform"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs the Terraform CLI")
	}
	g, dir := mutual().Owns("job", "app").Graph(), t.TempDir()
	for name, code := range map[string][]byte{
		"main.tf":     terraform(t, g),
		"none.tf":     terraform(t, tt.New().Graph()),
		"main.tfvars": tfvars(t, g, plan.Step{Action: plan.Grant, Producer: "app", Consumer: "net"}),
		"none.tfvars": tfvars(t, g),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), code, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check := exec.CommandContext(t.Context(), "terraform", "fmt", "-check", "-diff", dir)
	check.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTFVarsHoldsWhatTheStepsLeave(t *testing.T) {
	code := tfvars(t, mutual().Read("db", "job").Graph(),
		plan.Step{Action: plan.Revoke, Producer: "db", Consumer: "job"},
		plan.Step{Action: plan.Grant, Producer: "db", Consumer: "net"},
		plan.Step{Action: plan.SetSharing, Producer: "net", Sharing: topology.SharingExplicit, Consumers: []string{"app"}},
		plan.Step{Action: plan.Grant, Producer: "net", Consumer: "db"},
		plan.Step{Action: plan.SetSharing, Producer: "app", Sharing: topology.SharingProject},
	)
	holds(t, code, map[string]string{
		"remote_state_sharing app": "ws-app project []",
		"remote_state_sharing db":  "ws-db explicit [ws-app ws-net]",
		"remote_state_sharing net": "ws-net explicit [ws-app ws-db]",
	})
	if !bytes.Contains(code, []byte("# Warning (read_seen): job reads db")) {
		t.Errorf("no warning in\n%s", code)
	}
}

func TestPromiseUnknownIsUnknownInCode(t *testing.T) {
	grant := []plan.Step{{Action: plan.Grant, Producer: "db", Consumer: "net"}}
	refused := func(g *topology.Graph, acknowledge []string, want string) {
		t.Helper()
		_, inTerraform := export.Terraform(g, g.Workspaces(), acknowledge)
		_, inTFVars := export.TFVars(g, grant, acknowledge)
		if problem.Code(inTerraform) != want || problem.Code(inTFVars) != want {
			t.Errorf("want %q, got %v and %v", want, inTerraform, inTFVars)
		}
	}
	refused(mutual().Add("db", tt.GrantsUnknown).Graph(), plan.Codes(), "grants_unknown")

	b := mutual()
	b.Org.FullyVisible = false
	refused(b.Graph(), nil, "warnings")
	refused(b.Graph(), []string{plan.VisibilityUnknown}, "")
	b.Org.FullyVisible, b.Org.Listed = true, false
	refused(b.Graph(), nil, "warnings")

	dormant := []plan.Step{{Action: plan.SetSharing, Producer: "net", Sharing: topology.SharingExplicit}}
	if _, err := export.TFVars(mutual().Graph(), dormant, nil); problem.Code(err) != "grants_unknown" {
		t.Errorf("a dormant list: %v", err)
	}
}

// awkwardEstate has text in every place that code shows: keys, and the comments on consumers, owners and warnings.
func awkwardEstate(text string) *topology.Graph {
	b := tt.New().Grant("db", "app", "job").Read("db", "app").Owns("app", "db").Add("db", tt.RenamedTo(text+"1")).
		Add("app", tt.RenamedTo(text+"2")).Add("job", tt.RenamedTo(text+"3"))
	b.Workspace("app").Reads[0].Workspace, b.Workspace("app").Owns[0].Address, b.Org.Host = text+"1", text, text
	b.Workspace("app").Reads[0].Host = text
	return b.Graph()
}

func TestPromiseTextStaysTextInHCL(t *testing.T) {
	for _, text := range awkward {
		holds(t, terraform(t, awkwardEstate(text)), map[string]string{
			"sharing " + text + "1": "ws-db explicit [ws-app ws-job]",
			"sharing " + text + "2": "ws-app explicit []", "sharing " + text + "3": "ws-job explicit []",
		})
	}
}

func TestPromiseTextStaysTextInTFVars(t *testing.T) {
	for _, text := range awkward {
		code := tfvars(t, awkwardEstate(text), plan.Step{Action: plan.Revoke, Producer: "ws-db", Consumer: "ws-app"})
		holds(t, code, map[string]string{"remote_state_sharing " + text + "1": "ws-db explicit [ws-job]"})
		if !bytes.Contains(code, []byte("(read_seen): "+onOneLine(text))) {
			t.Errorf("no warning in\n%s", code)
		}
	}
}

func TestPromiseListsAreSetsInCode(t *testing.T) {
	names := []string{"app", "db", "job", "net"}
	code := func(mix func([]string) []string) string {
		g := tt.New().Grant("dns", mix(names)...).Add("hub", tt.Global).Graph()
		whole, err1 := export.Terraform(g, tt.Pick(g, mix([]string{"dns", "hub", "app"})...), nil)
		step := plan.Step{Action: plan.SetSharing, Producer: "hub", Sharing: topology.SharingExplicit, Consumers: mix(names)}
		variables, err2 := export.TFVars(g, []plan.Step{step}, nil)
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		return string(whole) + string(variables)
	}
	want := code(slices.Clone)
	rapid.Check(t, func(t *rapid.T) {
		got := code(func(list []string) []string {
			repeats := rapid.SliceOfN(rapid.SampledFrom(list), 0, 3).Draw(t, "repeats")
			return rapid.Permutation(slices.Concat(list, repeats)).Draw(t, "order")
		})
		if got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})

	g := mutual().Graph()
	step := plan.Step{Action: plan.SetSharing, Producer: "db", Sharing: topology.SharingExplicit}
	holds(t, tfvars(t, g, step), map[string]string{"remote_state_sharing db": "ws-db explicit [ws-app ws-job]"})
	step.Consumers = []string{}
	holds(t, tfvars(t, g, step), map[string]string{"remote_state_sharing db": "ws-db explicit []"})
}
