package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/localscan"
)

// judgeAlone judges by the code alone, for a caller with no token at all, such as the pull request of a fork.
func (c checking) judgeAlone(ctx context.Context) (code *localscan.Comparison, v verdict.Verdict, err error) {
	if c.plan != nil {
		return nil, v, fmt.Errorf("--plan names workspaces by id, which takes a token to look up: %w", c.noToken)
	}
	c.scanner.Org, c.scanner.Upstream = c.Org, nil
	workspaces, org, host, err := c.scanner.NamedByBackends(ctx)
	if err != nil {
		return nil, v, err
	}
	c.scanner.Org = org
	if c.Workspace != "" {
		code, err = c.scanner.CompareOne(ctx, topology.Settings{Name: c.Workspace}, c.base)
	} else {
		code, err = c.scanner.Compare(ctx, workspaces, c.base, verdict.MaxScans)
	}
	if err != nil {
		return nil, v, err
	}
	for i := range code.Unmatched {
		code.Unmatched[i].Reason = namesNoWorkspace
	}
	for i := range code.Strays {
		code.Strays[i].Reason = namesNoWorkspace
	}
	if len(code.Scans) == 0 {
		c.sayUnmatched(code)
		return nil, v, fmt.Errorf("no backend in %s names a workspace, so there is nothing to check without a token: %w", c.Dir, c.noToken)
	}
	// Where the backends leave these to the environment, the reads tell.
	for _, s := range code.Scans {
		for _, read := range s.Reads {
			org = cmp.Or(org, read.Organization)
		}
	}
	here := topology.Organization{Name: org, Host: topology.CanonicalHost(cmp.Or(host, c.TFEHostname, topology.DefaultHost))}
	v = verdict.JudgeAlone(here, c.caseOf(code))
	v.Notes = slices.Insert(v.Notes, 0, "With no token, only this checkout was judged. Left out: readers in other repositories, "+
		"sharing that this code does not declare, workspace variables, rules, and whether each producer exists and has a state. Set TFE_TOKEN to check those.")
	return code, v, nil
}

const namesNoWorkspace = "Its backend names no workspace of this organization, and without a token Weir cannot look one up."
