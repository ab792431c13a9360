package examples_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/terraform/tfcode"
)

func TestTheEstateReadsWhatTheDemoStatesShow(t *testing.T) {
	loader, scanned := tfcode.NewLoader(os.DirFS("estate")), 0
	for _, w := range hcpsim.Demo().Workspaces {
		env := w.Tags["env"]
		options := tfcode.Options{Dir: "stacks/" + strings.TrimSuffix(w.Name, "-"+env), Workspace: w.Name}
		if _, err := os.Stat("estate/" + options.Dir); err != nil {
			continue
		}
		if values, err := os.ReadFile("estate/variables/" + env + "/" + strings.TrimPrefix(options.Dir, "stacks/") + ".tfvars"); err == nil {
			override, err := tfcode.VarFile("values.tfvars", values)
			if err != nil {
				t.Fatal(err)
			}
			options.Overrides = []tfcode.Override{override}
		}
		s := loader.Open(t.Context(), options).Scan()
		var code, state []string
		for _, r := range s.Reads {
			code = append(code, r.Workspace)
		}
		for _, r := range w.State.Reads {
			state = append(state, r.Workspace)
		}
		slices.Sort(code)
		slices.Sort(state)
		if scanned++; !s.Complete || !slices.Equal(code, state) {
			t.Errorf("%s reads %v in code and %v in state; unresolved: %v", w.Name, code, state, s.Unresolved)
		}
	}
	if scanned != 24 {
		t.Errorf("%d workspaces have a folder", scanned)
	}
}

func TestTheDemosCodeUpstreamReadsWhatItsStatesShow(t *testing.T) {
	var codeless []string
	offered, used := map[string]bool{}, map[string]bool{}
	for _, w := range hcpsim.Demo().Workspaces {
		if w.Code == nil {
			codeless = append(codeless, w.Name)
			continue
		}
		s := tfcode.NewLoader(w.Code.Files).Open(t.Context(), tfcode.Options{
			Dir: w.WorkingDirectory, Workspace: w.Name, TrustModules: []string{"app.terraform.io/acme/*"},
			Variables: func() (variables []scan.Variable, _ error) {
				for _, v := range w.Variables {
					variables = append(variables, scan.Variable{Key: v.Key, Value: v.Value, Env: v.Env})
				}
				return variables, nil
			},
		}).Scan()
		var code, state []string
		for _, r := range s.Reads {
			code = append(code, r.Workspace)
			for _, use := range r.Uses {
				if r.Organization == "acme" && r.Workspace != "mysql-prod" {
					used[r.Workspace+"."+use.Output] = true
				}
			}
		}
		for _, o := range s.Outputs {
			offered[w.Name+"."+o.Name] = true
		}
		for _, r := range w.State.Reads {
			state = append(state, r.Workspace)
		}
		slices.Sort(code)
		slices.Sort(state)
		if !s.Complete || !slices.Equal(code, state) {
			t.Errorf("%s reads %v in code and %v in state; unresolved: %v", w.Name, code, state, s.Unresolved)
		}
	}
	for output := range used {
		if !offered[output] {
			t.Errorf("%s is used and not offered", output)
		}
	}
	if want := []string{"ml-sandbox-dev", "loyalty-api-dev"}; !slices.Equal(codeless, want) {
		t.Errorf("%v have no code, want %v", codeless, want)
	}
}
