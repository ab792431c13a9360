package hcp

import (
	"cmp"
	"context"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
)

type variableObject struct {
	identifier
	Attributes struct {
		Key, Category  string
		Value          string
		HCL, Sensitive bool
	}
	Relationships struct{ Overwriter toOne }
}

func (v variableObject) valid() bool { return v.is("vars") }

type variableSetObject struct {
	identifier
	Attributes struct {
		Name             string
		Global, Priority bool
	}
	Relationships struct {
		Parent     toOne
		Workspaces struct{ Data []identifier }
	}
}

func (s variableSetObject) valid() bool { return s.is("varsets") }

// rank is lower for the set that wins. A workspace's own variables are at 0. Among priority sets the order is reversed.
func (s variableSetObject) rank(workspaceID string) int {
	rank := 1
	if !slices.ContainsFunc(s.Relationships.Workspaces.Data, func(w identifier) bool { return w.ID == workspaceID }) {
		rank++
	}
	if s.Relationships.Parent.Data.Type != "projects" {
		rank += 2
	}
	if s.Attributes.Global {
		rank = 5
	}
	if s.Attributes.Priority {
		return -rank
	}
	return rank
}

// Variables lists the variables that a workspace's runs get, its own and those of its variable sets, each key once.
func (c *Client) Variables(ctx context.Context, workspace Workspace) ([]scan.Variable, error) {
	what := "list the variables of " + workspace.Name
	all, _, err := getAll[variableObject](ctx, c, newCall(what, "workspaces", workspace.ID, "all-vars"))
	if err != nil && !IsNotFound(err) {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(v variableObject) bool { return v.Relationships.Overwriter.Data.ID != "" })
	if variables, repeated := firstOfEachKey(all); err == nil && !repeated {
		return variables, nil
	}
	// The server lacks that route, or did not say which of two values wins.
	priority, others, err := c.variablesByRank(ctx, what, workspace.ID)
	variables, _ := firstOfEachKey(slices.Concat(priority, others))
	return variables, err
}

// variablesByRank lists those of priority sets, and the others, each with the one that wins first.
func (c *Client) variablesByRank(ctx context.Context, what, id string) (priority, others []variableObject, err error) {
	own, _, err := getAll[variableObject](ctx, c, newCall(what, "workspaces", id, "vars"))
	if err != nil {
		return nil, nil, err
	}
	sets, _, err := getAll[variableSetObject](ctx, c, newCall(what, "workspaces", id, "varsets"))
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(sets, func(a, b variableSetObject) int {
		return cmp.Or(a.rank(id)-b.rank(id), cmp.Compare(a.Attributes.Name, b.Attributes.Name))
	})
	var before, after []variableObject
	for _, set := range sets {
		variables, _, err := getAll[variableObject](ctx, c, newCall(what, "varsets", set.ID, "relationships", "vars"))
		if err != nil {
			return nil, nil, err
		}
		if set.Attributes.Priority {
			before = append(before, variables...)
		} else {
			after = append(after, variables...)
		}
	}
	return before, slices.Concat(own, after), nil
}

func firstOfEachKey(objects []variableObject) (variables []scan.Variable, repeated bool) {
	seen := map[[2]string]bool{}
	for _, o := range objects {
		a := o.Attributes
		switch key := [2]string{a.Category, a.Key}; {
		case a.Category != "terraform" && a.Category != "env":
		case seen[key]:
			repeated = true
		default:
			seen[key] = true
			if a.Sensitive {
				a.Value = ""
			}
			variables = append(variables, scan.Variable{Key: a.Key, Value: a.Value, Env: a.Category == "env", HCL: a.HCL, Sensitive: a.Sensitive})
		}
	}
	return variables, repeated
}
