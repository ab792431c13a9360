package hcp_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcpsim"
)

func TestVariablesGivesTheValueThatWins(t *testing.T) {
	t.Parallel()
	for _, options := range []hcpsim.Options{{}, {NoAllVars: true}} {
		sim, c := start(t, options)
		sim.Add(hcpsim.Workspace{Name: "web", Project: "shop"}, hcpsim.Workspace{Name: "unrelated"})
		from := func(origin string, keys ...string) (variables []hcpsim.Variable) {
			for _, key := range keys {
				variables = append(variables, hcpsim.Variable{Key: key, Value: origin})
			}
			return variables
		}
		sim.SetVariables("web", append(from("own", "a", "b"), hcpsim.Variable{Key: "a", Value: "secret", Env: true, Sensitive: true})...)
		for _, set := range []hcpsim.VariableSet{
			{Name: "global", Global: true, Variables: from("global", "a", "b", "c", "d", "e")},
			{Name: "project", Projects: []string{"shop"}, Variables: from("project", "c", "d")},
			{Name: "z", Workspaces: []string{"web"}, Variables: from("z", "b", "c")},
			{Name: "y", Workspaces: []string{"web"}, Variables: from("y", "c")},
			{Name: "priority", Priority: true, Workspaces: []string{"web"}, Variables: from("priority", "a")},
			{Name: "elsewhere", Workspaces: []string{"unrelated"}, Variables: from("elsewhere", "f")},
		} {
			sim.AddVariableSet(set)
		}
		got := must(c.Variables(t.Context(), must(c.WorkspaceByName(t.Context(), "acme", "web"))))
		equal(t, fmt.Sprint("variables where NoAllVars is ", options.NoAllVars), got, []scan.Variable{
			{Key: "a", Value: "priority"}, {Key: "b", Value: "own"}, {Key: "a", Env: true, Sensitive: true},
			{Key: "c", Value: "y"}, {Key: "d", Value: "project"}, {Key: "e", Value: "global"},
		})
	}
}

func TestWorkingDirectoryIsSpelledOneWay(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	for i, tc := range [][2]string{{"/a/b/", "a/b"}, {"./a/b", "a/b"}, {" a//b", "a/b"}, {"", ""}, {"./", ""}, {"/", ""}} {
		name := fmt.Sprint("w", i)
		sim.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: tc[0]})
		w := must(c.WorkspaceByName(t.Context(), "acme", name))
		equal(t, tc[0], [2]string{w.Repository, w.WorkingDirectory}, [2]string{"acme/infra", tc[1]})
	}
}
