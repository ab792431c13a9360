package expiry_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

const pair = "~/workspaces/net/consumers/app"

func inDays(n int) string { return time.Now().UTC().AddDate(0, 0, n).Format(time.RFC3339) }

func start(t *testing.T, configure func(*app.Config)) (*apptest.Weir, apptest.Options) {
	o := apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web", "admin"), DatabaseURL: pgtest.URL(t), Configure: configure}
	return apptest.Start(t, o), o
}

// pass moves the stored dates back, as if that many days had gone by.
func pass(t *testing.T, w *apptest.Weir, days int) {
	for _, table := range []string{"grants", "role_bindings"} {
		pgtest.Exec(t, w.DatabaseURL,
			`UPDATE `+table+` SET expires_at = expires_at - $1 * interval '1 day', remind_at = remind_at - $1 * interval '1 day'`, days)
	}
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not say %q", text, part)
		}
	}
}

func awaitProposal(t *testing.T, w *apptest.Weir) (id, reason string) {
	t.Helper()
	apptest.Eventually(t, "the revoke is proposed", func() bool { return w.Get("~/changes?status=proposed").JSON("total").Int() > 0 })
	proposal := w.Get("~/changes?status=proposed").JSON("items.0")
	apptest.Equal(t, "the consumers upstream", w.Sim.Consumers("net"), "app")
	apptest.Equal(t, "the findings", w.Get("~/findings?kind=grant_expired").Strings("items.#.change_id"), proposal.Get("id").String())
	return proposal.Get("id").String(), proposal.Get("reason").String()
}

func TestAnEndedGrantIsRevokedAsAChangeOfItsOwnAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	w, o := start(t, nil)
	end := inDays(14)
	w.Put(pair+"?expires_at="+end, nil).Want(http.StatusOK)
	w.Put("~/workspaces/net/consumers/web", nil).Want(http.StatusOK)
	for path, field := range map[string]string{
		pair: "expires_at", "~/workspaces/net/consumers": "items.0.expires_at", "~/workspaces/app/producers": "items.0.expires_at", "~/edges": "items.0.expires_at",
	} {
		apptest.Equal(t, path, []string{w.Get(path).JSON(field).String()}, end)
	}
	says(t, string(w.Get("~/edges?format=csv").Body), end)

	w.Stop()
	pass(t, w, 15)
	w = apptest.Start(t, o)

	apptest.Eventually(t, "the grant has ended", func() bool { return w.Get("~/changes?status=applied").JSON("total").Int() == 3 })
	apptest.Equal(t, "the consumers upstream", w.Sim.Consumers("net"), "web")
	says(t, w.Get("~/events").JSON("items.0").Raw, "grant_removed", `"source":"weir"`, "end date (set by admin)", "The grant ended on")
}

func TestAGrantThatMayBeNeededEndsAsAProposalAndAFinding(t *testing.T) {
	t.Parallel()
	for why, arrange := range map[string]func(*apptest.Weir){
		"app reads net":                      func(w *apptest.Weir) { w.Sim.SetReads("app", "net") },
		"code owns the consumer list of net": func(w *apptest.Weir) { w.Sim.SetState("admin", hcpsim.State{Owns: []string{"net"}}) },
		"what app reads is unknown":          func(w *apptest.Weir) { w.Sim.PutState("app", []byte("{")) },
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			w, _ := start(t, nil)
			arrange(w)
			w.Sync()
			granted := w.Put(pair+"?acknowledge=managed_elsewhere&expires_at="+inDays(1), nil).Want(http.StatusOK)
			says(t, granted.JSON("notes").Raw, "only propose the revoke, because "+why)

			pass(t, w, 2)
			id, reason := awaitProposal(t, w)
			says(t, reason, why)

			// Renewing it settles both.
			w.Put(pair+"?acknowledge=managed_elsewhere&expires_at="+inDays(30), nil).Want(http.StatusOK)
			says(t, string(w.Get("~/changes/"+id).Body), `"status":"rejected"`, "renewed")
			apptest.Equal(t, "the findings", w.Get("~/findings?kind=grant_expired").Strings("items.#.id"))
		})
	}
}

func TestAnEndRunsOnTheRightsOfWhoeverSetIt(t *testing.T) {
	t.Parallel()
	w, _ := start(t, nil)
	w.NewToken(rights.Role{Name: rights.Editor, Org: "acme"}).Put(pair+"?expires_at="+inDays(1), nil).Want(http.StatusOK)
	w.Delete("/api/v1/tokens/" + w.Get("/api/v1/tokens").JSON("items.0.id").String()).Want(http.StatusNoContent)
	pass(t, w, 2)

	id, reason := awaitProposal(t, w)
	says(t, reason, "who set the date, may no longer change this producer")
	w.Post("~/changes/"+id+"/approve", nil).Want(http.StatusOK)
	apptest.Equal(t, "the consumers upstream", w.Sim.Consumers("net"))
}

