package hcp

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
)

type runVariablesObject struct {
	identifier
	Attributes struct {
		Variables []struct {
			Key   string
			Value json.RawMessage
		}
	}
}

func (r runVariablesObject) valid() bool { return r.is("runs") }

// RunVariables is what one run is given.
type RunVariables struct {
	Given []scan.Variable
	// HasOwn says that the run sets some itself, as the CLI does for -var. Usual is what a run gets that sets none.
	HasOwn bool
	Usual  []scan.Variable
}

// VariablesOfRun is Variables with those of one run, which beat all but those of priority sets. runID may be empty.
func (c *Client) VariablesOfRun(ctx context.Context, workspace Workspace, runID string) (RunVariables, error) {
	usual, err := c.Variables(ctx, workspace)
	if err != nil || runID == "" {
		return RunVariables{Given: usual, Usual: usual}, err
	}
	what := "read the variables of run " + runID
	run, err := getOne[runVariablesObject](ctx, c, newCall(what, "runs", runID))
	if err != nil || len(run.Data.Attributes.Variables) == 0 {
		return RunVariables{Given: usual, Usual: usual}, err
	}
	own := map[string]bool{}
	var given []scan.Variable
	for _, v := range run.Data.Attributes.Variables {
		// A value is HCL in a string. It is withheld if it is sensitive.
		var text string
		if json.Unmarshal(v.Value, &text) != nil {
			text = string(v.Value)
		}
		own[v.Key], given = true, append(given, scan.Variable{Key: v.Key, Value: text, HCL: true, Sensitive: text == ""})
	}
	isOwn := func(v scan.Variable) bool { return !v.Env && own[v.Key] }
	if slices.ContainsFunc(usual, isOwn) {
		priority, _, err := c.variablesByRank(ctx, what, workspace.ID)
		if err != nil {
			return RunVariables{}, err
		}
		winners, _ := firstOfEachKey(priority)
		for _, v := range winners {
			own[v.Key] = own[v.Key] && v.Env
		}
	}
	given = slices.DeleteFunc(given, func(v scan.Variable) bool { return !isOwn(v) })
	return RunVariables{Given: append(given, slices.DeleteFunc(slices.Clone(usual), isOwn)...), HasOwn: true, Usual: usual}, nil
}
