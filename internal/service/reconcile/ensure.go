package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/store"
)

// Standing is how a grant that a rule asks for stands.
type Standing string

// The standings.
const (
	Granted  Standing = "granted"
	Applying Standing = "applying"
	Proposed Standing = "proposed"
	// AwaitingCode is approved, and waits for an edit of the code that owns the producer's sharing.
	AwaitingCode Standing = "awaiting_code"
	Rejected     Standing = "rejected"
)

// Words completes "The grant …".
func (s Standing) Words() string {
	return map[Standing]string{
		Granted: "is in place", Applying: "is still being applied", Proposed: "waits for approval", AwaitingCode: "waits for a change of code", Rejected: "was rejected",
	}[s]
}

// Owed is a grant that a rule asks for, or has made.
type Owed struct {
	Producer topology.Ref
	Rule     string
	Standing Standing
	// ChangeID is the proposal, or the change that made the grant.
	ChangeID string
}

// Ensured is what the rules give one consumer.
type Ensured struct {
	Workspace topology.Ref
	Grants    []Owed
	// Notes are the rules' own, as their plan has them.
	Notes []string
}

// Ready reports whether there is nothing left to wait for. A grant that a person rejected will not come.
func (e *Ensured) Ready() bool { return !e.any(Applying) && !e.any(Proposed) && !e.any(AwaitingCode) }

// any reports whether at least one grant has this standing.
func (e *Ensured) any(standing Standing) bool {
	return slices.ContainsFunc(e.Grants, func(o Owed) bool { return o.Standing == standing })
}

// Ensure is Provide for a viewer, who lends it no rights: the rules act on their own, as they would a little later.
func (s *Service) Ensure(ctx context.Context, who rights.Principal, org, nameOrID string, patience time.Duration) (Ensured, error) {
	if err := who.RequireView(org); err != nil {
		return Ensured{}, err
	}
	return s.Provide(ctx, org, nameOrID, patience)
}

// Provide fetches or discovers a workspace, asks for the grants that the rules owe it, and waits for those that need no approval.
// Unlike a pass it does not wait for a sync to end: it only grants, and only to a workspace that it has just fetched.
func (s *Service) Provide(ctx context.Context, org, nameOrID string, patience time.Duration) (Ensured, error) {
	id, err := refetch.NewMirror(s.store).Discover(ctx, org, nameOrID)
	if err != nil {
		return Ensured{}, err
	} else if id == "" {
		return Ensured{}, problem.New(problem.NotFound, "workspace_not_found",
			"There is no workspace %.100q in %s. Create it first, and check that Weir's token can read it.", nameOrID, org)
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	signal := s.store.Subscribe(waiting, org, store.TopicChange)
	for {
		e, err := s.provide(ctx, org, id)
		if !errors.Is(err, errFirstSync) && (err != nil || !e.any(Applying)) {
			return e, err
		}
		select {
		case <-waiting.Done():
			return e, errors.Join(ctx.Err(), err)
		case <-signal:
			// Many callers may wait on one organization, and each look plans all of its rules.
			jobs.Pause(waiting, settlePoll)
		case <-time.After(time.Second):
		}
	}
}

var errFirstSync = problem.New(problem.Conflict, "sync_incomplete", "The first sync is still running, and the rules act only once it has finished. Try again then.")

func (s *Service) provide(ctx context.Context, org, id string) (Ensured, error) {
	view, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return Ensured{}, err
	}
	steps, notes, err := s.owed(ctx, view, id)
	if err != nil {
		return Ensured{}, err
	}
	past, err := s.store.RulesLedger(ctx, view.Org.Name, steps)
	if err != nil {
		return Ensured{}, err
	}
	open, err := s.store.OpenGrants(ctx, view.Org.Name, id)
	if err != nil {
		return Ensured{}, err
	}
	// The graph is read again. In the earlier one, a change that ended just now would look like a grant that failed.
	if view, err = s.catalog.Latest(ctx, org); err != nil {
		return Ensured{}, err
	}
	consumer, err := view.Workspace(id)
	if err != nil {
		return Ensured{}, err
	}
	e := Ensured{Workspace: consumer.Ref(), Notes: notes}
	for _, edge := range view.In(consumer) {
		if edge.Kind == topology.KindGrant && edge.Grant.Rule != "" {
			e.Grants = append(e.Grants, Owed{edge.Producer.Ref(), edge.Grant.Rule, Granted, edge.Grant.ChangeID})
		}
	}
	var unasked []*batch
	for _, step := range steps {
		producer, exists := view.Find(step.Producer)
		if !exists || view.Via(producer, consumer) != "" {
			continue
		}
		// What is asked for now counts as applying, until the next look shows what became of it.
		o, last := Owed{producer.Ref(), step.Rule, Applying, open[producer.ID].ChangeID}, past.Precedents[pairOf(step)]
		switch h, ask := headingOf(step, view.Rules.Automatic(step.Rule), last); {
		case open[producer.ID].Status == ledger.ChangeProposed:
			o.Standing = Proposed
		case open[producer.ID].Status == ledger.ChangeAwaitingCode:
			o.Standing = AwaitingCode
		case last.Pending || o.ChangeID != "":
		case ask:
			unasked = append(unasked, &batch{h, []plan.Step{step}})
		default:
			o.Standing = Rejected
		}
		e.Grants = append(e.Grants, o)
	}
	return e, s.ask(ctx, view, id, unasked)
}

// owed plans the rules, and keeps the grants to one consumer.
func (s *Service) owed(ctx context.Context, view *organization.View, id string) (steps []plan.Step, notes []string, err error) {
	if view.RulesError != nil {
		return nil, nil, view.Policy.NoNewAccess
	} else if view.Rules == nil {
		return nil, []string{"No rules are saved for " + view.Org.Name + "."}, nil
	}
	if status, err := s.store.Organization(ctx, view.Org.Name); err != nil {
		return nil, nil, err
	} else if status.Sync.CompletedAt == nil {
		return nil, nil, errFirstSync
	}
	wanted, err := view.Rules.Plan(view.Graph, view.Policy)
	return slices.DeleteFunc(wanted.Steps, func(step plan.Step) bool { return step.Action != plan.Grant || step.Consumer != id }), wanted.Notes, err
}

func (s *Service) ask(ctx context.Context, view *organization.View, consumerID string, batches []*batch) error {
	if len(batches) == 0 {
		return nil
	}
	admin, err := s.author(ctx, view.Org.Name)
	if err != nil {
		return err
	}
	changes := make([]ledger.Change, len(batches))
	for i, b := range batches {
		if changes[i], err = s.prepare(ctx, view, admin, *b); err != nil {
			return err
		}
	}
	return s.store.SubmitOwed(ctx, view.Org.Name, consumerID, changes)
}
