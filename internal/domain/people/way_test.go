package people_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// Each access is given on app and on local, which may each read a state of another project.
// Whoever plans in app reaches db. Only an admin of local, who can turn on remote runs, reaches vault.
func TestRightsOfEachAccess(t *testing.T) {
	custom := func(state, runs string) people.Access {
		return people.Access{Role: "custom", StateVersions: state, Runs: runs}
	}
	for _, c := range []struct {
		scopes       string
		access       people.Access
		reads        string
		plans, admin bool
	}{
		{"workspace project", people.Access{Role: "read"}, "state", false, false},
		{"workspace", people.Access{Role: "plan"}, "state", true, false},
		{"workspace project", people.Access{Role: "write"}, "state", true, false},
		{"workspace project", people.Access{Role: "admin"}, "state", true, true},
		{"project", people.Access{Role: "maintain"}, "state", true, true},
		{"workspace project", custom("", ""), "", false, false},
		{"workspace project", custom("none", "read"), "", false, false},
		{"workspace project", custom("read-outputs", "read"), "outputs", false, false},
		{"workspace project", custom("read", "read"), "state", false, false},
		{"workspace project", custom("write", "read"), "state", false, false},
		{"workspace project", custom("none", "plan"), "state", true, false},
		{"workspace project", custom("read-outputs", "apply"), "state", true, false},
		{"workspace project", people.Access{Role: "new-to-weir", StateVersions: "read", Runs: "plan"}, "state", true, false},
	} {
		for scope := range strings.FieldsSeq(c.scopes) {
			t.Run(scope+" "+c.access.String(), func(t *testing.T) {
				graph := tt.New().Add("local", tt.Local).Add("db", tt.InProject("data")).Add("vault", tt.InProject("data"))
				ids := map[string][]string{"workspace": {"ws-app", "ws-local"}, "project": {"prj-default"}}[scope]
				e := newEstate(graph.Grant("db", "app").Grant("vault", "local")).team("devs").give(c.access, ids...)
				if c.reads == "" {
					equal(t, "app", lines(e.whoCanRead("app")))
				} else {
					equal(t, "app", lines(e.whoCanRead("app")), "devs "+c.reads+" "+scope)
				}
				byPlan := map[bool][]string{true: {"devs state consumer"}}
				equal(t, "db", lines(e.whoCanRead("db")), byPlan[c.plans]...)
				equal(t, "vault", lines(e.whoCanRead("vault")), byPlan[c.admin]...)
			})
		}
	}
}

func TestRightsOfEachPermission(t *testing.T) {
	const reads, joins, doubtful = "organization", "can add themselves", "may be able to read it too"
	for permission, want := range map[string]string{
		"read-workspaces": reads, "read-projects": reads, "manage-workspaces": reads, "manage-projects": reads,
		"roles/viewer": reads, "roles/contributor": reads, "roles/admin": reads,
		"manage-membership": joins, "manage-teams": joins, "manage-organization-access": joins,
		"manage-agent-pools": doubtful,
		"manage-policies":    "", "manage-policy-overrides": "", "manage-modules": "",
	} {
		t.Run(permission, func(t *testing.T) {
			e := newEstate(tt.New().Add("db")).team("dba").may("read", "ws-db").team("others")
			e.lastTeam().Permissions = []string{permission}
			answer := e.whoCanRead("db")
			listed := says(lines(answer), "others state organization")
			if listed != (want == reads) || says(answer.Notes, joins) != (want == joins) || says(answer.Notes, doubtful) != (want == doubtful) {
				t.Errorf("want %q, got %q with the notes %q", want, lines(answer), answer.Notes)
			}
			if people.Matters(permission) != (want != "") {
				t.Errorf("Matters is %v", people.Matters(permission))
			}
		})
	}
}

