package upstreamcode

import (
	"context"
	"errors"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// target is one workspace on its way to a result. One goroutine works on it at a time.
type target struct {
	*Reader
	workspace hcp.Workspace
	report    func(Result)
	done      bool
	// lackedFolder says that another workspace's archive had no code in this one's folder.
	lackedFolder bool

	// fetched says that the variables were asked for, and variables and variablesErr are the answer.
	fetched      bool
	variables    hcp.RunVariables
	variablesErr error
}

func (t *target) fetchVariables(ctx context.Context) {
	t.fetched = true
	// A pipeline that uploads its code often passes -var-file too, and those values belong to the run.
	var runID string
	if t.workspace.Code.Commit == "" {
		runID = t.workspace.Run.ID
	}
	t.variables, t.variablesErr = t.Client.VariablesOfRun(ctx, t.workspace, runID)
}

// lostVariables fails the workspace if its variables could not be read for a reason that may pass.
// A token that may not read them still gets a scan, which says what it could not work out.
func (t *target) lostVariables() bool {
	if hcp.IsTransient(t.variablesErr) {
		t.fail(fault{text: sentence(t.variablesErr), soon: true})
	}
	return t.done
}

// recall answers from the cache, unless the code or a variable that the scan consulted has changed.
func (t *target) recall(ctx context.Context) {
	earlier, ok := t.loadMemo()
	if !ok {
		return
	}
	if earlier.Fault != "" {
		t.fail(fault{text: earlier.Fault})
		return
	}
	if earlier.NeededVariables {
		t.fetchVariables(ctx)
	}
	if !t.lostVariables() && t.fingerprint(earlier.Consulted) == earlier.Fingerprint {
		t.succeed(ctx, earlier.Scan)
	}
}

// scan evaluates the workspace's folder of an archive, which is its own or that of another workspace on its commit.
func (t *target) scan(ctx context.Context, archive *localscan.Archive, own bool) {
	fresh, err := t.evaluate(ctx, archive)
	// An archive scans one workspace at a time, so the others would all wait for a request made in the middle of a scan.
	if err == nil && fresh.NeededVariables && !t.fetched {
		t.fetchVariables(ctx)
		fresh, err = t.evaluate(ctx, archive)
	}
	if err == nil {
		err = fresh.Scan.Validate()
	}
	switch {
	case ctx.Err() != nil || t.lostVariables():
	case errors.Is(err, localscan.ErrNoCode) && !own:
		t.lackedFolder = true
	case errors.Is(err, localscan.ErrNoCode):
		t.storeMemo(memo{Subject: t.subject(), Fault: sentence(err)})
		t.fail(fault{text: sentence(err)})
	case err != nil:
		t.fail(fault{text: sentence(err)})
	default:
		slices.Sort(fresh.Consulted)
		fresh.Consulted = slices.Compact(fresh.Consulted)
		fresh.Fingerprint = t.fingerprint(fresh.Consulted)
		t.storeMemo(fresh)
		t.succeed(ctx, fresh.Scan)
	}
}

var errNotFetched = errors.New("the variables have not been fetched")

func (t *target) evaluate(ctx context.Context, archive *localscan.Archive) (fresh memo, err error) {
	fresh.Subject = t.subject()
	target := localscan.Target{
		Org: t.Org, Workspace: t.workspace.Settings, Commit: t.workspace.Code.Commit, TrustModules: t.TrustModules,
		Platform: localscan.PlatformOf(ctx, t.Client, t.workspace), CodeTokensOnly: true,
		Variables: func() ([]scan.Variable, error) {
			fresh.NeededVariables = true
			if !t.fetched {
				return nil, errNotFetched
			}
			return t.variables.Given, t.variablesErr
		},
		Consulted: func(key string, env bool) { fresh.Consulted = append(fresh.Consulted, variableName(key, env)) },
	}
	if fresh.Scan, err = archive.Scan(ctx, target); err == nil {
		fresh.Scan, err = archive.AllowForOtherRuns(ctx, target, t.variables, fresh.Scan)
	}
	return fresh, err
}

func (t *target) succeed(ctx context.Context, found scan.Scan) {
	tokensLeft := t.findTokens(ctx, found.Reads)
	if t.lostVariables() {
		return
	}
	soon := t.clearModules(ctx, &found)
	t.done = true
	t.report(Result{WorkspaceID: t.workspace.ID, Scan: &found, ConfigurationID: t.workspace.Code.ID, Soon: soon, TokensLeft: tokensLeft})
}

// findTokens marks the reads that get a token from the workspace's variables. It reports whether it left that for later.
// This is no part of what is cached, so a new token costs no download.
func (t *target) findTokens(ctx context.Context, reads []scan.Read) (left bool) {
	for i := range reads {
		if reads[i].OwnToken {
			continue
		}
		if !t.fetched && t.LeaveTokens {
			return true
		}
		if !t.fetched {
			t.fetchVariables(ctx)
		}
		tfcode.FindTokenIn(&reads[i], t.variables.Given, t.variablesErr)
	}
	return false
}

func (t *target) fail(cause fault) {
	t.done = true
	t.report(Result{WorkspaceID: t.workspace.ID, ConfigurationID: t.workspace.Code.ID, Why: cause.text, Soon: cause.soon})
}
