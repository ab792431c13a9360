package finding_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestBroadSharing(t *testing.T) {
	b := tt.New().Add("net", tt.Global).Add("db", tt.ProjectShared).Add("far", tt.InProject("other")).Add("idle").
		Read("net", "app", "far").Read("db", "app", "far")
	found := survey(t, b, finding.BroadSharing)
	expect(t, found, "medium net; low db",
		"net is shared with the whole organization: 4 can read it · 2 known readers.",
		"db is shared with the project default: 3 can read it · 1 known reader · 1 denied.")
	expectFix(t, b, found[0], "set_sharing net explicit app far")
	expectFix(t, b, found[1], "set_sharing db explicit app")
}

func TestGrantWithoutRead(t *testing.T) {
	b := tt.New().Add("unapplied", tt.NoState).Grant("net", "idle", "reader", "unapplied").Read("net", "reader")
	for name, grant := range map[string]topology.Grant{
		"day6":    {ChangeID: "chg-1", FirstSeen: tt.Now().Add(-7*24*time.Hour + time.Minute)},
		"day7":    {ChangeID: "chg-1", FirstSeen: tt.Now().Add(-7 * 24 * time.Hour)},
		"outside": {FirstSeen: tt.Now()},
		"ruled":   {ChangeID: "chg-2", Rule: "network", FirstSeen: tt.Past()},
	} {
		grant.ConsumerID = b.Workspace(name).ID
		b.Workspace("net").Grants = append(b.Workspace("net").Grants, grant)
	}
	found := survey(t, b, finding.GrantWithoutRead)
	expect(t, found, "low net day7; low net idle; low net outside; low net ruled",
		"idle may read net: no read seen.", "The state of idle (serial 1) shows no read of net.", `The rule "network" asks for this grant`)
	expectFix(t, b, found[1], "revoke net idle")
	expectFix(t, b, found[3], "none")
}

func TestAGrantIsNotBlamedWhileItsReadUsesAFormerName(t *testing.T) {
	b := tt.New().Grant("net", "app").Read("net", "app").Add("net", tt.RenamedTo("network"))
	expect(t, survey(t, b, finding.GrantWithoutRead), "")
	expect(t, survey(t, b, finding.DanglingRead), "high net app", "renamed to network", "Change the name in the data source to network.")
}

func TestReadWithoutGrant(t *testing.T) {
	b := tt.New().Add("laptop", tt.Local).Grant("net", "allowed").
		Read("net", "allowed", "both", "denied", "laptop").Outputs("net", "both", "outputs")
	found := survey(t, b, finding.ReadWithoutGrant)
	expect(t, found, "high net both; high net denied; medium net outputs; low net laptop",
		"Its next run will fail", "It runs locally", "cannot tell whether that has a token of its own")
	expectFix(t, b, found[1], "grant net denied")
	e := found[1].Evidence[0]
	if e.Address != "data.terraform_remote_state.net" || *e.Serial != 1 || !e.At.Equal(tt.Past()) {
		t.Errorf("evidence: %+v", e)
	}
}

func TestADeniedOutputsReadIsRatedByItsToken(t *testing.T) {
	b := tt.New().Add("net")
	for name, token := range map[string]scan.Read{"run": {}, "own": {OwnToken: true}, "unknown": {TokenUnknown: true}} {
		read := &b.Add(name, tt.Scanned("net")).Workspace(name).Scan.Reads[0]
		read.Kind, read.OwnToken, read.TokenUnknown = scan.TFEOutputs, token.OwnToken, token.TokenUnknown
	}
	expect(t, survey(t, b, finding.ReadWithoutGrant), "high net run; medium net unknown; low net own")
}

func TestAReadFromOutsideASharedProject(t *testing.T) {
	b := tt.New().Add("db", tt.ProjectShared).Add("idle").Add("far", tt.InProject("other")).Read("db", "app", "far")
	found := survey(t, b, finding.ReadWithoutGrant)
	expect(t, found, "high db far", "shared only with the project default")
	expectFix(t, b, found[0], "set_sharing db explicit app far idle")

	for i := range 200 {
		b.Add(fmt.Sprint("member", i))
	}
	expectFix(t, b, survey(t, b, finding.ReadWithoutGrant)[0], "set_sharing db explicit app far")
}

func TestNoFixGrantsWhatARuleForbids(t *testing.T) {
	b := tt.New().Add("net", prod).Add("app", dev).Read("net", "app")
	found := survey(t, b, finding.ReadWithoutGrant)
	expect(t, found, "high net app", `the rule "dev-reads-prod" forbids a grant`)
	expectFix(t, b, found[0], "none")
}

func TestDanglingRead(t *testing.T) {
	b := tt.New().Add("net").Dangling("NET", "cased").Dangling("mysql", "app").Outside("partner", "peering", "app").
		Read("deleted", "old").Add("deleted", tt.Gone)
	expect(t, survey(t, b, finding.DanglingRead), "high mysql app; high deleted old", "acme has no workspace of that name")
	b.Org.FullyVisible = false
	expect(t, survey(t, b, finding.DanglingRead), "medium mysql app; medium deleted old", "hidden from Weir's token")
}

func TestCycle(t *testing.T) {
	b := tt.New().
		Read("r1", "r2").Read("r2", "r1").
		Read("m1", "m2").Trigger("m2", "m1").
		Trigger("t1", "t2").Trigger("t2", "t3").Trigger("t3", "t1").Trigger("t3", "tail").
		Grant("g1", "g2").Grant("g2", "g1")
	expect(t, survey(t, b, finding.Cycle), "high t1 t2 t3; medium m1 m2; low r1 r2",
		"t1, t2 and t3 form a loop", "An apply in t3 queues a run in t1.", "This may be intended")
}

