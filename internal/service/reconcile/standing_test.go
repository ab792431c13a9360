package reconcile_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/apptest"
)

// rewrite changes the database as another release, or the passing of time, would have.
func (w *world) rewrite(sql string) {
	w.t.Helper()
	db, err := pgx.Connect(w.t.Context(), w.DatabaseURL)
	if err != nil {
		w.t.Fatal(err)
	}
	defer db.Close(w.t.Context())
	if _, err := db.Exec(w.t.Context(), sql); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) rulesPage() string { return string(w.Get("/orgs/acme/rules").Want(http.StatusOK).Body) }

func TestSavedRulesThatDoNotParseStopNewAccessAndNothingElse(t *testing.T) {
	t.Parallel()
	first := start(t, apptest.Options{})
	first.save(network(auto))
	first.await("applied grant app")
	first.Put("~/workspaces/other/consumers/app", nil).Want(http.StatusOK)
	first.Stop()
	first.rewrite(`UPDATE organizations SET rules = 'retired {}'; UPDATE rule_versions SET source = 'retired {}'`)
	w := start(t, apptest.Options{Sim: first.Sim, DatabaseURL: first.DatabaseURL})

	for _, path := range []string{"~/workspaces", "~/findings", "~/rules", "~/events", "/metrics"} {
		w.Get(path).Want(http.StatusOK)
	}
	says(t, w.rulesPage(), "Weir cannot read the saved rules.")
	for _, refusal := range []*apptest.Reply{
		w.Put("~/workspaces/net/consumers/other", nil),
		w.Patch("~/workspaces/net/sharing", object{"consumers": []string{"app", "other"}}),
		w.Patch("~/workspaces/net/sharing", object{"sharing": "global", "acknowledge": []string{"widens"}}),
	} {
		says(t, refusal.Want(http.StatusConflict).Code(), "rules_unreadable")
		says(t, refusal.JSON("detail").String(), "Line 1, column 1")
	}
	w.Delete("~/workspaces/other/consumers/app").Want(http.StatusOK)
	// The grant that a rule made is not proposed for removal.
	apptest.Eventually(t, "a pass has met the file", func() bool { return strings.Contains(w.Logs(), "the rules cannot be followed") })
	w.await("applied grant app")

	w.add(service("job"))
	source := network(auto)
	steps := w.Post("~/plans", object{"intent": "rules", "source": source}).Want(http.StatusOK).JSON("steps").Value()
	w.Post("~/rules/apply", object{"source": source, "steps": steps}).Want(http.StatusOK)
	w.Put("~/workspaces/net/consumers/other", nil).Want(http.StatusOK)
	w.wantUpstream("app job other")
}

func TestAutomaticRulesPauseWhenTheirAdminHasBeenAwayTooLong(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{Configure: func(cfg *app.Config) { cfg.Auth.Bindings = `[{"group":"platform","role":"admin","org":"*"}]` }})
	w.save(network(auto))
	w.await("applied grant app")
	w.rewrite(`UPDATE rule_versions SET author = '{"kind":"person","id":"42","name":"dev","groups":["platform"]}';
		INSERT INTO people (issuer, subject, identity) SELECT '', '42', author FROM rule_versions LIMIT 1`)
	if strings.Contains(w.rulesPage(), "paused") {
		t.Error("the rules are paused from the start")
	}

	w.rewrite(`UPDATE people SET signed_in_at = now() - interval '31 days'`)
	w.add(service("job"))
	says(t, w.await("applied grant app", "proposed grant job").Reason, "dev, who saved the rules, has not signed in for too long")
	says(t, w.rulesPage(), "Automatic rules are paused.")
	says(t, w.rulesPage(), "they can sign in again")

	w.save(network(auto))
	w.add(service("web"))
	w.await("applied grant app", "proposed grant job", "applied grant web")
	if strings.Contains(w.rulesPage(), "paused") {
		t.Error("the rules are still paused")
	}
}
