package verdict_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

const withoutGateway = "net: output vpc, output spare"

func TestCode(t *testing.T) {
	type list = []string
	add := func(name string, options ...tt.Option) func(*tt.Builder) {
		return func(b *tt.Builder) { b.Add(name, options...) }
	}
	unscanned := func(w *topology.Workspace) { w.Scan = nil }
	for name, c := range map[string]struct {
		edit       func(*tt.Builder)
		code, want list
	}{
		"an allowed read":         {nil, list{"db: net.vpc, vault.address, output url"}, nil},
		"a name in another case":  {nil, list{"APP: NET.vpc"}, nil},
		"a read with no grant":    {nil, list{"app: vault.address"}, list{"error access_missing vault>app"}},
		"under global sharing":    {add("vault", tt.Global), list{"app: vault.address"}, nil},
		"in another project":      {add("vault", tt.ProjectShared, tt.InProject("x")), list{"app: vault"}, list{"error access_missing vault>app"}},
		"under local execution":   {add("app", tt.Local), list{"app: vault"}, list{"warning access_missing vault>app"}},
		"with the list unread":    {add("vault", tt.GrantsUnknown), list{"app: vault"}, list{"warning access_missing vault>app"}},
		"denied before":           {add("app", tt.Scanned("vault")), list{"app: vault"}, list{"old access_missing vault>app"}},
		"denied before, by state": {func(b *tt.Builder) { b.Add("app", unscanned).Read("vault", "app") }, list{"app: vault"}, list{"old access_missing vault>app"}},
		"removed and added again": {func(b *tt.Builder) { b.Read("vault", "app") }, list{"app: vault"}, list{"error access_missing vault>app"}},

		"a forbidden read":          {nil, list{"sandbox: vault"}, list{"error forbidden vault>sandbox"}},
		"forbidden though shared":   {add("vault", tt.Global), list{"sandbox: vault"}, list{"error forbidden vault>sandbox"}},
		"forbidden by unknown tags": {add("db", tt.BindingsUnknown), list{"db: vault, output url"}, list{"warning forbidden vault>db"}},

		"no such producer":        {nil, list{"app: nett"}, list{"error producer_missing nett>app"}},
		"missing before":          {add("app", tt.Scanned("nett")), list{"app: nett"}, list{"old producer_missing nett>app"}},
		"perhaps hidden":          {func(b *tt.Builder) { b.Org.FullyVisible = false }, list{"app: nett"}, list{"warning producer_missing nett>app"}},
		"declared in this change": {nil, list{"app: cache", "sandbox: owns cache"}, list{"warning apply_order cache>app"}},
		"a consumer yet to exist": {nil, list{"new: net.vpc, vault.adress"}, list{"error output_missing vault>new.adress", "warning unresolved >new"}},
		"a producer yet to exist": {nil, list{"app: new.id", "new: output id"}, list{"warning apply_order new>app", "warning unresolved >new"}},

		"no such output":          {nil, list{"app: net.vcp"}, list{"error output_missing net>app.vcp"}},
		"an optional one":         {nil, list{"app: net.vcp?"}, list{"warning output_missing net>app.vcp"}},
		"used before":             {add("app", tt.Scanned("net.vcp")), list{"app: net.vcp"}, list{"old output_missing net>app.vcp"}},
		"no longer optional":      {add("app", tt.Scanned("net.vcp?")), list{"app: net.vcp"}, list{"error output_missing net>app.vcp"}},
		"of a producer unscanned": {add("net", unscanned), list{"app: net.vpc, net.other"}, list{"warning unresolved net>app.other"}},

		"dropping an unused output": {nil, list{"net: output vpc, output gateway"}, nil},
		"dropping a used one":       {nil, list{"net: output gateway"}, list{"error output_in_use net>app.vpc", "error output_in_use net>db.vpc"}},
		"its user is checked too":   {nil, list{withoutGateway, "app: net.gateway"}, list{"error output_in_use net>app.gateway"}},
		"its use is optional":       {add("app", tt.Scanned("net.gateway?")), list{withoutGateway}, list{"warning output_in_use net>app.gateway"}},
		"all outputs are passed on": {add("app", tt.Scanned("net.*")), list{withoutGateway}, list{"warning output_in_use net>app.gateway"}},
		"its reader has no scan":    {func(b *tt.Builder) { b.Add("app", unscanned).Read("net", "app") }, list{withoutGateway}, list{"warning output_in_use net>app.gateway"}},
		"a consumer is uninspected": {add("app", unscanned, tt.ReadsUnknown), list{withoutGateway}, list{"warning output_in_use net>.gateway"}},
		"the producer had no scan":  {add("net", unscanned), list{withoutGateway}, list{"error output_in_use net>app.gateway"}},
		"its user is out of sight":  {nil, list{withoutGateway, "app: incomplete"}, list{"warning apply_order net>app.gateway", "warning output_in_use net>.gateway", "warning unresolved >app"}},

		"renaming both sides": {nil, list{withoutGateway + ", output gw", "app: net.vpc, net.gw"}, list{"warning apply_order net>app.gw"}},
		"adding both sides":   {nil, list{withoutGateway + ", output gateway, output dns", "db: net.dns, output url"}, list{"warning apply_order net>db.dns"}},
		"removing both sides": {nil, list{withoutGateway, "app:"}, list{"warning apply_order net>app.gateway"}},

		"a producer with no state":   {add("vault", tt.NoState), list{"db: vault, output url"}, list{"error producer_empty vault>db"}},
		"and it was read before":     {add("net", tt.NoState), list{"app: net.vpc"}, list{"old producer_empty net>app"}},
		"and its code comes with it": {add("vault", tt.NoState, tt.Scanned()), list{"db: vault.id, output url", "vault: output id"}, list{"warning apply_order vault>db.id"}},

		"closing a loop":    {func(b *tt.Builder) { b.Grant("db", "net") }, list{withoutGateway + ", output gateway, db.url"}, list{"warning cycle db>net"}},
		"unresolved":        {nil, list{"sandbox: incomplete"}, list{"warning unresolved >sandbox"}},
		"unresolved before": {add("sandbox", tt.Scanned("incomplete")), list{"sandbox: incomplete"}, list{"old unresolved >sandbox"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := estate()
			if c.edit != nil {
				c.edit(b)
			}
			want(t, judge(t, b, verdict.Case{Scans: code(c.code...)}), c.want...)
		})
	}
}