func TestASecretTeamIsListedAndOnlySomeCanJoinIt(t *testing.T) {
	e := newEstate(tt.New().Add("db")).team("dba").may("read", "ws-db")
	e.lastTeam().Secret = true
	e.team("hr").lastTeam().Permissions = []string{"manage-membership"}
	e.team("it").lastTeam().Permissions = []string{"access-secret-teams", "manage-teams"}
	answer := e.whoCanRead("db")
	equal(t, "ways", lines(answer), "dba state workspace")
	if !says(answer.Notes, "The members of it manage membership") {
		t.Errorf("notes: %q", answer.Notes)
	}
}

func TestEachTeamComesOnceByItsStrongestAndThenMostDirectWay(t *testing.T) {
	outputs := people.Access{Role: "custom", StateVersions: "read-outputs"}
	e := newEstate(tt.New().Add("db", tt.InProject("data")).Grant("db", "app").Grant("app", "far"))
	e.team("all-ways").may("write", "ws-db", "prj-data", "ws-app").lastTeam().Permissions = []string{"read-workspaces"}
	e.team("project-up").may("write", "prj-data", "ws-app").lastTeam().Permissions = []string{"read-workspaces"}
	e.team("outputs-and-plan").give(outputs, "ws-db").may("plan", "ws-app")
	e.team("outputs-and-project").give(outputs, "ws-db").may("read", "prj-data")
	e.team("outputs").give(outputs, "ws-db", "prj-data")
	e.team("two-hops").may("admin", "ws-far")
	var got []string
	for _, way := range e.whoCanRead("db").Ways {
		got = append(got, way.Team.Name+": "+way.How())
	}
	equal(t, "ways", got, "owners: organization", "outputs-and-project: project data: read", "project-up: project data: write", "all-ways: workspace: write",
		"outputs-and-plan: may plan in app, which may read this state", "outputs: workspace: outputs only")
}

func TestBroadSharingLetsInWhoeverPlansInItsAudience(t *testing.T) {
	graph := tt.New().Add("global", tt.Global, tt.InProject("core")).Add("shared", tt.ProjectShared, tt.InProject("core")).Add("peer", tt.InProject("core"))
	for i := range 62 {
		graph.Add(fmt.Sprintf("chat-%02d", i))
	}
	graph.Org.Projects = []topology.Project{{ID: "prj-empty", Name: "sandbox"}}
	e := newEstate(graph).team("devs").may("write", "prj-default").team("peers").may("plan", "ws-peer").team("trial").may("maintain", "prj-empty")
	how := func(name string) (got []string) {
		for _, way := range e.whoCanRead(name).Ways[1:] {
			got = append(got, way.How())
		}
		return got
	}
	equal(t, "global", how("global"), "may plan in chat-00 and 61 more, as this state is shared globally",
		"may plan in peer, as this state is shared globally", "may create a workspace in the project sandbox, as this state is shared globally")
	equal(t, "shared", how("shared"), "may plan in peer, as this state is shared with its project")
	if route := e.whoCanRead("global").Ways[1].Through(); len(route.First) != people.MaxThrough || route.Total != 62 {
		t.Errorf("the route names %d of %d", len(route.First), route.Total)
	}
}

func TestPullRequests(t *testing.T) {
	in := func(repository string) tt.Option { return func(w *topology.Workspace) { w.Repository = repository } }
	graph := tt.New().Add("db", in("acme/db")).Add("app", in("acme/apps")).Add("local", in("acme/local"), tt.Local).Add("stranger", in("acme/other")).
		Add("quiet", in("acme/quiet"), func(w *topology.Workspace) { w.NoSpeculativePlans = true }).Grant("db", "app", "local", "quiet", "cli")
	if notes := newEstate(graph).whoCanRead("db").Notes; !says(notes, "pull request within acme/apps and acme/db gets") {
		t.Errorf("notes: %q", notes)
	}
}

