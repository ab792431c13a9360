package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Access is a producer's mode, and the ids on its consumer list where that is in force.
type Access struct {
	Sharing   topology.Sharing `json:"sharing"`
	Consumers []string         `json:"consumers"`
}

// Outcome is what a step did upstream.
type Outcome struct {
	Step
	Changed bool
	// Redated says that a grant step changed only the end date.
	Redated bool
	// Had holds, by consumer, the terms that the step found.
	Had map[string]Terms
	// Before and After are set for set_sharing.
	Before, After *Access
	// ChangeID and FinishedAt tell a grant that the step made from a newer one of the same pair.
	ChangeID   string
	FinishedAt *time.Time
}

// UndoOptions says how to undo.
type UndoOptions struct {
	// Rest leaves out the parts that cannot be undone, and names them in notes. Without it they refuse the whole undo.
	Rest bool
	// Guard, which may be nil, tells Rest which parts a rule forbids.
	Guard Guard
	// Now tells which end dates have passed.
	Now time.Time
}

// Undo returns the inverse of the steps that changed something, last first, for Validate to judge like any others.
// A grant comes back whole, with its end date and its rule. Workspaces that have gone since are passed over.
func Undo(g *topology.Graph, outcomes []Outcome, options UndoOptions) (steps []Step, notes []string, err error) {
	u := undoer{UndoOptions: options, g: g, audiences: newAudiences(g)}
	for _, o := range slices.Backward(outcomes) {
		if !o.Changed {
			continue
		}
		producer, ok := u.find(o.Producer)
		if !ok {
			continue
		}
		if err := u.undo(u.audiences.get(producer), o); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case len(u.blocked) > 0 && len(u.steps) == 0:
		return nil, nil, superseded(u.blocked[0])
	case len(u.blocked) > 0 && !u.Rest:
		return nil, nil, problem.New(problem.Conflict, "superseded",
			"This change cannot be undone as a whole, as %s. You can still undo the rest of it.", u.blocked[0])
	case len(u.steps) > 0:
		return u.steps, u.notes(), nil
	case u.gone:
		return nil, nil, superseded("a workspace that it changed is deleted or no longer visible")
	}
	return nil, nil, problem.New(problem.Conflict, "nothing_to_undo", "This change altered nothing, so there is nothing to undo.")
}

func superseded(cause string) error {
	return problem.New(problem.Conflict, "superseded",
		"This change cannot be undone, as %s. Look at the history, and make a new change for what you want now.", cause)
}

type undoer struct {
	UndoOptions
	g         *topology.Graph
	audiences audiences
	steps     []Step
	gone      bool
	// blocked has a reason for each part of the change that cannot be undone.
	blocked []string
}

func (u *undoer) block(format string, args ...any) {
	u.blocked = append(u.blocked, fmt.Sprintf(format, args...))
}

func (u *undoer) notes() (notes []string) {
	const shown = 10
	causes := slices.Compact(u.blocked)
	for _, cause := range causes[:min(len(causes), shown)] {
		notes = append(notes, "This leaves out one part of the change, as "+cause+".")
	}
	if more := len(causes) - shown; more > 0 {
		notes = append(notes, "It leaves out "+prose.Count(more, "more part")+" for such reasons.")
	}
	return notes
}

func (u *undoer) find(id string) (*topology.Workspace, bool) {
	w, ok := u.g.Find(id)
	u.gone = u.gone || !ok
	return w, ok
}

// known returns the workspaces that still exist, and never nil.
func (u *undoer) known(list []string) []*topology.Workspace {
	workspaces := make([]*topology.Workspace, 0, len(list))
	for _, id := range list {
		if w, ok := u.find(id); ok {
			workspaces = append(workspaces, w)
		}
	}
	return u.g.Sorted(workspaces)
}

func (u *undoer) undo(a *audience, o Outcome) error {
	switch {
	case o.Redated:
		u.endDate(a, o)
	case o.Action != SetSharing:
		u.pairs(a, o, o.Action, u.known([]string{o.Consumer}))
	case o.Before == nil || o.After == nil:
		return fmt.Errorf("undo set_sharing on %s: its prior or resulting access was not recorded", o.Producer)
	case o.Before.Sharing != o.After.Sharing:
		u.mode(a, o)
	default:
		// Grants go first, so that nobody who is meant to read waits on the revokes.
		u.pairs(a, o, Revoke, u.known(topology.Without(o.Before.Consumers, o.After.Consumers)))
		u.pairs(a, o, Grant, u.known(topology.Without(o.After.Consumers, o.Before.Consumers)))
	}
	return nil
}

