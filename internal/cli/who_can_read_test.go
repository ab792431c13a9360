package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestWhoCanReadAnswersTheSameWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: pagetest.TeamsEstate(t, hcpsim.Options{}), Configure: func(cfg *app.Config) { cfg.ReadTeams = true }})
	with, without := newShell(t, w.Client), withoutServer(t, w.Sim, "--read-state", "--no-read-code")
	steady := func(o output) string { return nextFlags.ReplaceAllString(moments.ReplaceAllString(o.out, ""), "") }
	for _, c := range []struct {
		status int
		args   string
		says   []string
	}{
		{0, "who-can-read rds", []string{
			"It likely holds secrets: random_password.\nTEAM        PEOPLE  HOW\nowners      1       organization\ndba         2       project databases: write\n" +
				"api-devs    1       may plan in api, as this state is shared globally\ndevelopers  3       may plan in chat and 1 more, as this state is shared globally\n",
			"pull request within acme/chat", "no token of its own",
		}},
		{0, "who-can-read keys --members", []string{"CI      dev-01 dev-02 dev-03"}},
		{0, "who-can-read keys --json", []string{`"complete": true`}},
		{0, "who-can-read --team developers", []string{"keys   developers  may plan in chat, which may read this state"}},
		{0, "who-can-read --user dba-01 --json", []string{`"via": "project"`}},
		{0, "who-can-read --rank", []string{"rds    (global)     yes     3       developers"}},
		{0, "report", []string{"States that matter most", "  7 people can read it, 4 only because it is shared"}},
		{2, "narrow name:rds --dry-run", []string{"1 team, with 3 people, can no longer reach this state."}},
		{2, "grant keys api --dry-run", []string{"1 team, with 1 person, can now reach this state."}},
		{1, "who-can-read --team develpers", []string{`Did you mean "developers"?`}},
		{1, "who-can-read --user nobody", []string{`no member "nobody"`}},
		{1, "who-can-read nowhere", []string{"no workspace"}},
		{1, "who-can-read rds --team dba", []string{"give one of these"}},
		{1, "who-can-read", []string{"give one of these"}},
	} {
		args := strings.Fields(c.args)
		want, got := with.run(c.status, slices.Clone(args)...).says(c.says...), without.run(c.status, args...).says(c.says...)
		if diff := cmp.Diff(steady(want), steady(got)); diff != "" {
			t.Errorf("%s (-with a server +without):\n%s", c.args, diff)
		}
		if strings.Contains(got.out+got.err, "@example.test") {
			t.Errorf("%s shows an email address", c.args)
		}
	}
}

func TestWhoCanReadFetchesOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	sim := pagetest.TeamsEstate(t, hcpsim.Options{})
	for args, want := range map[string]int{
		"who-can-read keys":      4, // keys and chat, and their projects
		"who-can-read rds":       7, // all five workspaces, and both projects
		"report":                 7,
		"workspaces":             0,
		"who-can-read --rank":    7,
		"report --no-read-teams": 0,
	} {
		sim.ResetRequests()
		withoutServer(t, sim).run(0, strings.Fields(args)...)
		if got := sim.Count("GET /team-*"); got != want {
			t.Errorf("%s fetched %d lists, want %d", args, got, want)
		}
	}
}

func TestWhoCanReadSaysWhatItCannotSee(t *testing.T) {
	t.Parallel()
	fail := func(pattern hcpsim.Pattern, fault hcpsim.Fault) func(*hcpsimtest.Sim) {
		return func(sim *hcpsimtest.Sim) { sim.Fail(pattern, hcpsim.Always, fault) }
	}
	const all, teams = "owners dba api-devs developers", "GET /organizations/*/teams"
	for name, c := range map[string]struct {
		options hcpsim.Options
		prepare func(*hcpsimtest.Sim)
		teams   string
		// gap is empty for an answer that is complete.
		gap string
	}{
		"the organization's token": {prepare: func(sim *hcpsimtest.Sim) { sim.Token = sim.AddToken(hcpsim.Token{Kind: hcpsim.OrganizationToken}) }, teams: all},
		"a member's token": {
			prepare: func(sim *hcpsimtest.Sim) {
				sim.Token = sim.AddToken(hcpsim.Token{User: "dba-01", ReadState: []string{hcpsim.All}})
			},
			teams: "owners dba", gap: "An owner's token",
		},
		"an admin's token, which misses the secret team": {
			prepare: func(sim *hcpsimtest.Sim) { sim.Token = sim.AddToken(hcpsim.Token{Admin: []string{hcpsim.All}}) },
			teams:   "owners dba developers", gap: "An owner's token",
		},
		"the Free edition":              {options: hcpsim.Options{FreeEdition: true}, teams: "owners"},
		"the Free edition with no list": {options: hcpsim.Options{FreeEdition: true, NoTeams: true}, teams: "owners", gap: "members of owners are unknown"},
		"HCP Europe": {
			options: hcpsim.Options{Europe: true},
			prepare: func(sim *hcpsimtest.Sim) {
				sim.SetTeam(hcpsim.Team{Name: "auditors", Permissions: []string{"roles/viewer"}})
			},
			teams: "auditors dba api-devs developers", gap: "members of a group",
		},
		"a server with no teams":  {options: hcpsim.Options{NoTeams: true}, gap: "could not list the teams of acme"},
		"teams refused":           {prepare: fail(teams, hcpsim.Status(403)), gap: "could not be read"},
		"a page in place of JSON": {prepare: fail(teams, hcpsim.HTMLPage(200)), gap: "could not be read"},
		"projects refused":        {prepare: fail("GET /team-projects", hcpsim.Status(404)), teams: "owners api-devs developers", gap: "access to 2 projects is unknown"},
		"a list with no data":     {prepare: fail("GET /team-workspaces", hcpsim.Body(200, "{}")), teams: "owners dba", gap: "access to 5 workspaces is unknown"},
		"tokens refused":          {prepare: fail("GET /organizations/*/team-tokens", hcpsim.Status(403)), teams: all, gap: "tokens of teams could not be listed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := pagetest.TeamsEstate(t, c.options)
			if c.prepare != nil {
				c.prepare(sim)
			}
			answer := withoutServer(t, sim).run(0, "who-can-read", "rds", "--json").says(c.gap).out
			var got []string
			for _, team := range gjson.Get(answer, "items.#.team").Array() {
				got = append(got, team.String())
			}
			if strings.Join(got, " ") != c.teams || gjson.Get(answer, "complete").Bool() != (c.gap == "") {
				t.Errorf("want %q, got %s", c.teams, answer)
			}
		})
	}
}
