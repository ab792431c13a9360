package plan_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func did(action plan.Action, producer, consumer string) plan.Outcome {
	return plan.Outcome{Step: plan.Step{Action: action, Producer: tt.ID(producer), Consumer: tt.ID(consumer)}, Changed: true}
}

func set(producer string, before, after *plan.Access) plan.Outcome {
	return plan.Outcome{Step: plan.Step{Action: plan.SetSharing, Producer: tt.ID(producer)}, Changed: true, Before: before, After: after}
}

func access(sharing topology.Sharing, consumers ...string) *plan.Access {
	a := &plan.Access{Sharing: sharing}
	for _, name := range consumers {
		a.Consumers = append(a.Consumers, tt.ID(name))
	}
	return a
}

func TestUndo(t *testing.T) {
	undo := func(outcomes ...plan.Outcome) []string {
		t.Helper()
		list, _, err := plan.Undo(estate().Graph(), outcomes, plan.UndoOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return lines(list)
	}
	unchanged := did(plan.Grant, "explicit", "out")
	unchanged.Changed = false
	now := access("explicit", "out", "in", "idle")

	same(t, undo(did(plan.Grant, "explicit", "in"), unchanged, did(plan.Revoke, "explicit", "far"), did(plan.Grant, "explicit", "deleted")),
		"grant explicit far", "revoke explicit in")
	same(t, undo(did(plan.Grant, "explicit", "far"), did(plan.Revoke, "explicit", "far")), "grant explicit far", "revoke explicit far")
	same(t, undo(set("explicit", access("global"), now)), "set explicit global")
	same(t, undo(set("global", access("explicit", "in", "deleted"), access("global"))), "set global explicit [in]")
	same(t, undo(set("global", access("explicit"), access("global"))), "set global explicit []")
	same(t, undo(set("explicit", access("explicit", "in", "far"), access("explicit", "in", "out"))), "grant explicit far", "revoke explicit out")
}

func TestUndoRefuses(t *testing.T) {
	g := estate().Graph()
	for detail, outcome := range map[string]plan.Outcome{
		"far has since been taken off":        did(plan.Grant, "explicit", "far"),
		"in has since been put back":          did(plan.Revoke, "explicit", "in"),
		"has since been given global sharing": did(plan.Grant, "global", "in"),
		"given project sharing":               set("project", access("global"), access("explicit")),
		"list of explicit has since":          set("explicit", access("global"), access("explicit", "in")),
		"list of idle has since":              set("idle", access("global"), access("explicit", "in")),
		"deleted or no longer visible":        did(plan.Grant, "deleted", "in"),
	} {
		_, _, err := plan.Undo(g, []plan.Outcome{outcome}, plan.UndoOptions{})
		refused(t, err, 409, "superseded", detail)
	}
	_, _, err := plan.Undo(g, []plan.Outcome{{Step: steps("grant explicit in")[0]}}, plan.UndoOptions{})
	refused(t, err, 409, "nothing_to_undo", "altered nothing")
}
