package syncer_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func startWithTeams(t *testing.T, sim *hcpsimtest.Sim) *apptest.Weir {
	t.Helper()
	return apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadTeams = true }})
}

// teamsOf lists the teams that can get at a state, and then whether that is complete.
func teamsOf(c apptest.Client, workspace, query string) []string {
	reply := c.Get("~/workspaces/" + workspace + "/teams?" + query).Want(200)
	return append(reply.Strings("items.#.team"), reply.JSON("complete").String())
}

func teamEvents(c apptest.Client) (lines []string) {
	for _, e := range c.Get("~/events").Want(200).JSON("items|@reverse").Array() {
		lines = append(lines, fmt.Sprintf("%s %s [%s] [%s]", e.Get("action"), e.Get("producer.name"), e.Get("before"), e.Get("after")))
	}
	return lines
}

func atNow() string { return "at=" + url.QueryEscape(time.Now().Format(time.RFC3339Nano)) }

func TestChangesOfTeamsAreHistoryAndThePastAnswers(t *testing.T) {
	t.Parallel()
	w := startWithTeams(t, pagetest.TeamsEstate(t, hcpsim.Options{}))
	if lists := w.Sim.Count("GET /team-*"); lists != 7 {
		t.Errorf("5 workspaces and 2 projects took %d requests", lists)
	}
	apptest.Equal(t, "keys", teamsOf(w.Client, "keys", ""), "owners", "dba", "developers", "true")
	w.Sync()
	apptest.Equal(t, "with nothing changed", teamEvents(w.Client))
	then := atNow()

	developers := pagetest.Developers()
	developers.Members, developers.Workspaces["chat"] = []string{"dev-01", "dev-02", "dev-09"}, hcpsim.Access{Role: "read"}
	w.Sim.SetTeam(developers)
	w.Sync()
	apptest.Equal(t, "history", teamEvents(w.Client), "team_member_added  [] [developers: dev-09]", "team_member_removed  [developers: dev-03] []",
		"team_access_changed chat [developers: plan] [developers: read]")
	apptest.Equal(t, "keys today", teamsOf(w.Client, "keys", ""), "owners", "dba", "true")
	apptest.Equal(t, "keys then", teamsOf(w.Client, "keys", then), "owners", "dba", "developers", "true")
	apptest.Equal(t, "rds then", teamsOf(w.Client, "rds", then), "owners", "dba", "api-devs", "developers", "true")
	apptest.Equal(t, "dev-03 then", w.Get("~/users/dev-03/workspaces?"+then).Want(200).Strings("items.#.name"), "chat", "keys", "rds", "web")
	w.Get("~/users/dev-03/workspaces").Want(404)

	viewer := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	for _, path := range []string{"~/events", "~/events?format=csv", "~/workspaces/rds/teams", "~/workspaces/rds/teams?" + then, "~/teams/developers/workspaces"} {
		if body := string(viewer.Get(path).Want(200).Body); strings.Contains(body, "dev-0") || !strings.Contains(body, "developers") {
			t.Errorf("a viewer gets %s as %s", path, body)
		}
	}
	viewer.Get("~/users/dev-01/workspaces").Want(403)
	editor := w.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:apps"})
	apptest.Equal(t, "for an editor", editor.Get("~/workspaces/keys/teams").Strings("items.1.members"), "dba-01", "dba-02")

	w.Sim.RemoveTeam("dba")
	w.Sync()
	apptest.Equal(t, "without dba", teamsOf(w.Client, "keys", ""), "owners", "true")
}

func TestPromiseUnknownIsUnknownForTeams(t *testing.T) {
	t.Parallel()
	sim := pagetest.TeamsEstate(t, hcpsim.Options{})
	sim.SetTeam(hcpsim.Team{Name: "owners", Members: []string{"auditor"}})
	sim.Token = sim.AddToken(hcpsim.Token{User: "auditor", ReadState: []string{hcpsim.All}})
	w := startWithTeams(t, sim)
	for _, pattern := range []hcpsim.Pattern{"GET /team-*", "GET /organizations/*/teams"} {
		mend := sim.Fail(pattern, hcpsim.Always, hcpsim.Status(403))
		w.Sync()
		apptest.Equal(t, "refused", teamsOf(w.Client, "keys", ""), "owners", "dba", "developers", "false")
		if notes := w.Get("~/workspaces/keys/teams").JSON("notes").Raw; !strings.Contains(notes, "could not list the teams of") || strings.Contains(notes, "ws-") {
			t.Errorf("the notes are %s", notes)
		}
		mend()
		w.Sync()
		apptest.Equal(t, "mended", teamsOf(w.Client, "keys", ""), "owners", "dba", "developers", "true")
	}
	// Upstream now hides all access from the token, and says nothing of it.
	sim.SetTeam(hcpsim.Team{Name: "owners", Members: []string{"owner"}})
	w.Post("~/workspaces/chat/refresh", nil)
	apptest.Eventually(t, "Weir notices", func() bool { return strings.Contains(string(w.Get("~/workspaces/web/teams").Body), "sees only some") })
	w.Sync()
	apptest.Equal(t, "demoted", teamsOf(w.Client, "keys", ""), "owners", "false")
	apptest.Equal(t, "history", teamEvents(w.Client))
}

func TestReadingTeamsCanBeSwitched(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "db")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	restart := func(on bool) {
		w.Stop()
		w = apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: w.DatabaseURL, Configure: func(cfg *app.Config) { cfg.ReadTeams = on }})
		apptest.Eventually(t, "the setting holds", func() bool { return w.Get("~/workspaces/db/teams").JSON("complete").Bool() == on })
	}
	apptest.Equal(t, "off", teamsOf(w.Client, "db", ""), "false")
	if n := sim.Count("GET /organizations/*/teams"); n > 0 {
		t.Errorf("teams were listed %d times", n)
	}
	before := atNow()
	restart(true)
	w.Sync()
	if n := sim.Count("GET /team-*"); n > 0 {
		t.Errorf("%d lists were fetched, with no team but the owners", n)
	}
	sim.SetTeam(hcpsim.Team{Name: "dba", Workspaces: map[string]hcpsim.Access{"db": {Role: "read"}}})
	w.Sync()
	apptest.Equal(t, "a second team", teamsOf(w.Client, "db", ""), "owners", "dba", "true")
	apptest.Equal(t, "before teams were read", teamsOf(w.Client, "db", before), "false")
	during := atNow()
	restart(false)
	apptest.Equal(t, "off again", teamsOf(w.Client, "db", ""), "false")
	apptest.Equal(t, "while they were read", teamsOf(w.Client, "db", during), "owners", "dba", "true")
}
