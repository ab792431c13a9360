package reconcile

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/store"
)

// A webhook unsettles the mirror for a moment, which must not fail a CI job.
const (
	settlePatience = 5 * time.Second
	settlePoll     = 100 * time.Millisecond
)

// Plan returns the steps that would bring the organization in line with source. It saves nothing.
// The mistakes in a bad file come as a *rules.Error.
func (s *Service) Plan(ctx context.Context, who rights.Principal, org, source string) (plan.Plan, error) {
	if err := who.RequireView(org); err != nil {
		return plan.Plan{}, err
	}
	file, err := rules.Parse(source)
	if err != nil {
		return plan.Plan{}, err
	}
	view, err := s.settledView(ctx, org)
	if err != nil {
		return plan.Plan{}, err
	}
	p, err := file.Plan(view.Graph, view.Policy)
	if err != nil {
		return plan.Plan{}, err
	}
	past, err := s.store.RulesLedger(ctx, view.Org.Name, p.Steps)
	if err != nil {
		return plan.Plan{}, err
	}
	if rejected := rejections(view, p.Steps, past); len(rejected) > 0 {
		p.Notes = append(p.Notes, "These were proposed before and rejected, so the rules will not ask for them again. Applying this plan makes them anyway: "+plan.List(rejected)+".")
	}
	p.Notes = append(p.Notes, finding.BreachNotes(view.Graph, file.Guard(view.Graph))...)
	return p, nil
}

func rejections(view *organization.View, steps []plan.Step, past store.RulesLedger) []string {
	var rejected []string
	for _, step := range steps {
		if last := past.Precedents[pairOf(step)]; last.Rejected && last.Action == step.Action {
			producer, _ := view.Find(step.Producer)
			consumer, _ := view.Find(step.Consumer)
			rejected = append(rejected, plan.Reading(producer, consumer))
		}
	}
	return rejected
}

func pairOf(step plan.Step) store.Pair {
	return store.Pair{Producer: step.Producer, Consumer: step.Consumer}
}

// settledView returns the graph once no sync is part of the way through it.
func (s *Service) settledView(ctx context.Context, org string) (*organization.View, error) {
	giveUp := time.After(settlePatience)
	for {
		view, settled, err := s.latest(ctx, org)
		if settled || err != nil {
			return view, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-giveUp:
			return nil, problem.New(problem.Conflict, "sync_incomplete",
				"The sync of %s is still running or is failing, and Weir only plans rules from complete data. Try again when the sync has finished.", view.Org.Name)
		case <-time.After(settlePoll):
		}
	}
}

// latest returns the newest graph, and whether the mirror was settled at that very revision.
func (s *Service) latest(ctx context.Context, org string) (view *organization.View, settled bool, err error) {
	if view, err = s.catalog.Latest(ctx, org); err != nil {
		return nil, false, err
	}
	settled, err = s.store.Settled(ctx, org)
	if !settled || err != nil {
		return view, false, err
	}
	now, err := s.store.Revisions(ctx, org)
	return view, now.Latest == view.Org.Revision, err
}
