package syncer_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// holds runs a statement that returns one boolean on a server's database.
func holds(t *testing.T, w *apptest.Weir, sql string) (result bool) {
	t.Helper()
	db, err := pgx.Connect(t.Context(), w.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	if err := db.QueryRow(t.Context(), sql).Scan(&result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAWrongTokenShowsAtOnceAfterARestart(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net")
	w := start(t, sim)
	completed := w.Get("~").JSON("sync.completed_at").Raw
	w.Stop()

	w = apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: w.DatabaseURL, NoWait: true, Configure: func(cfg *app.Config) {
		cfg.Token, cfg.Orgs = "wrong", []string{"acme"}
	}})
	apptest.Eventually(t, "the fault to show", func() bool { return strings.Contains(w.Get("~").JSON("sync.error").String(), "401") })
	wantFields(t, w.Get("~"), "sync.state", `"failing"`, "sync.completed_at", completed)
}
