package reconcile

import (
	"context"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/store"
)

// Save stores source as the rules. What they ask for is then proposed or, under an automatic rule, applied.
// base is the version that was edited, or nil for any.
func (s *Service) Save(ctx context.Context, who rights.Principal, org, source string, base *int) (Saved, error) {
	saved, _, err := s.Apply(ctx, who, org, source, base, change.Request{})
	return saved, err
}

// Apply is Save that also submits, in the same transaction, the steps that a plan of source showed.
// Without steps there is no change.
func (s *Service) Apply(ctx context.Context, who rights.Principal, org, source string, base *int, r change.Request) (Saved, *ledger.Change, error) {
	if err := who.RequireAdmin(org); err != nil {
		return Saved{}, nil, err
	}
	reason, err := topology.ParseReason(r.Reason)
	if err != nil {
		return Saved{}, nil, err
	}
	file, err := rules.Parse(source)
	if err != nil {
		return Saved{}, nil, err
	}
	// Saving alone needs no finished sync: a forbid should be able to hold from the start.
	open := s.catalog.Latest
	if len(r.Steps) > 0 {
		open = s.settledView
	}
	view, err := open(ctx, org)
	if err != nil {
		return Saved{}, nil, err
	}
	// A file that cannot be planned is refused here, where someone is listening.
	wanted, err := file.Plan(view.Graph, view.Policy)
	if err != nil {
		return Saved{}, nil, err
	}
	edit := store.RulesEdit{Source: source, Summary: file.Summary(), Reason: reason, Author: who.Identity, Base: base}
	if len(r.Steps) > 0 {
		if r.Steps, err = stillWanted(view, r.Steps, wanted.Steps); err != nil {
			return Saved{}, nil, err
		}
		c, err := s.changes.Prepare(ctx, who, under(file, view), r)
		if err != nil {
			return Saved{}, nil, err
		}
		edit.Change = &c
	}
	saved, submitted, err := s.store.SaveRules(ctx, org, edit)
	return newSaved(saved), submitted, err
}

// under returns the view as it will be once file is saved.
func under(file *rules.File, view *organization.View) *organization.View {
	policy := view.Policy
	policy.Guard, policy.NoNewAccess = file.Guard(view.Graph), nil
	return &organization.View{Graph: view.Graph, People: view.People, Policy: policy, Rules: file}
}

// stillWanted returns the file's own step for each that was shown, so that no caller can say which rule owns a grant.
func stillWanted(view *organization.View, shown, wanted []plan.Step) ([]plan.Step, error) {
	byPair := make(map[store.Pair]plan.Step, len(wanted))
	for _, step := range wanted {
		byPair[pairOf(step)] = step
	}
	steps := make([]plan.Step, len(shown))
	for i, step := range shown {
		if producer, ok := view.Find(step.Producer); ok {
			step.Producer = producer.ID
		}
		if consumer, ok := view.Find(step.Consumer); ok {
			step.Consumer = consumer.ID
		}
		own, ok := byPair[pairOf(step)]
		if !ok || !own.Equal(step) {
			return nil, problem.New(problem.Conflict, "plan_stale",
				"Step %d is not in this file's plan: the file or the organization has changed since it was made. Nothing was saved. Plan again.", i+1)
		}
		steps[i] = own
	}
	return steps, nil
}
