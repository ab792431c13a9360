package examples_test

import (
	"os"
	"slices"
	"strings"
	"testing"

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