func TestPromiseUnknownIsUnknownForPeople(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*people.Facts)
		gap   string
	}{
		"all is known":              {func(*people.Facts) {}, ""},
		"a stranger's list":         {func(f *people.Facts) { delete(f.Lists, "ws-stranger") }, ""},
		"the Free edition":          {func(f *people.Facts) { f.Roster.Teams, f.Lists = f.Roster.Teams[:1], nil }, ""},
		"reading is off":            {func(f *people.Facts) { *f = people.Facts{} }, "WEIR_READ_TEAMS=true"},
		"nothing read yet":          {func(f *people.Facts) { f.Roster = nil }, "had not read the teams"},
		"teams refused":             {func(f *people.Facts) { f.Roster = &people.Roster{Fault: "403"} }, "The cause: 403"},
		"teams refused later":       {func(f *people.Facts) { f.Roster.Fault = "503" }, "out of date"},
		"a token that sees some":    {func(f *people.Facts) { f.Roster.Sight = people.SeesSome }, "An owner's token"},
		"its own list":              {func(f *people.Facts) { delete(f.Lists, "ws-db") }, "access to 1 workspace is unknown"},
		"a consumer's list refused": {func(f *people.Facts) { f.Lists["ws-app"].Fault = "404" }, "One cause: 404"},
		"a list that was partial":   {func(f *people.Facts) { f.Lists["prj-default"].Sight = people.SeesSome }, "access to 1 project is unknown"},
		"a team that is not listed": {func(f *people.Facts) { f.Lists["ws-db"].Access = []people.Access{{TeamID: "team-x", Role: "read"}} }, "members of team-x"},
		"tokens refused":            {func(f *people.Facts) { f.Roster.TokensKnown = false }, "tokens"},
		"HCP Europe":                {func(f *people.Facts) { f.Roster.Groups = true }, "members of a group"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(tt.New().Grant("db", "app").Add("stranger")).team("devs", "dev-01").may("plan", "ws-app")
			g, facts := e.Graph(), e.facts()
			c.spoil(&facts)
			answer := people.New(g, facts).WhoCanRead(tt.Get(g, "db"))
			if (len(answer.Gaps) == 0) != (c.gap == "") || c.gap != "" && !says(answer.Gaps, c.gap) {
				t.Errorf("the gaps are %q", answer.Gaps)
			}
		})
	}
	if answer := newEstate(tt.New().Add("db", tt.GrantsUnknown)).whoCanRead("db"); len(answer.Gaps) == 0 {
		t.Error("the answer is complete without the consumer list")
	}
}

func TestOwnersExistEvenUnseenExceptInEurope(t *testing.T) {
	e := newEstate(tt.New().Add("db"))
	e.roster = people.Roster{Sight: people.SeesSome}
	if ways := e.whoCanRead("db").Ways; len(ways) != 1 || ways[0].Team.Name != people.Owners || ways[0].Team.MembersKnown {
		t.Errorf("ways: %+v", ways)
	}
	e.roster.Groups = true
	if ways := e.team(people.Owners).whoCanRead("db").Ways; len(ways) != 0 {
		t.Errorf("a group has rights by its name: %+v", ways)
	}
}

func TestWhatATeamOrAPersonCanReach(t *testing.T) {
	e := newEstate(tt.New().Grant("db", "app").Add("net", tt.Global).Add("vault")).
		team("devs", "dev-01", "dev-02").may("plan", "ws-app").team("dba", "dev-02").may("read", "ws-db")
	d, _ := e.directory()
	states := func(answer people.Answer, err error) (got []string) {
		if err != nil {
			return []string{problem.Code(err), err.Error()}
		}
		for _, way := range answer.Ways {
			got = append(got, fmt.Sprint(way.Workspace.Name, " ", way.Team.Name, " ", way.Via))
		}
		return got
	}
	equal(t, "devs", states(d.ReachOfTeam("DEVS")), "app devs workspace", "db devs consumer", "net devs consumer")
	equal(t, "dev-02", states(d.ReachOfUser("Dev-02")), "app devs workspace", "db dba workspace", "net devs consumer")
	equal(t, "a slip", states(d.ReachOfTeam("dbb")), "team_not_found", `Weir knows no team "dbb" in acme. Did you mean "dba"?`)
	equal(t, "an address", states(d.ReachOfUser("dev-01@example.test")), "user_not_found", "Give the person's username. Weir keeps no email addresses.")
}
