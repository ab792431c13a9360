package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/store"
)

// pass brings proposals and changes in line with the rules. Unless it reports quiet, another must follow.
func (w *worker) pass(ctx context.Context, org string) (quiet bool, err error) {
	view, settled, err := w.latest(ctx, org)
	if !settled || err != nil {
		return false, err
	}
	work, err := w.workOut(ctx, view)
	if refusal, ok := errors.AsType[*problem.Error](err); ok {
		// The same graph would meet the same refusal.
		w.log.WarnContext(ctx, "the rules cannot be followed", "org", org, "cause", refusal.Detail)
		return true, nil
	} else if err != nil {
		return false, err
	}
	if len(work.Withdraw)+len(work.Submit) == 0 {
		return true, nil
	}
	if err := w.lease.CommitRulesPass(ctx, work); err != nil {
		return false, err
	}
	// While a change runs, another pass must follow: if it fails, nothing else would make one due.
	return !slices.ContainsFunc(work.Submit, func(c ledger.Change) bool { return c.Status.Running() }), nil
}

func (w *worker) workOut(ctx context.Context, view *organization.View) (store.RulesPass, error) {
	if view.RulesError != nil {
		// Planning with no rules would ask to revoke every grant that they made.
		return store.RulesPass{}, view.RulesError
	}
	org := view.Org.Name
	wanted, err := view.Rules.Plan(view.Graph, view.Policy)
	if err != nil {
		return store.RulesPass{}, err
	}
	past, err := w.store.RulesLedger(ctx, org, wanted.Steps)
	if err != nil {
		return store.RulesPass{}, err
	}
	a := newAgenda(view.Rules, wanted.Steps, past)
	work := store.RulesPass{Org: org, Revision: view.Org.Revision, Withdraw: a.withdraw}
	if len(a.batches) == 0 {
		return work, nil
	}
	admin, err := w.author(ctx, org)
	if err != nil {
		return store.RulesPass{}, err
	}
	for _, b := range a.batches {
		c, err := w.prepare(ctx, view, admin, *b)
		if err != nil {
			return store.RulesPass{}, err
		}
		work.Submit = append(work.Submit, c)
	}
	return work, nil
}

// prepare makes a change of an automatic batch where it can, and a proposal of any other.
func (s *Service) prepare(ctx context.Context, view *organization.View, admin rights.Principal, b batch) (ledger.Change, error) {
	if b.automatic {
		if c, err := s.approve(ctx, view, admin, &b); err != nil || b.history == "" {
			return c, err
		}
	}
	rule := rights.Principal{
		Identity: rights.Identity{Kind: store.KindRule, ID: b.rule, Name: b.title()},
		Roles:    []rights.Role{{Name: rights.Viewer, Org: view.Org.Name}},
	}
	return s.changes.Prepare(ctx, rule, view, change.Request{Steps: b.steps, Reason: b.reason(), Propose: true})
}

// approve makes a change of a batch on the rights of the admin who saved the rules. If it cannot, the batch's history says why.
func (s *Service) approve(ctx context.Context, view *organization.View, admin rights.Principal, b *batch) (ledger.Change, error) {
	who := admin
	who.Name = b.title() + ", saved by " + admin.Name
	prepare := s.changes.Prepare
	if producer, ok := view.Find(b.producer); ok && view.Managed(producer) {
		prepare = s.changes.PrepareAsCode
	}
	c, err := prepare(ctx, who, view, change.Request{Steps: b.steps, Reason: b.reason()})
	switch code := problem.Code(err); {
	case code == "":
		return c, err
	case code == "warnings":
		b.history = "there are warnings to acknowledge"
	case s.changes.ReadOnly():
		b.history = "Weir is read-only"
	case admin.GroupsExpired:
		b.history = admin.Name + ", who saved the rules, has not signed in for too long"
	default:
		b.history = admin.Name + ", who saved the rules, may no longer change this producer"
	}
	return ledger.Change{}, nil
}

func (h heading) title() string { return fmt.Sprintf("rule %q", h.rule) }

func (h heading) reason() string {
	switch {
	case h.action == plan.Revoke:
		return fmt.Sprintf("No rule asks for this grant any more. The rule %q either made it, or is exclusive and so allows no other grants.", h.rule)
	case h.history != "":
		return fmt.Sprintf("The rule %q asks for this access. It needs approval because %s.", h.rule, h.history)
	}
	return fmt.Sprintf("The rule %q asks for this access.", h.rule)
}
