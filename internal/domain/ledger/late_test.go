package ledger_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

func TestLastAcceptedIntentHolds(t *testing.T) {
	for _, c := range []struct {
		// The first step is the one that lands late. last, if set, is the status of the last.
		steps, event string
		last         ledger.StepStatus
		repair       string
	}{
		{"grant app", "+app", "", ""},
		{"grant app;revoke db", "+app", "", ""},
		{"grant app;revoke app", "+app", "", "revoke app [] for chg-1"},
		{"grant app;revoke app", "+app", ledger.StepUnchanged, "revoke app [] for chg-1"},
		{"grant app;revoke app", "+app", ledger.StepPending, ""},
		{"grant app;revoke app", "+app", ledger.StepFailed, ""},
		{"grant app;revoke app;grant app", "+app", "", ""},
		{"grant app;set explicit explicit [db];grant web", "+app", "", "revoke app [] for chg-1"},
		{"grant app;revoke app;set explicit global", "+app", "", ""},
		{"revoke app;set explicit explicit [app]", "-app", "", "grant app [] for chg-1"},
		{"set global explicit [app];set explicit global", "explicit", "", "set_sharing global [] for chg-1"},
		{"set global explicit [app];set explicit global", "explicit", ledger.StepPending, ""},
		{"set explicit global;set global explicit [a,b];revoke a;grant c", "global", "", "set_sharing explicit [b c] for chg-1"},
	} {
		var entries []ledger.Entry
		for i, s := range steps(c.steps) {
			entries = append(entries, ledger.Entry{Step: s, Change: ledger.Change{ID: fmt.Sprint("chg-", i)}})
			entries[i].Change.Author.Name = entries[i].Change.ID
		}
		if c.last != "" {
			entries[len(entries)-1].Status = c.last
		}
		var got string
		for _, repair := range entries[0].LandedLate([]topology.Event{event(c.event)}, entries[1:]) {
			s := repair.Steps[0]
			got += fmt.Sprintf("%s %s%s %v for %s", s.Action, s.Consumer, s.Sharing, s.Consumers, repair.Author.Name)
		}
		if got != c.repair {
			t.Errorf("%s (%s), then %s: got %q, want %q", c.steps, c.last, c.event, got, c.repair)
		}
	}
}

func TestDoubtEndsOnlyAfterAFetchThatSucceeded(t *testing.T) {
	s := step("grant app")
	s.CallsInDoubt = 1
	s.Fail("timeout")
	total := ledger.FirstRecheck
	for range 8 {
		total += s.Recheck(true)
	}
	if total != 511*time.Second || s.Recheck(false) == 0 || !s.ResultUnknown() || !strings.HasPrefix(s.Error, "The result is unknown") {
		t.Errorf("after %v the step is %+v", total, s)
	}
	if s.Recheck(true) != 0 || s.ResultUnknown() || !strings.HasSuffix(s.Error, "did not see this take effect. What went wrong: timeout") {
		t.Errorf("at the end the step is %+v", s)
	}
}