func TestForbidden(t *testing.T) {
	b := tt.New().Add("db", prod).Add("net", prod, tt.Global).Add("live", prod).Add("granted", dev).Add("reader", dev).Add("queued", dev).
		Grant("db", "granted", "reader", "live").Read("db", "reader", "live").Read("net", "live").Trigger("db", "queued")
	found := survey(t, b, finding.Forbidden)
	expect(t, found, "high db reader; medium db granted; medium net",
		`reader reads db, which the rule "dev-reads-prod" forbids.`, "granted may read db", "forbids: granted, queued and reader.")
	expectFix(t, b, found[1], "revoke db granted")
	expectFix(t, b, found[2], "set_sharing net explicit live")

	expect(t, survey(t, b.Read("net", "queued"), finding.Forbidden), "high db reader; high net queued; medium db granted; medium net")
	expect(t, survey(t, tt.New().Add("net", prod, tt.ProjectShared).Add("far", dev, tt.InProject("other")), finding.Forbidden), "")
}

func TestForbiddenNamesTheRuleThatIsSurelyBroken(t *testing.T) {
	const byName = `
forbid "no-app" {
  producers { names = ["net"] }
  consumers { names = ["app"] }
}`
	g := tt.New().Add("net", prod).Add("app", tt.BindingsUnknown).Grant("net", "app").Read("net", "app").Graph()
	found := finding.All(g, guard(t, g, devReadsProd+byName), tt.Now())
	expect(t, found, "high net app", `"no-app"`)
}

func TestIncidents(t *testing.T) {
	b := tt.New().Add("app").Add("job").Add("old", tt.Gone).Owns("settings", "net")
	b.Workspace("net").Incidents = []topology.Incident{
		{Kind: topology.Reverted, ChangeID: "chg-1", ConsumerID: "ws-app", Granted: true},
		{Kind: topology.Reverted, ChangeID: "chg-2", ConsumerID: "ws-job"},
		{Kind: topology.Reverted, ChangeID: "chg-3", ConsumerID: "ws-old"},
	}
	b.Workspace("dns").Incidents = []topology.Incident{{Kind: topology.Reverted, ChangeID: "chg-4", Sharing: topology.SharingExplicit}}
	b.Workspace("db").Incidents = []topology.Incident{{Kind: topology.RollbackFailed, ChangeID: "chg-5", Sharing: topology.SharingGlobal}}

	reverts := survey(t, b, finding.Reverted)
	expect(t, reverts, "medium dns; medium net app; medium net job", "was set to explicit here",
		"the grant was then removed outside", "granted again outside", "tfe_workspace_settings.net in settings")
	for _, f := range reverts {
		expectFix(t, b, f, "none")
	}
	failed := survey(t, b, finding.RollbackFailed)
	expect(t, failed, "high db", "could not be rolled back")
	expectFix(t, b, failed[0], "set_sharing db global")
}

func TestPromiseUnknownIsUnknownInFindings(t *testing.T) {
	with := func(b *tt.Builder, edit func(*topology.Organization)) *tt.Builder {
		edit(&b.Org)
		return b
	}
	stateOff := func(o *topology.Organization) { o.ReadState = false }
	unlisted := func(o *topology.Organization) { o.Listed = false }
	granted := func() *tt.Builder { return tt.New().Grant("net", "app") }
	for name, c := range map[string]struct {
		b    *tt.Builder
		kind finding.Kind
	}{
		"state not inspected": {granted().Add("app", tt.ReadsUnknown), finding.GrantWithoutRead},
		"a read with no name": {granted().Add("app", tt.OpaqueRead), finding.GrantWithoutRead},
		"state reading off":   {with(granted(), stateOff), finding.GrantWithoutRead},
		"an outdated list":    {granted().Add("net", tt.GrantsUnknown), finding.GrantWithoutRead},
		"list not read":       {tt.New().Read("net", "app").Add("net", tt.GrantsUnknown), finding.ReadWithoutGrant},
		"listing unfinished":  {with(tt.New().Dangling("net", "app"), unlisted), finding.DanglingRead},
		"tags not read":       {granted().Add("net", prod).Add("app", tt.BindingsUnknown), finding.Forbidden},
	} {
		t.Run(name, func(t *testing.T) { expect(t, survey(t, c.b, c.kind), "") })
	}

	b := tt.New().Add("net", tt.Global, tt.ReadsUnknown).Add("dark", tt.ReadsUnknown).Add("app")
	expect(t, survey(t, b, finding.BroadSharing), "medium net", "2 can read it · 0 known readers. The reads of 1 workspace are unknown.")
	b.Org.FullyVisible, b.Org.ReadState = false, false
	found := survey(t, b, finding.BroadSharing)
	expect(t, found, "medium net", "at least 2 can read it. Who does is unknown")
	expectFix(t, b, found[0], "none")
	if strings.Contains(found[0].Message, "known reader") {
		t.Errorf("counts readers that nobody looked for: %s", found[0].Message)
	}

	stale := tt.New().Read("net", "app").Add("app", tt.ReadsUnknown)
	expect(t, survey(t, stale, finding.ReadWithoutGrant), "high net app", "was last seen to read", "An earlier state of app")
}
