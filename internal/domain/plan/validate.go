package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Validate validates steps, turns names into ids, drops repeats and works out the warnings, following the
// effect of each step on the next. Steps that seem true already stay: the upstream API decides that.
func Validate(g *topology.Graph, steps []Step, policy Policy) (Plan, error) {
	if len(steps) == 0 {
		return Plan{}, problem.New(problem.Invalid, "no_steps", "There is nothing to change: give at least one step.")
	}
	if len(steps) > MaxSteps {
		return Plan{}, TooManySteps(len(steps))
	}
	c := validator{g: g, policy: policy, audiences: newAudiences(g), warnings: newWarnings(g, policy)}
	checked, repeats := make([]Step, 0, len(steps)), repeats{}
	for i, s := range steps {
		r, err := resolve(g, s)
		if err == nil && !repeats.seen(r.Step) {
			checked = append(checked, r.Step)
			err = c.step(r)
		}
		if err != nil && len(steps) > 1 {
			return Plan{}, About(fmt.Sprintf("Step %d", i+1), err)
		} else if err != nil {
			return Plan{}, err
		}
	}
	return Plan{Steps: checked, Warnings: c.warnings.list(), Notes: c.notes()}, nil
}

// Complete is Check for steps that were worked out and not submitted: there may be none, and notes come with them.
func Complete(g *topology.Graph, steps []Step, notes []string, policy Policy) (Plan, error) {
	if len(steps) == 0 {
		return Plan{Notes: notes}, nil
	}
	p, err := Validate(g, steps, policy)
	if err != nil {
		return Plan{}, err
	}
	p.Steps = Assume(g, p.Steps)
	p.Notes = append(notes[:len(notes):len(notes)], p.Notes...)
	return p, nil
}

// About puts the part of a request that a problem concerns before its detail.
func About(part string, err error) error {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return problem.New(p.Kind, p.Code, "%s: %s", part, p.Detail)
	}
	return err
}

type validator struct {
	g         *topology.Graph
	policy    Policy
	audiences audiences
	warnings  *warnings
	endings   endings
	// Both hold producers that switch to explicit sharing. Those in gaps are given a list, so their readers are denied until the grants follow.
	// Those in revived are given none, so the list that upstream kept from earlier applies again.
	gaps, revived []*topology.Workspace
	// ungranted names the pairs that are revoked although they have no grant.
	ungranted []string
	// irreversible says, for each step that a rule would bar from being undone, why.
	irreversible []string
}

func (c *validator) step(r resolved) error {
	if r.Action == SetSharing {
		return c.setSharing(r)
	}
	a := c.audiences.get(r.producer)
	if a.sharing.Broad() {
		return sharingBroad(a, r)
	}
	switch {
	case r.Action == Grant:
		if err := c.guardPair(r.producer, r.consumer); err != nil {
			return err
		}
		c.endings.grant(c.g, r)
	case !a.denies(r.consumer):
		c.warnings.revoke(r)
		c.noteIrreversible(r.producer, r.consumer)
	default:
		c.ungranted = append(c.ungranted, r.consumer.Name+" on "+r.producer.Name)
	}
	a.granted[r.consumer] = r.Action == Grant
	c.warnings.touch(r.producer)
	return nil
}

func (c *validator) setSharing(r resolved) error {
	before := c.audiences.get(r.producer)
	after := before.after(r.Sharing, r.consumers)
	if after.sharing.Broad() && r.consumers != nil {
		return sharingBroad(before, r)
	}
	if r.Sharing != "" || r.consumers != nil {
		c.warnings.touch(r.producer)
	}
	if after == before {
		return nil
	}
	if err := requireShown(c.g, r.Assumes, before, after); err != nil {
		return err
	}
	if err := c.guardAudience(after, r.consumers); err != nil {
		return err
	}
	c.audiences.of[r.producer] = after
	c.warnings.compare(before, after)
	if guard := c.policy.Guard; guard != nil && guard.Guards(r.producer) {
		c.noteIrreversible(r.producer, slices.DeleteFunc(before.members(c.g), after.admits)...)
	}

	switch goesExplicit := before.sharing.Broad() && !after.sharing.Broad(); {
	case goesExplicit && r.consumers == nil:
		c.revived = append(c.revived, r.producer)
	case goesExplicit && len(r.consumers) > 0:
		c.gaps = append(c.gaps, r.producer)
	}
	return nil
}

// GapCare ends the note on the gap of a narrow. That note holds only where Weir does the writing.
const GapCare = "Weir makes those calls back to back, one producer at a time, and puts the old mode back if the grants fail."

func (c *validator) notes() []string {
	notes := append(c.warnings.notes(), c.endings.notes()...)
	if len(c.ungranted) > 0 {
		notes = append(notes, noGrantNote(c.ungranted))
	}
	if len(c.irreversible) > 0 {
		notes = append(notes, "This cannot be undone in full while the rules stay as they are, because "+List(c.irreversible)+".")
	}
	if len(c.gaps) > 0 {
		notes = append(notes, fmt.Sprintf("Readers of %s are denied for a moment. Terraform accepts no grants under global or project sharing, "+
			"so there is a short gap between the switch to explicit sharing and the grants. %s", Names(c.g.Sorted(c.gaps)), GapCare))
	}
	if len(c.revived) > 0 {
		notes = append(notes, fmt.Sprintf("No consumers are given for %s, so its dormant list applies again. That is the consumer list "+
			"which Terraform kept, unused, while sharing was global or project-wide. Name the consumers to say exactly who can read it.", Names(c.g.Sorted(c.revived))))
	}
	return notes
}

// sharingBroad refuses a write to a consumer list that is not in force, and says what would work.
func sharingBroad(a *audience, r resolved) error {
	shared := "the whole organization"
	if a.sharing == topology.SharingProject {
		shared = "its project"
	}
	var advice string
	switch {
	case r.Action == SetSharing:
		advice = "Set sharing to explicit in the same step."
	case r.Action == Grant && a.admits(r.consumer):
		advice = r.consumer.Name + " may read it already. To name its consumers one by one, narrow it to explicit sharing first."
	case r.Action == Grant:
		advice = "To let " + r.consumer.Name + " in, set sharing to explicit with the project's members and that workspace as consumers."
	case a.admits(r.consumer):
		advice = "To shut " + r.consumer.Name + " out, set sharing to explicit with the consumers that should stay; a narrow plan lists the known readers."
	default:
		advice = r.consumer.Name + " is outside that project, so it has no access to revoke."
	}
	return problem.New(problem.Conflict, "sharing_broad",
		"%s is shared with %s, so its consumer list is not in force and cannot be changed. %s", r.producer.Name, shared, advice)
}
