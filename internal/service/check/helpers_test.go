package check_test

import (
	"path"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// inRepository is a workspace with a state, whose folder has its name.
func inRepository(name string) hcpsim.Workspace {
	return hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: name, State: &hcpsim.State{}}
}

func take(t *testing.T, sim *hcpsimtest.Sim, hostAliases ...string) *snapshot.Snapshot {
	t.Helper()
	snap, err := snapshot.Take(t.Context(), snapshot.Options{
		Address: sim.URL, Token: sim.Token, ReadCode: true, SeesAll: true, HostAliases: hostAliases, CacheDir: t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(snap.Close)
	return snap
}

// scanAll takes each folder for the workspace of its name.
func scanAll(t *testing.T, files map[string]string) []scan.Scan {
	t.Helper()
	var workspaces []topology.Settings
	for name := range files {
		workspaces = append(workspaces, topology.Settings{Name: path.Dir(name), Repository: "acme/infra", WorkingDirectory: path.Dir(name)})
	}
	checkout := &localscan.Checkout{Files: hcpsim.Files(files), Dir: ".", Repository: "acme/infra"}
	found, err := (&localscan.Scanner{Checkout: checkout, Org: "acme", NoWorkspaceVars: true}).All(t.Context(), workspaces)
	if err != nil {
		t.Fatal(err)
	}
	return found.Scans
}

func judge(t *testing.T, snap *snapshot.Snapshot, c verdict.Case) verdict.Verdict {
	t.Helper()
	view, err := snap.View(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return check.New(nil, snap.Catalog(), snap, "").On(view, c)
}
