package store_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

// lead opens a store that competes for the lock, and sends each lease that it wins.
func lead(t *testing.T) (<-chan *store.Lease, *pgx.Conn) {
	url := pgtest.URL(t)
	s, err := store.Open(t.Context(), url, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	leases := make(chan *store.Lease, 4)
	var leading sync.WaitGroup
	leading.Go(func() {
		s.Lead(t.Context(), func(l *store.Lease) []jobs.Job {
			leases <- l
			return []jobs.Job{{Queue: store.QueueReads, Width: 1, Next: func(context.Context) ([]jobs.Task, error) { return nil, nil }}}
		})
	})
	t.Cleanup(func() {
		leading.Wait()
		s.Close()
		conn.Close(context.Background())
	})
	return leases, conn
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func savePage(t *testing.T, l *store.Lease, name string) error {
	ticket, err := l.Ticket(t.Context())
	must(t, err)
	seen := mirror.Sighting{Settings: topology.Settings{ID: "ws-1", Name: name, Sharing: topology.SharingExplicit}}
	return l.SavePage(t.Context(), "acme", ticket, 1, []mirror.Sighting{seen}, 1)
}

func takeTheLockAway(t *testing.T, conn *pgx.Conn) {
	_, err := conn.Exec(t.Context(), `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	must(t, err)
}

func TestLosingTheLockFencesCommits(t *testing.T) {
	t.Parallel()
	leases, conn := lead(t)
	old := <-leases
	must(t, old.SaveOrganizations(t.Context(), []string{"acme"}, true, store.Reach{}))
	must(t, savePage(t, old, "net"))

	takeTheLockAway(t, conn)
	current := <-leases
	if err := savePage(t, old, "stale"); !errors.Is(err, store.ErrFenced) {
		t.Errorf("a commit of the earlier term gave %v", err)
	}
	snapshot, err := current.Update(t.Context(), "acme", 0)
	must(t, err)
	if name := snapshot.Workspaces[0].Name; name != "net" {
		t.Errorf("the workspace is called %s", name)
	}
}

func TestANewLeaderDropsWakeUpsAndKeepsOtherJobs(t *testing.T) {
	t.Parallel()
	leases, conn := lead(t)
	<-leases
	// No leader works this queue, so only the change of leader can remove them.
	_, err := conn.Exec(t.Context(), `
		INSERT INTO river_job (kind, queue, args, max_attempts) VALUES ('wake', 'idle', '{}', 1), ('report', 'idle', '{}', 1)`)
	must(t, err)
	takeTheLockAway(t, conn)
	<-leases

	var kinds []string
	apptest.Eventually(t, "the wake-up to go", func() bool {
		must(t, conn.QueryRow(t.Context(), `SELECT array(SELECT kind FROM river_job WHERE queue = 'idle')`).Scan(&kinds))
		return !slices.Contains(kinds, "wake")
	})
	apptest.Equal(t, "the jobs that are left", kinds, "report")
}

func TestPromiseEventsAreNeverEdited(t *testing.T) {
	t.Parallel()
	leases, conn := lead(t)
	l := <-leases
	must(t, l.SaveOrganizations(t.Context(), []string{"acme"}, true, store.Reach{}))
	must(t, savePage(t, l, "net"))
	must(t, savePage(t, l, "network"))
	for _, sql := range []string{`UPDATE events SET actor = 'someone'`, `DELETE FROM events`} {
		if _, err := conn.Exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "never edited") {
			t.Errorf("%s gave %v", sql, err)
		}
	}
	events, err := l.Events(t.Context(), "acme", store.EventFilter{}, ledger.Page{})
	must(t, err)
	if events.Total != 1 || events.Items[0].Action != topology.WorkspaceRenamed {
		t.Errorf("history is %+v", events.Items)
	}
}