func TestAServiceThatAsksForItsOwnAccessIsNotStopped(t *testing.T) {
	scans := code("app: vault", "sandbox: vault")
	scans[0].Reads[0].AsksForAccess, scans[1].Reads[0].AsksForAccess = true, true
	want(t, judge(t, estate(), verdict.Case{Scans: scans}), "error forbidden vault>sandbox", "warning access_missing vault>app")
}

func TestReadsThatSharingDoesNotDecide(t *testing.T) {
	scans := code("app: vault")
	scans[0].Reads[0].OwnToken = true
	want(t, judge(t, estate(), verdict.Case{Scans: scans}), "warning access_missing vault>app")

	b := estate()
	b.Workspace("app").Scan = topology.AsIfApplied(scans[0])
	want(t, judge(t, b, verdict.Case{Scans: code("app: vault")}), "error access_missing vault>app")

	scans = code("app: vault, nett")
	scans[0].Reads[0].Organization, scans[0].Reads[1].Host = "partner", new("tfe.example.com")
	want(t, judge(t, estate(), verdict.Case{Scans: scans}))
}

func TestAReadThatTheRecordedScanCouldNotSeeIsNotNew(t *testing.T) {
	scans := code("sandbox: net.nothing")
	scans[0].Reads[0].Address = `module.outside["a"].data.terraform_remote_state.net`
	want(t, judge(t, estate().Add("sandbox", tt.Scanned("incomplete")), verdict.Case{Scans: scans}),
		"old access_missing net>sandbox", "old output_missing net>sandbox.nothing")
}

func TestAFileThatDoesNotParseDropsNoOutput(t *testing.T) {
	scans := code("net:")
	scans[0].Complete, scans[0].Unresolved = false, []scan.Unresolved{{File: "outputs.tf", Line: 3, Reason: "It does not parse."}}
	want(t, judge(t, estate(), verdict.Case{Scans: scans}), "warning unresolved >net")
}

func TestTFEOutputsOfAProducerWithNoStateFailsOnlyAtAUse(t *testing.T) {
	for use, severity := range map[string]string{"vault": "warning", "vault.address?": "warning", "vault.address": "error"} {
		scans := code("db: output url, " + use)
		scans[0].Reads[0].Kind = scan.TFEOutputs
		want(t, judge(t, estate().Add("vault", tt.NoState), verdict.Case{Scans: scans}), severity+" producer_empty vault>db")
	}
}

func TestADeniedTFEOutputsFailsOnlyAtAUse(t *testing.T) {
	for use, severity := range map[string]string{"keys": "warning", "keys.address?": "warning", "keys.address": "error"} {
		scans := code("db: output url, " + use)
		scans[0].Reads[0].Kind = scan.TFEOutputs
		want(t, judge(t, estate().Add("keys", tt.Scanned("output address")), verdict.Case{Scans: scans}), severity+" access_missing keys>db")
	}
}