func TestARevokeThatFailsIsProposedAndNotRepeated(t *testing.T) {
	t.Parallel()
	w, _ := start(t, nil)
	w.Put(pair+"?expires_at="+inDays(1), nil).Want(http.StatusOK)
	w.Sim.Fail(hcpsim.Writes, 100, hcpsim.Status(http.StatusForbidden))
	pass(t, w, 2)

	_, reason := awaitProposal(t, w)
	says(t, reason, "did not go through")
	apptest.Equal(t, "the changes", w.Get("~/changes").Strings("items.#.status"), "proposed", "failed", "applied")
}

func TestGrantingWithAnotherEndReplacesIt(t *testing.T) {
	t.Parallel()
	w, _ := start(t, nil)
	first, second := inDays(1), inDays(9)
	w.Put(pair+"?expires_at="+first, nil).Want(http.StatusOK)

	// A proposal to renew it is not met by the grant being there.
	id := w.Put(pair+"?propose=true&reason=longer&expires_at="+second, nil).Want(http.StatusAccepted).JSON("id").String()
	w.Put("~/workspaces/net/consumers/web", nil).Want(http.StatusOK)
	w.Post("~/changes/"+id+"/approve", nil).Want(http.StatusOK)
	says(t, w.Put(pair+"?expires_at=never", nil).Want(http.StatusOK).JSON("notes").Raw, "removes the end date of app reading net")

	apptest.Equal(t, "the ends", w.Get("~/events?action=expiry_changed").Strings("items.#.after"), "never", second, first)
	for query, code := range map[string]string{"2020-01-01": "invalid_expiry", "2999-01-01": "invalid_expiry", "14d": "invalid_request"} {
		apptest.Equal(t, query, []string{w.Put(pair+"?expires_at="+query, nil).Want(422).Code()}, code)
	}
	step := map[string]any{"action": "revoke", "producer": "net", "consumer": "app", "expires_at": first}
	says(t, string(w.Post("~/changes", map[string]any{"steps": []any{step}}).Want(422).Body), "Only a grant can have an end date")
}

func TestPeopleAreToldOnceSomeDaysBeforeAndARoleEnds(t *testing.T) {
	t.Parallel()
	texts := make(chan string, 10)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Text string }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		texts <- body.Text
	}))
	t.Cleanup(chat.Close)
	w, _ := start(t, func(c *app.Config) { c.NotifyURL = chat.URL })
	end := inDays(14)
	w.Put(pair+"?expires_at="+end, nil).Want(http.StatusOK)
	binding := map[string]any{"group": "auditors", "role": "viewer", "org": "acme", "expires_at": end}
	w.Post("/api/v1/bindings", binding).Want(http.StatusCreated)
	w.Post("/api/v1/bindings", binding).Want(http.StatusConflict)
	w.Post("/api/v1/bindings", map[string]any{"group": "auditors", "role": "viewer", "org": "acme"}).Want(http.StatusConflict)
	apptest.Equal(t, "the bindings", w.Get("/api/v1/bindings").Strings("items.#.expires_at"), end)

	pass(t, w, 12)
	var told string
	apptest.Eventually(t, "both notices have come", func() bool {
		if len(texts) > 0 {
			told += <-texts
		}
		return strings.Count(told, "ends on") >= 2
	})
	says(t, told, "The access of `app` to `net` in `acme` ends on", "The role binding `group auditors: viewer of acme` ends on")

	pass(t, w, 3)
	apptest.Equal(t, "the bindings", w.Get("/api/v1/bindings").Strings("items.#.id"))
	apptest.Eventually(t, "both have ended", func() bool {
		return w.Get("/api/v1/events?action=binding_removed").JSON("total").Int() == 1 && len(w.Sim.Consumers("net")) == 0
	})
	if len(texts) > 0 {
		t.Errorf("another notice came: %s", <-texts)
	}
	w.Post("/api/v1/bindings", binding).Want(http.StatusCreated)
}

func TestABindingInTheSettingsFollowsItsDateThere(t *testing.T) {
	t.Parallel()
	end := "2020-01-31T00:00:00Z"
	w, o := start(t, func(c *app.Config) {
		c.Auth.Bindings = `[{"group":"auditors","role":"viewer","org":"acme","expires_at":"` + end + `"}]`
	})
	apptest.Equal(t, "the bindings", w.Get("/api/v1/bindings").Strings("items.#.id"))
	w.Stop()
	end = inDays(5)
	apptest.Equal(t, "the bindings", apptest.Start(t, o).Get("/api/v1/bindings").Strings("items.#.expires_at"), end)
}
