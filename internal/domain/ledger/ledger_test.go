package ledger_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
)

// step reads "grant app", "revoke app" and "set global explicit [app,db]", which has the old mode first. All are on net, sent and applied.
func step(line string) ledger.Step {
	f := strings.Fields(line)
	s := ledger.Step{Step: plan.Step{Action: plan.Action(f[0]), Producer: "net"}, Sent: true, Status: ledger.StepApplied}
	if f[0] != "set" {
		s.Consumer = f[1]
		return s
	}
	s.Action, s.Sharing, s.Before = plan.SetSharing, topology.Sharing(f[2]), &plan.Access{Sharing: topology.Sharing(f[1])}
	if len(f) > 3 {
		s.Consumers = append([]string{}, strings.FieldsFunc(f[3], func(r rune) bool { return strings.ContainsRune("[,]", r) })...)
	}
	s.After = &plan.Access{Sharing: s.Sharing, Consumers: s.Consumers}
	return s
}

func steps(lines string) (list []ledger.Step) {
	for line := range strings.SplitSeq(lines, ";") {
		list = append(list, step(line))
	}
	return list
}

// event reads "+app", "-app" or the new mode.
func event(text string) topology.Event {
	e := topology.Event{Producer: &topology.Ref{ID: "net"}, Consumer: &topology.Ref{ID: text[1:]}}
	switch text[0] {
	case '+':
		e.Action = topology.GrantAdded
	case '-':
		e.Action = topology.GrantRemoved
	default:
		e.Action, e.Consumer, e.After = topology.SharingChanged, nil, text
	}
	return e
}

func TestAttribute(t *testing.T) {
	change := ledger.Change{ID: "chg-1", Author: rights.Identity{Name: "author"}, Approver: &rights.Identity{Name: "approver"}, Reason: "why"}
	for _, c := range []struct {
		step, event string
		// ours says that the step explains the event while it runs, and late that it still does afterwards.
		ours, late bool
	}{
		{"grant app", "+app", true, true},
		{"grant app", "+db", false, false},
		{"grant app", "-app", false, false},
		{"grant app", "global", false, false},
		{"revoke app", "-app", true, true},
		{"set global explicit [app]", "explicit", true, true},
		{"set global explicit [app]", "global", true, false},
		{"set global explicit [app]", "project", false, false},
		{"set global explicit [app]", "+app", true, true},
		{"set global explicit [app]", "+dormant", true, false},
		{"set global explicit [app]", "-dormant", true, true},
		{"set global explicit [app]", "-app", false, false},
		{"set explicit explicit [app]", "+db", false, false},
		{"set explicit explicit [app]", "explicit", true, false},
		{"set global project", "explicit", true, true},
		{"set explicit project", "global", false, false},
	} {
		s, e := step(c.step), event(c.event)
		got, _ := ledger.Attribute(e, change, []*ledger.Step{&s})
		want := "outside    "
		if c.ours {
			want = "weir author approver chg-1 why"
		}
		if line := strings.Join([]string{string(got.Source), got.Actor, got.Approver, got.ChangeID, got.Reason}, " "); line != want {
			t.Errorf("%s, %s: got %q, want %q", c.step, c.event, line, want)
		}
		if s.ExplainsLate(e) {
			t.Errorf("%s, %s: explained with no call in doubt", c.step, c.event)
		}
		if s.CallsInDoubt = 1; s.ExplainsLate(e) != c.late {
			t.Errorf("%s, %s: explained late is not %v", c.step, c.event, c.late)
		}
		s.Sent = false
		if got, _ := ledger.Attribute(e, change, []*ledger.Step{&s}); got.Source != topology.SourceOutside {
			t.Errorf("%s, %s: credited to a step that was not sent", c.step, c.event)
		}
	}
}

func TestFingerprint(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"grant app;revoke db", "revoke db;grant app", true},
		{"grant app;revoke app", "revoke app;grant app", false},
		{"grant app;set explicit explicit [web]", "set explicit explicit [web];grant app", false},
		{"set global explicit [a,b];grant c;grant d", "set global explicit [b,a];grant d;grant c", true},
		{"set global explicit []", "set global explicit", false},
	} {
		if same := ledger.Fingerprint(steps(c.a)) == ledger.Fingerprint(steps(c.b)); same != c.same {
			t.Errorf("%s and %s: same is %v", c.a, c.b, same)
		}
	}
	assuming := steps("set global explicit [a]")
	assuming[0].Assumes = &plan.Assumption{Sharing: topology.SharingGlobal}
	if ledger.Fingerprint(assuming) == ledger.Fingerprint(steps("set global explicit [a]")) {
		t.Error("a planned step has the fingerprint of one written by hand")
	}
	if stored := fmt.Sprintf("%x", sha256.Sum256([]byte("grant net app  true []\n"))); ledger.Fingerprint(steps("grant app")) != stored {
		t.Error("a grant no longer has the fingerprint that open proposals are stored with")
	}
}

func TestConclude(t *testing.T) {
	failed, halfway, stranded := step("grant app"), step("set global explicit [app]"), step("set global explicit [app]")
	failed.Fail("refused")
	halfway.Fail("a removal was refused")
	stranded.Fail("so was the rollback")
	stranded.RollingBack = true
	for i, c := range []struct {
		steps []ledger.Step
		want  ledger.ChangeStatus
	}{
		{[]ledger.Step{step("grant db"), {Status: ledger.StepUnchanged}}, ledger.ChangeApplied},
		{[]ledger.Step{step("grant db"), failed}, ledger.ChangePartial},
		{[]ledger.Step{halfway}, ledger.ChangePartial},
		{[]ledger.Step{failed, stranded, {Status: ledger.StepRolledBack}}, ledger.ChangeFailed},
	} {
		if got := ledger.Conclude(c.steps); got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestConsentCoversOnlyWhatWasShown(t *testing.T) {
	warning := func(code string, ids ...string) []plan.Warning {
		w := plan.Warning{ID: code + strings.Join(ids, ""), Code: code}
		for _, id := range ids {
			w.Workspaces = append(w.Workspaces, topology.Ref{ID: id})
		}
		return []plan.Warning{w}
	}
	shown := append(warning(plan.ReadsUnknown, "a", "b"), warning(plan.ReadSeen, "a", "b")...)
	consent, err := ledger.Accept(shown, []string{shown[0].ID, shown[1].ID, plan.Widens, "nonsense"})
	if err != nil || len(consent.Acknowledged) != 3 {
		t.Fatal(consent, err)
	}
	for _, c := range []struct {
		warning []plan.Warning
		open    int
	}{
		{warning(plan.ReadsUnknown, "b"), 0},
		{warning(plan.ReadsUnknown, "b", "c"), 1},
		{warning(plan.RunActive, "a"), 1},
		{warning(plan.ReadSeen, "a", "b"), 0},
		{warning(plan.ReadSeen, "b", "a"), 1},
		{warning(plan.Widens, "c"), 0},
	} {
		if got := consent.Unaccepted(c.warning); len(got) != c.open {
			t.Errorf("%v: %d are open, want %d", c.warning, len(got), c.open)
		}
	}
	if len(ledger.Consent{}.Unaccepted(shown)) != 2 {
		t.Error("a change that accepted nothing must stop at every warning")
	}
}