func TestAReadSeenOnlyInCodeThatNeverWasCurrentIsNew(t *testing.T) {
	branch := tt.Code("vault")
	branch.Current = false
	b := estate().Add("app", tt.Learned(topology.Evidence{Scan: branch, Origin: scan.OriginCheckout, At: tt.Past()}))
	want(t, judge(t, b, verdict.Case{Scans: code("app: vault")}), "error access_missing vault>app")
}

func TestAFocusLeavesOutThePartnersOwnProblems(t *testing.T) {
	c := verdict.Case{Scans: code(withoutGateway, "app: net.vpc, net.typo, vault"), Focus: tt.ID("net")}
	want(t, judge(t, estate(), c), "warning apply_order net>app.gateway")
}

func TestAMessageIsEnoughToActOn(t *testing.T) {
	v := judge(t, estate(), verdict.Case{Scans: code("net: output gateway", "sandbox: db.uri")})
	says(t, v.Markdown(everything),
		"**Error:** net drops the output \"vpc\", which 2 workspaces use\n\n- `main.tf:1` app and db\n",
		"weir grant db sandbox --propose", site+"/plan?action=grant&consumer=ws-sandbox&producer=ws-db", `Did you mean "url"?`)
	v = judge(t, estate(), verdict.Case{Scans: code(withoutGateway+", output gw", "app: net.gw")})
	says(t, v.Problems[0].Message, `Apply net first and then app, which moves from "gateway" to "gw"`)
}

func TestWarningsNeverCrowdOutAnError(t *testing.T) {
	facts := []string{"vault"}
	for i := range 2 * verdict.MaxProblems {
		facts = append(facts, fmt.Sprint("net.o", i, "?"))
	}
	v := judge(t, estate(), verdict.Case{Scans: code("app: " + strings.Join(facts, ", "))})
	if v.Passed || v.Errors != 1 || v.Warnings != 2*verdict.MaxProblems || len(v.Problems) != verdict.MaxProblems || v.Problems[0].Code != verdict.AccessMissing {
		t.Errorf("%s It lists %d, starting with %s", v.Headline(), len(v.Problems), v.Problems[0].Code)
	}
}

// breaks is the model: every read that would fail under remote execution, and every needed output that is not there.
func breaks(g *topology.Graph, all map[string]scan.Scan) map[string]bool {
	broken := map[string]bool{}
	for name, s := range all {
		consumer, _ := g.Find(name)
		for _, r := range s.Reads {
			producer, exists := g.Find(r.Workspace)
			if producer == consumer {
				continue
			}
			if !exists || g.Via(producer, consumer) == "" {
				broken[name+">"+r.Workspace] = true
			}
			for _, u := range r.Uses {
				if exists && !u.Optional && !slices.ContainsFunc(all[r.Workspace].Outputs, func(o scan.Output) bool { return o.Name == u.Output }) {
					broken[name+">"+r.Workspace+"."+u.Output] = true
				}
			}
		}
	}
	return broken
}

func TestACheckFailsExactlyWhenSomethingNewWouldBreak(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	facts := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Split("output x,output y,a.x,a.y,a.y?,b.x,b.y,b.*,c.x,c.x?,d,gone.x", ",")), 0, 5, rapid.ID)
	rapid.Check(t, func(r *rapid.T) {
		b, before, after := tt.New(), map[string]scan.Scan{}, map[string]scan.Scan{}
		var untouched, changed []scan.Scan
		for _, name := range names {
			recorded := facts.Draw(r, name)
			b.Add(name, tt.Scanned(recorded...))
			for _, consumer := range names {
				if consumer != name && rapid.IntRange(0, 3).Draw(r, "grant") > 0 {
					b.Grant(name, consumer)
				}
			}
			s := code(name + ":" + strings.Join(recorded, ", "))[0]
			before[name], untouched = s, append(untouched, s)
			if name == "a" || rapid.Bool().Draw(r, "checked") {
				s = code(name + ":" + strings.Join(facts.Draw(r, "edit"), ", "))[0]
				changed = append(changed, s)
			}
			after[name] = s
		}
		g := b.Graph()
		if v := verdict.Judge(verdict.Setting{Graph: g}, verdict.Case{Scans: untouched}); slices.ContainsFunc(v.Problems, func(p verdict.Problem) bool { return p.New }) {
			r.Fatalf("untouched code has a new problem:\n%s", v.Markdown(everything))
		}
		old, fresh := breaks(g, before), breaks(g, after)
		maps.DeleteFunc(fresh, func(key string, _ bool) bool { return old[key] })
		if v := verdict.Judge(verdict.Setting{Graph: g}, verdict.Case{Scans: changed}); v.Passed != (len(fresh) == 0) {
			r.Fatalf("these would newly break: %v\n%s", fresh, v.Markdown(everything))
		}
	})
}
