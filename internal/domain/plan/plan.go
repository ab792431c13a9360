// Package plan turns intents and submitted steps into checked steps with their warnings. It writes nothing.
package plan

import (
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// MaxSteps is the most steps that a plan or a change holds.
const MaxSteps = 10_000

// Action is the kind of a step.
type Action string

// The three writes.
const (
	Grant      Action = "grant"
	Revoke     Action = "revoke"
	SetSharing Action = "set_sharing"
)

// Step is one write. Workspaces are names or ids before Check, and ids after it.
type Step struct {
	Action   Action `json:"action"`
	Producer string `json:"producer"`
	// Consumer is set on a grant or a revoke.
	Consumer string `json:"consumer,omitempty"`
	// Sharing is the mode that set_sharing sets. Empty leaves it alone.
	Sharing topology.Sharing `json:"sharing,omitempty"`
	// Consumers is the whole list that set_sharing sets. Nil leaves it alone; empty means none.
	Consumers []string `json:"consumers,omitzero"`
	// Rule names the rule that asks for the step.
	Rule string `json:"rule,omitempty"`
	// Assumes is set on a set_sharing that comes from a plan. One written by hand has none, and sets the list whatever it holds.
	Assumes *Assumption `json:"assumes,omitempty"`
	// ExpiresAt sets when a grant ends, and NeverExpires removes its end date. With neither, the date is left alone.
	ExpiresAt    *time.Time `json:"expires_at,omitempty"`
	NeverExpires bool       `json:"never_expires,omitempty"`
}

// Equal reports whether two checked steps make the same write.
func (s Step) Equal(other Step) bool {
	return s.Action == other.Action && s.Producer == other.Producer && s.Consumer == other.Consumer &&
		s.Sharing == other.Sharing && (s.Consumers == nil) == (other.Consumers == nil) &&
		slices.Equal(s.Consumers, other.Consumers) && SameEnd(s.ExpiresAt, other.ExpiresAt) && s.NeverExpires == other.NeverExpires
}

// Plan is steps with their warnings, not yet submitted.
type Plan struct {
	Steps    []Step
	Warnings []Warning
	// Notes say what was left out and what else to know. They need no acknowledgement.
	Notes []string
}

// Guard says which pairs must not be given access.
type Guard interface {
	// Forbids names the rule that bars consumer from reading producer.
	Forbids(producer, consumer *topology.Workspace) (rule string, forbidden bool)
	// Breaks is Forbids for a pair that is known to match. Forbids also bars one whose tags are unknown.
	Breaks(producer, consumer *topology.Workspace) (rule string, broken bool)
	// Guards reports quickly whether any rule could apply to producer.
	Guards(producer *topology.Workspace) bool
}

// Policy is what an organization's settings and rules add to its graph.
type Policy struct {
	// Managed holds the ids of the producers whose sharing is declared to belong to other code.
	Managed map[string]bool
	// Guard may be nil.
	Guard Guard
	// NoNewAccess, if set, is the refusal of every step that would let a consumer in.
	NoNewAccess error
}

// TooManySteps is the refusal of a plan or change of n steps.
func TooManySteps(n int) error {
	return problem.New(problem.Invalid, "too_many_steps",
		"This would take %d steps, and a change holds at most %d. Pick fewer workspaces and do it in parts.", n, MaxSteps)
}

// Admit returns the steps that let consumer read producer and take access from nobody. It is empty if consumer already may.
func Admit(g *topology.Graph, producer, consumer *topology.Workspace) []Step {
	if g.Via(producer, consumer) != "" {
		return nil
	}
	if !producer.Sharing.Broad() {
		return []Step{{Action: Grant, Producer: producer.ID, Consumer: consumer.ID}}
	}
	consumers := []*topology.Workspace{consumer}
	for _, peer := range g.Consumers(producer) {
		consumers = append(consumers, peer.Workspace)
	}
	return []Step{{
		Action: SetSharing, Producer: producer.ID, Sharing: topology.SharingExplicit, Consumers: ids(g.Sorted(consumers)),
		// Naming the members stops the step if another workspace joins the project first.
		Assumes: &Assumption{Sharing: producer.Sharing, Consumers: ids(g.Audience(producer, producer.Sharing))},
	}}
}

// ids never returns nil, which in a step would mean "leave the list alone".
func ids(workspaces []*topology.Workspace) []string {
	list := make([]string, len(workspaces))
	for i, w := range workspaces {
		list[i] = w.ID
	}
	return list
}
