package snapshot_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func take(t *testing.T, sim *hcpsimtest.Sim) *snapshot.Snapshot {
	t.Helper()
	snap, err := snapshot.Take(t.Context(), snapshot.Options{
		Address: sim.URL, Token: sim.Token, Timeout: time.Minute, ReadCode: true, ReadState: true, ReadTriggers: true, ReadOutputs: true,
		HostAliases: []string{topology.DefaultHost}, CacheDir: t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(snap.Close)
	return snap
}

func fetched(t *testing.T, snap *snapshot.Snapshot, needs ...snapshot.Need) *organization.View {
	t.Helper()
	if err := snap.Fetch(t.Context(), needs...); err != nil {
		t.Fatal(err)
	}
	view, err := snap.View(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func small(t *testing.T, options hcpsim.Options) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, options)
	sim.Load(hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{{Name: "net", Consumers: []string{"app"}}, {Name: "app"}, {Name: "db"}}})
	return sim
}

func TestTheSnapshotAndTheMirrorGiveTheSameGraph(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]hcpsim.Options{
		"HCP Terraform":   {},
		"an older server": {IgnoreOnlyConfigured: true, NoListedSummary: true, NoTagBindings: true, NoExplorer: true, RejectIncludes: []string{"project"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := hcpsimtest.Start(t, options)
			sim.Load(hcpsim.Demo())
			server := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadCode = true }})
			db, err := store.Open(t.Context(), server.DatabaseURL, slog.New(slog.DiscardHandler))
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			stored, err := db.Update(t.Context(), "acme", 0)
			if err != nil {
				t.Fatal(err)
			}
			got := fetched(t, take(t, sim), snapshot.All(snapshot.Edges))
			want := organization.Empty().Next(organization.Settings{Host: got.Org.Host, HostAliases: got.Org.HostAliases, ReadOutputs: true}, stored)

			if len(got.Edges()) < 300 || len(got.Edges()) != len(want.Edges()) {
				t.Errorf("the snapshot has %d edges and the mirror %d", len(got.Edges()), len(want.Edges()))
			}
			// Only when each learned a fact may differ.
			same := cmp.Options{
				cmp.FilterPath(func(p cmp.Path) bool {
					return slices.Contains([]string{".Revision", ".FirstSeen", ".RecordedAt", ".At"}, p.Last().String())
				}, cmp.Ignore()),
				// Of the state that was inspected, the mirror stores only what is used.
				cmpopts.IgnoreFields(topology.Workspace{}, "Inspected.Commit", "Inspected.RunID", "Inspected.Types"),
				cmp.AllowUnexported(topology.Recording{}), cmpopts.EquateEmpty(), cmpopts.EquateApproxTime(time.Millisecond),
				cmpopts.SortSlices(func(a, b topology.Grant) bool { return a.ConsumerID < b.ConsumerID }),
				cmpopts.SortSlices(func(a, b topology.Trigger) bool { return a.ProducerID < b.ProducerID }),
				cmpopts.SortSlices(func(a, b topology.Read) bool { return a.Address < b.Address }),
				cmpopts.SortSlices(func(a, b topology.Ownership) bool { return a.Address < b.Address }),
			}
			if diff := cmp.Diff(want.Org, got.Org, same) + cmp.Diff(want.Workspaces(), got.Workspaces(), same); diff != "" {
				t.Errorf("(-mirror +snapshot):\n%.4000s", diff)
			}
		})
	}
}

func TestEachFactIsFetchedOnceAndOnlyWhenNeeded(t *testing.T) {
	t.Parallel()
	sim := small(t, hcpsim.Options{})
	snap := take(t, sim)
	listed := sim.Count(hcpsim.Everything)
	before := fetched(t, snap, snapshot.ToSelect("project:x sharing:global"), snapshot.Of(snapshot.Grants, "nowhere"))
	if extra := sim.Count(hcpsim.Everything) - listed; extra != 0 {
		t.Errorf("the list alone was needed, and %d more requests were sent", extra)
	}
	fetched(t, snap, snapshot.Of(snapshot.Grants, "NET"))
	if n := sim.Count(hcpsim.ListConsumers); n != 1 || snap.Has(snapshot.Grants) {
		t.Errorf("%d consumer lists were fetched for one producer", n)
	}
	after := fetched(t, snap, snapshot.ToSelect("downstream:net"))
	if n := sim.Count(hcpsim.ListConsumers); n != 3 || !snap.Has(snapshot.Edges) {
		t.Errorf("%d consumer lists were fetched for three producers", n)
	}
	if earlier, _ := before.Find("net"); earlier.GrantsKnown || len(after.Edges()) != 1 {
		t.Errorf("an earlier view changed (%t), or the later one has %d edges", earlier.GrantsKnown, len(after.Edges()))
	}
}

func TestPromiseUnknownIsUnknownInASnapshot(t *testing.T) {
	t.Parallel()
	sim := small(t, hcpsim.Options{})
	sim.Fail(hcpsim.ListConsumers.For("net"), 100, hcpsim.Status(http.StatusForbidden))
	snap := take(t, sim)
	view := fetched(t, snap, snapshot.All(snapshot.Edges))
	net, _ := view.Find("net")
	db, _ := view.Find("db")
	if notes := strings.Join(snap.Notes(), " "); net.GrantsKnown || !db.GrantsKnown || !strings.Contains(notes, "consumer lists of 1 workspace") {
		t.Errorf("known: net %t, db %t; notes: %s", net.GrantsKnown, db.GrantsKnown, notes)
	}
}

func TestAPartialListIsNoSnapshot(t *testing.T) {
	t.Parallel()
	sim := small(t, hcpsim.Options{})
	sim.AddNumbered("extra", 150)
	sim.Fail(hcpsim.ListWorkspaces+"?page[number]=2", 100, hcpsim.Status(http.StatusForbidden))
	if _, err := snapshot.Take(t.Context(), snapshot.Options{Address: sim.URL, Token: sim.Token}); err == nil || !strings.Contains(err.Error(), "list the workspaces") {
		t.Errorf("got %v", err)
	}
}

func TestWhatChangesAfterTheListingIsTakenIn(t *testing.T) {
	t.Parallel()
	sim := small(t, hcpsim.Options{IgnoreOnlyConfigured: true})
	snap := take(t, sim)
	sim.Add(hcpsim.Workspace{Name: "late", TriggeredBy: []string{"net"}})
	sim.Grant("net", "late")
	sim.SetSharing("db", hcpsim.Global)
	view := fetched(t, snap, snapshot.All(snapshot.Edges))
	late, err := view.Workspace("late")
	if err != nil {
		t.Fatal(err)
	}
	if db, _ := view.Find("db"); len(view.In(late)) != 2 || db.Sharing != topology.SharingGlobal || len(db.Grants) > 0 {
		t.Errorf("late has %d edges; db has %s sharing and %d grants", len(view.In(late)), db.Sharing, len(db.Grants))
	}
}

func TestFetchEndsOnARevokedTokenOrAnInterruption(t *testing.T) {
	t.Parallel()
	sim := small(t, hcpsim.Options{})
	interrupted, refused := take(t, sim), take(t, sim)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := interrupted.Fetch(ctx, snapshot.All(snapshot.Edges)); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interruption: %v", err)
	}
	sim.RevokeToken(sim.Token)
	if err := refused.Fetch(t.Context(), snapshot.All(snapshot.Edges)); err == nil || !strings.Contains(err.Error(), "token") {
		t.Errorf("with a revoked token: %v", err)
	}
}
