package catalog_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestSettingsReachTheGraph(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{NoExplorer: true}, "app", "dns", "net")
	sim.SetReads("app", "net")
	sim.SetSharing("net", hcpsim.Global)
	warnings := func(w *apptest.Weir) []string {
		return w.Post("~/plans", map[string]string{"intent": "narrow", "producers": "name:net"}).Want(200).Strings("warnings.#.code")
	}
	apptest.Equal(t, "warnings by default", warnings(apptest.Start(t, apptest.Options{Sim: sim})), "visibility_unknown")

	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.SeesAll, cfg.Managed = true, "upstream:app" }})
	apptest.Equal(t, "warnings", warnings(w), "managed_elsewhere")
	apptest.Equal(t, "managed", w.Get("~/workspaces").Strings("items.#(managed==true)#.name"), "app", "net")
}

// A crash of Postgres can lose the last reads, after which their revisions are given out again.
func TestGraphIsLoadedAfreshInANewTerm(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net")})
	apptest.Equal(t, "workspaces", w.Names(""), "net")

	conn, err := pgx.Connect(t.Context(), w.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), `UPDATE workspaces SET name = 'restored'; UPDATE lease SET term = term + 1`); err != nil {
		t.Fatal(err)
	}
	apptest.Equal(t, "workspaces", w.Names(""), "restored")
}

func TestMisspeltActionIsNoEmptyHistory(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{})})
	w.Get("~/events?action=grant_added").Want(200)
	w.Get("~/events?action=grant_add").Want(422)
}