// pairs takes back a grant or a revoke for each consumer.
func (u *undoer) pairs(a *audience, o Outcome, done Action, consumers []*topology.Workspace) {
	for _, c := range consumers {
		switch {
		case a.sharing.Broad():
			u.block("%s has since been given %s sharing", a.producer.Name, a.sharing)
		case done == Grant && a.denies(c):
			u.block("%s has since been taken off the consumer list of %s", c.Name, a.producer.Name)
		case done == Grant && o.olderThan(u.g.Edge(topology.KindGrant, a.producer, c)):
			u.block("the grant of %s on %s has since been removed and made anew", c.Name, a.producer.Name)
		case done == Revoke && a.admits(c):
			u.block("%s has since been put back on the consumer list of %s", c.Name, a.producer.Name)
		case done == Grant:
			a.granted[c] = false
			u.steps = append(u.steps, Step{Action: Revoke, Producer: a.producer.ID, Consumer: c.ID})
		case !u.ended(a.producer, c, o.Had[c.ID]) && !u.forbidden(a.producer, c):
			a.granted[c] = true
			u.steps = append(u.steps, restore(a.producer, c, o.Had[c.ID]))
		}
	}
}

// restore is the grant that brings back what consumer had.
func restore(producer, consumer *topology.Workspace, had Terms) Step {
	return Step{Action: Grant, Producer: producer.ID, Consumer: consumer.ID, ExpiresAt: had.ExpiresAt, Rule: had.Rule}
}

// ended blocks a grant whose end date has passed. Bringing it back without one would make it last for ever.
func (u *undoer) ended(producer, consumer *topology.Workspace, had Terms) bool {
	if had.ExpiresAt == nil || had.ExpiresAt.After(u.Now) {
		return false
	}
	u.block("the access of %s to %s was to end on %s, which has passed", consumer.Name, producer.Name, past.Format(*had.ExpiresAt))
	return true
}

// forbidden blocks giving back access that a rule bars. Without Rest, Validate refuses that in its own words.
func (u *undoer) forbidden(producer *topology.Workspace, consumers ...*topology.Workspace) bool {
	if !u.Rest || u.Guard == nil || !u.Guard.Guards(producer) {
		return false
	}
	newcomers := slices.DeleteFunc(slices.Clone(consumers), func(c *topology.Workspace) bool { return u.g.Via(producer, c) != "" })
	why := firstForbidden(u.Guard, producer, newcomers)
	if why != "" {
		u.block("%s", why)
	}
	return why != ""
}

// endDate puts back the date that a grant had.
func (u *undoer) endDate(a *audience, o Outcome) {
	consumer, ok := u.find(o.Consumer)
	if !ok {
		return
	}
	had := o.Had[consumer.ID]
	switch grant := u.g.Edge(topology.KindGrant, a.producer, consumer); {
	case a.sharing.Broad() || !a.admits(consumer):
		u.block("%s has since been taken off the consumer list of %s", consumer.Name, a.producer.Name)
	case grant != nil && (o.olderThan(grant) || !SameEnd(grant.Grant.ExpiresAt, o.ExpiresAt)):
		u.block("the end date of %s on %s has since been changed", consumer.Name, a.producer.Name)
	case !u.ended(a.producer, consumer, had):
		u.steps = append(u.steps, Step{Action: Grant, Producer: a.producer.ID, Consumer: consumer.ID, ExpiresAt: had.ExpiresAt, NeverExpires: had.ExpiresAt == nil})
	}
}

func (o Outcome) olderThan(grant *topology.Edge) bool {
	return grant != nil && o.FinishedAt != nil && grant.Grant.ChangeID != o.ChangeID && grant.FirstSeen.After(*o.FinishedAt)
}

// mode restores the old mode. Going back to a broad one leaves the list alone, so nobody is denied on the way.
func (u *undoer) mode(a *audience, o Outcome) {
	if a.sharing != o.After.Sharing {
		u.block("%s has since been given %s sharing", a.producer.Name, a.sharing)
		return
	}
	if !a.sharing.Broad() && !a.couldBe(u.known(o.After.Consumers)) {
		u.block("the consumer list of %s has since been changed", a.producer.Name)
		return
	}
	step := Step{Action: SetSharing, Producer: a.producer.ID, Sharing: o.Before.Sharing}
	var consumers []*topology.Workspace
	if !step.Sharing.Broad() {
		consumers = slices.DeleteFunc(u.known(o.Before.Consumers), func(c *topology.Workspace) bool {
			return u.ended(a.producer, c, o.Had[c.ID]) || u.forbidden(a.producer, c)
		})
		step.Consumers = ids(consumers)
	} else if u.Guard != nil && u.Guard.Guards(a.producer) && u.forbidden(a.producer, u.g.Audience(a.producer, step.Sharing)...) {
		return
	}
	u.audiences.of[a.producer] = a.after(step.Sharing, consumers)
	u.steps = append(u.steps, step)
	// A consumer list holds only ids, so the terms take steps of their own.
	for _, c := range consumers {
		if had := o.Had[c.ID]; had != (Terms{}) {
			u.steps = append(u.steps, restore(a.producer, c, had))
		}
	}
}

// couldBe reports whether this may be the producer's consumer list, as far as Weir knows that list.
func (a *audience) couldBe(list []*topology.Workspace) bool {
	other := a.after(a.sharing, list)
	for c, granted := range a.granted {
		if granted && !other.admits(c) {
			return false
		}
	}
	return !slices.ContainsFunc(list, a.denies)
}
