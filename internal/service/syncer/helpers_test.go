package syncer_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

var equal = apptest.Equal

func start(t *testing.T, sim *hcpsimtest.Sim) *apptest.Weir {
	t.Helper()
	return apptest.Start(t, apptest.Options{Sim: sim})
}

func noTriggers(cfg *app.Config) { cfg.ReadTriggers = false }

// wantFields checks a reply against pairs of a path and its value as JSON.
func wantFields(t *testing.T, reply *apptest.Reply, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := reply.JSON(pairs[i]).Raw; got != pairs[i+1] {
			t.Errorf("%s is %s, want %s, in %.600s", pairs[i], got, pairs[i+1], reply.Body)
		}
	}
}

func wantNote(t *testing.T, w *apptest.Weir, part string) {
	t.Helper()
	if notes := w.Get("~").JSON("sync.notes").Raw; !strings.Contains(notes, part) {
		t.Errorf("the notes %s lack %q", notes, part)
	}
}

// awaitFailing asks for a sync that is expected to fail, and returns its error.
func awaitFailing(t *testing.T, w *apptest.Weir) string {
	t.Helper()
	w.Post("~/sync", nil).Want(202)
	var cause string
	apptest.Eventually(t, "the sync to fail", func() bool {
		cause = w.Get("~").JSON("sync.error").String()
		return cause != ""
	})
	return cause
}
