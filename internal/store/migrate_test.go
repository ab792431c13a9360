package store_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/pgtest"
	"github.com/weir/weir/migrations"
)

// schema is a database as seen without the store.
type schema struct {
	*sql.DB
	t     *testing.T
	url   string
	goose *goose.Provider
}

func newSchema(t *testing.T) schema {
	t.Helper()
	s := schema{t: t, url: pgtest.URL(t)}
	var err error
	if s.DB, err = sql.Open("pgx", s.url); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	if s.goose, err = goose.NewProvider(goose.DialectPostgres, s.DB, migrations.Files); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s schema) open() (*store.Store, error) {
	db, err := store.Open(s.t.Context(), s.url, slog.New(slog.DiscardHandler))
	if err == nil {
		s.t.Cleanup(db.Close)
	}
	return db, err
}

func (s schema) text(query string, args ...any) string {
	s.t.Helper()
	var text string
	if err := s.QueryRowContext(s.t.Context(), query, args...).Scan(&text); err != nil {
		s.t.Fatalf("%s: %v", query, err)
	}
	return text
}

// fill migrates to a version, and adds each version's rows while the database is at that version.
func (s schema) fill(version int64) {
	s.t.Helper()
	for v := range version {
		if _, err := s.goose.UpTo(s.t.Context(), v+1); err != nil {
			s.t.Fatal(err)
		}
		rows, err := os.ReadFile(fmt.Sprintf("testdata/filled/%05d.sql", v+1))
		if err == nil {
			_, err = s.ExecContext(s.t.Context(), string(rows))
		}
		if err != nil {
			s.t.Fatalf("fill version %d: %v", v+1, err)
		}
	}
}

// contents returns each of Weir's tables as a JSON list of its rows.
// It leaves out the columns that a migration rewrites in rows of that version.
func (s schema) contents(version int64) map[string]string {
	s.t.Helper()
	contents := map[string]string{}
	for table := range strings.FieldsSeq(s.text(`
		SELECT string_agg(tablename, ' ') FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^(goose|river)_'`)) {
		contents[table] = s.text(`SELECT coalesce(jsonb_agg(to_jsonb(t) - $1::text[]), '[]') FROM `+table+` t`, rewritten(version, table))
	}
	return contents
}

// rewritten names the columns whose new form is checked in release_one_test.go.
func rewritten(version int64, table string) []string {
	switch {
	case version < 22 && table == "changes":
		return []string{"accepted_risks"}
	case version < 8 && table == "organizations":
		return []string{"revision", "published_revision", "syncing", "list_wanted", "list_due_at"}
	case version < 8 && table == "workspaces":
		return []string{"revision", "reads_known", "inspected_id"}
	case version < 8 && table == "readings":
		return []string{"wanted", "due_at"}
	}
	return []string{}
}

func TestMigrateKeepsWhatEachEarlierSchemaHeld(t *testing.T) {
	t.Parallel()
	for _, source := range newSchema(t).goose.ListSources() {
		t.Run(source.Path, func(t *testing.T) {
			t.Parallel()
			s := newSchema(t)
			s.fill(source.Version)
			before := s.contents(source.Version)

			db, err := s.open()
			if err != nil {
				t.Fatal(err)
			}

			after := s.contents(source.Version)
			for table, rows := range before {
				if rows == "[]" {
					t.Errorf("testdata/filled puts no row in %s", table)
				} else if s.text(`SELECT $1::jsonb @> $2::jsonb`, after[table], rows) != "true" {
					t.Errorf("%s held %s and then %s", table, rows, after[table])
				}
			}
			if pending, err := s.goose.HasPending(t.Context()); pending || err != nil {
				t.Errorf("migrations are pending: %v, %v", pending, err)
			}
			checkReadable(t, db, source.Version)
		})
	}
}

// checkReadable has today's code read the rows of testdata/filled.
func checkReadable(t *testing.T, db *store.Store, version int64) {
	ctx := t.Context()
	want := func(what string, ok bool, err error) {
		t.Helper()
		if !ok || err != nil {
			t.Errorf("%s did not read back (error: %v)", what, err)
		}
	}
	snapshot, err := db.Update(ctx, "acme", 0)
	edges := 0
	for _, w := range snapshot.Workspaces {
		edges += len(w.Grants) + len(w.Reads) + len(w.Triggers)
	}
	want("the mirror", len(snapshot.Workspaces) == 2 && edges == 3, err)
	events, err := db.Events(ctx, "acme", store.EventFilter{}, ledger.Page{Limit: 10})
	want("the history", events.Total == 1, err)
	if version >= 2 {
		change, err := db.Change(ctx, "acme", "chg-1")
		want("the change", change.Status == ledger.ChangeQueued && len(change.Steps) == 1, err)
	}
	if version >= 3 {
		roles, err := db.TokenRoles(ctx, "tok-1")
		want("the token", len(roles) == 1, err)
	}
	if version >= 4 {
		rules, err := db.Rules(ctx, "acme")
		want("the rules", rules.Version == 1, err)
	}
	if version >= 5 {
		webhooks, err := db.Installations(ctx, "acme", store.Webhook)
		hook := webhooks.BySubject["prj-1"]
		want("the webhook", hook.Scope == store.OnProject && hook.Wish == store.WishInstall && !hook.Pending &&
			hook.Installed == store.Installed{UpstreamID: "nc-1", URL: "https://weir.example.com/webhooks/hcp", SecretDigest: "digest"}, err)
	}
	if version >= 15 {
		tasks, err := db.Installations(ctx, "acme", store.RunTask)
		attached := tasks.BySubject["ws-1"]
		want("the run task", tasks.Task.ID == "task-1" && attached.Scope == store.OnWorkspace && attached.Wish == "advisory" && attached.InJob &&
			attached.Installed == store.Installed{UpstreamID: "task-1", Enforcement: "advisory"}, err)
	}
}

func TestMigrateLetsServersStartAtOnce(t *testing.T) {
	t.Parallel()
	s := newSchema(t)
	var servers sync.WaitGroup
	for range 4 {
		servers.Go(func() {
			if _, err := s.open(); err != nil {
				t.Error(err)
			}
		})
	}
	servers.Wait()

	applied := s.text(`SELECT count(*) FROM goose_db_version WHERE version_id > 0`)
	if want := fmt.Sprint(len(s.goose.ListSources())); applied != want {
		t.Errorf("%s migrations were applied, want %s", applied, want)
	}
}

func TestMigrateRefusesANewerSchema(t *testing.T) {
	t.Parallel()
	s := newSchema(t)
	s.fill(1)
	s.text(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true) RETURNING id`)
	before := len(s.contents(1))

	_, err := s.open()

	if err == nil || !strings.Contains(err.Error(), "schema version 9999") || !strings.Contains(err.Error(), "restore a backup") {
		t.Errorf("got %v, want the version and the mend", err)
	}
	if after := len(s.contents(1)); after != before {
		t.Errorf("the refused database went from %d tables to %d", before, after)
	}
}
