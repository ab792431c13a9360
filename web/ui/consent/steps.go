package consent

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// StepRow is one line of a list of steps: a set_sharing, or one producer's grants or revokes that share an outcome.
type StepRow struct {
	ledger.Step
	// Named holds the consumers of the grants or revokes, or the list that a set_sharing sets.
	Named []topology.Ref
	// Shift is how a set_sharing that has yet to run alters who may read.
	Shift *StepShift
}

// StepShift counts those who may read a producer before and after a step.
type StepShift struct {
	Before, After int
	// Gained and Lost are left empty where a broad mode makes them everyone else.
	Gained, Lost []topology.Ref
}

// StepList is one page of rows.
type StepList struct {
	Rows   []StepRow
	Paging ui.PageOfList
	// People says which teams lose or gain a state by steps that have yet to run.
	People []string
}

// stepIdle stands for a grant or revoke that has yet to run, and is true already.
const stepIdle ledger.StepStatus = "changes_nothing"

// ListPlan is ListSteps for steps that have yet to run.
func ListPlan(u *url.URL, v *organization.View, steps []plan.Step) StepList {
	list := ListSteps(u, v, planned(v.Graph, steps))
	list.People = v.People.Effect(steps)
	return list
}

// planned dresses a plan's steps as those of a change, so that one list shows both.
func planned(g *topology.Graph, steps []plan.Step) []ledger.Step {
	dressed := make([]ledger.Step, len(steps))
	idle := plan.Idle(g, steps)
	for i, s := range steps {
		dressed[i].Step = s
		if idle[i] && s.Action != plan.SetSharing {
			dressed[i].Status = stepIdle
		}
		if producer, ok := g.Find(s.Producer); ok {
			dressed[i].PlannedFrom = producer.Sharing
		}
	}
	return dressed
}

// ListSteps gathers steps into rows, in their order, and cuts out the page that the address asks for.
func ListSteps(u *url.URL, v *organization.View, steps []ledger.Step) StepList {
	type outcome struct {
		status           ledger.StepStatus
		error, rule      string
		end, overtakenBy string
	}
	var rows []StepRow
	rowOf := map[outcome]int{}
	for i, s := range steps {
		if i > 0 && (s.Action == plan.SetSharing || s.Action != steps[i-1].Action || s.Producer != steps[i-1].Producer) {
			clear(rowOf)
		}
		key := outcome{s.Status, s.Error, s.Rule, endNote(s.Step), s.OvertakenBy}
		if _, ok := rowOf[key]; !ok {
			rowOf[key], rows = len(rows), append(rows, StepRow{Step: s})
		}
		if row := &rows[rowOf[key]]; s.Action != plan.SetSharing {
			row.Named = append(row.Named, v.Named(s.Consumer, s.ConsumerName))
		}
	}
	rows, pages := ui.Paginate(u, "steps", ui.PageSize, rows)
	for i := range rows {
		rows[i].complete(v)
	}
	return StepList{Rows: rows, Paging: pages}
}

func endNote(s plan.Step) string {
	switch {
	case s.ExpiresAt != nil:
		return "Ends on " + past.Day(*s.ExpiresAt)
	case s.NeverExpires:
		return "With no end date"
	}
	return ""
}

func (r *StepRow) complete(v *organization.View) {
	r.ProducerName = v.Named(r.Producer, r.ProducerName).Name
	for _, id := range r.Consumers {
		r.Named = append(r.Named, v.Named(id, ""))
	}
	if r.Before != nil {
		r.PlannedFrom = r.Before.Sharing
	}
	if producer, ok := v.Find(r.Producer); ok && r.Action == plan.SetSharing && r.Status == "" {
		r.Shift = r.shift(v.Graph, producer)
	}
}

// shift is nil where either side is unknown.
func (r *StepRow) shift(g *topology.Graph, producer *topology.Workspace) *StepShift {
	mode := cmp.Or(r.Sharing, producer.Sharing)
	if !producer.GrantsKnown || !mode.Broad() && r.Consumers == nil {
		return nil
	}
	before := g.Consumers(producer)
	if mode.Broad() {
		return &StepShift{Before: len(before), After: len(g.Audience(producer, mode)) - 1}
	}
	shift, stays := &StepShift{Before: len(before), After: len(r.Named)}, map[string]bool{}
	for _, ref := range r.Named {
		stays[ref.ID] = true
		if consumer, ok := g.Find(ref.ID); ok && g.Via(producer, consumer) == "" {
			shift.Gained = append(shift.Gained, ref)
		}
	}
	for _, peer := range before {
		if !producer.Sharing.Broad() && !stays[peer.Workspace.ID] {
			shift.Lost = append(shift.Lost, peer.Workspace.Ref())
		}
	}
	return shift
}

// ProducersOf lists the ids of the producers that steps change, each once.
func ProducersOf(steps []plan.Step) []string {
	ids := make([]string, len(steps))
	for i, s := range steps {
		ids[i] = s.Producer
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// TallySteps is "3 grants and 1 revoke on 2 producers".
func TallySteps(steps []plan.Step) string {
	return TallyActions(steps) + " on " + ui.Count(len(ProducersOf(steps)), "producer")
}

// TallyActions is "3 grants and 1 revoke".
func TallyActions(steps []plan.Step) string {
	tally := map[plan.Action]int{}
	for _, s := range steps {
		tally[s.Action]++
	}
	var parts []string
	for _, action := range []plan.Action{plan.Grant, plan.Revoke} {
		if tally[action] > 0 {
			parts = append(parts, ui.Count(tally[action], string(action)))
		}
	}
	if n := tally[plan.SetSharing]; n > 0 {
		parts = append(parts, ui.Count(n, "sharing change"))
	}
	return plan.List(parts)
}
