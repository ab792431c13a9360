package syncer_test

import (
	"regexp"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func readers(w *apptest.Weir, producer string) []string {
	return w.Get("~/workspaces/" + producer + "/readers").Want(200).Strings("items.#.name")
}

func TestStateIsDownloadedOnlyWhenItChangedAndMayHoldReads(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "net", "stateless")
	sim.SetReads("app", "NET")
	sim.SetReads("net")
	w := start(t, sim)
	equal(t, "readers", readers(w, "net"), "app")
	wantFields(t, w.Get("~/workspaces/net/readers"), "complete", "true", "uninspected", "0")

	builds := func() string {
		return regexp.MustCompile(`(?m)^weir_graph_builds_total .*`).FindString(string(w.Get("/metrics").Body))
	}
	before := builds()
	w.Sync()
	equal(t, "readers", readers(w, "net"), "app")
	if n := sim.Count(hcpsim.DownloadState); n != 1 {
		t.Errorf("%d downloads, want 1", n)
	}
	if after := builds(); after != before || before == "" {
		t.Errorf("a sync that found nothing new took the graph from %q to %q", before, after)
	}

	sim.SetReads("app", "db")
	w.Sync()
	equal(t, "readers of net", readers(w, "net"))
	equal(t, "readers of db", readers(w, "db"), "app")
}

func TestUnreadableStateIsUnknownAndKeepsEarlierReads(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		of    hcpsim.Pattern
		fault hcpsim.Fault
	}{
		"401":         {hcpsim.DownloadState, hcpsim.Status(401)},
		"403":         {hcpsim.DownloadState, hcpsim.Status(403)},
		"404":         {hcpsim.DownloadState, hcpsim.Status(404)},
		"truncated":   {hcpsim.DownloadState, hcpsim.Truncate()},
		"not a state": {hcpsim.DownloadState, hcpsim.Body(200, `{"hello":"world"}`)},
		"version 404": {hcpsim.CurrentState, hcpsim.Status(404)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "net")
			sim.SetReads("app", "net")
			w := start(t, sim)

			sim.SetReads("app", "db")
			mend := sim.Fail(c.of, hcpsim.Always, c.fault)
			w.Sync()
			wantFields(t, w.Get("~/workspaces/net/readers"), "items.#.name", `["app"]`, "complete", "false", "uninspected", "1")
			wantFields(t, w.Get("~/workspaces/app"), "reads_known", "false")
			wantNote(t, w, "The state of 1 workspace could not be read")

			mend()
			w.Sync()
			wantFields(t, w.Get("~/workspaces/db/readers"), "items.#.name", `["app"]`, "complete", "true")
		})
	}
}

func TestStateThatTheTokenMayNotReadIsNotTakenForNone(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]hcpsim.Options{"HCP": {}, "OTF": hcpsim.OTF()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := apptest.SimWith(t, options, "app", "net")
			sim.SetReads("app", "net")
			sim.Token = sim.AddToken(hcpsim.Token{Read: []string{hcpsim.All}})
			wantFields(t, start(t, sim).Get("~/workspaces/net/consumers/app"), "read_seen", "null")
		})
	}
}

func TestReadsResolveAgainAsWorkspacesComeAndAreRenamed(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app")
	sim.SetReads("app", "net", "globex/app")
	w := start(t, sim)
	wantFields(t, w.Get("~/edges"), "items.#.producer.id", "[null,null]")

	sim.AddWorkspaces("Net")
	w.Sync()
	equal(t, "readers", readers(w, "net"), "app")

	sim.Rename("Net", "network")
	w.Sync()
	equal(t, "readers after the rename", readers(w, "network"))
	wantFields(t, w.Get("~/findings"), "items.#.kind", `["dangling_read"]`)
	if n := sim.Count(hcpsim.DownloadState) + sim.Count("/organizations/globex**"); n != 1 {
		t.Errorf("%d downloads and requests about the other organization, want the one download", n)
	}
}

func TestStateReadingCanBeTurnedOnAndOff(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
	sim.SetReads("app", "net")
	var database string
	for i, on := range []bool{false, true, false} {
		sim.ResetRequests()
		w := apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: database, Configure: func(cfg *app.Config) { cfg.ReadState = on }})
		apptest.Eventually(t, "the setting to take effect", func() bool {
			reply := w.Get("~/workspaces/net/readers")
			return reply.JSON("complete").Bool() == on && (reply.JSON("total").Int() == 1) == on
		})
		w.Sync()
		if n := sim.Count(hcpsim.DownloadState) + sim.Count(hcpsim.CurrentState); (n > 0) != on {
			t.Errorf("run %d, with state reading %v, made %d requests for state", i, on, n)
		}
		equal(t, "history", w.History())
		w.Stop()
		database = w.DatabaseURL
	}
}
