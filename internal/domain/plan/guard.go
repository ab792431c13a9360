package plan

import (
	"fmt"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// forbidsNew names the rule that bars giving consumer an access which it is not known to have today.
// Keeping what exists is never refused, or a forbid would stand in the way of narrowing.
func forbidsNew(g *topology.Graph, guard Guard, producer, consumer *topology.Workspace) (string, bool) {
	if guard == nil {
		return "", false
	}
	rule, forbidden := guard.Forbids(producer, consumer)
	return rule, forbidden && g.Via(producer, consumer) == ""
}

func (c *validator) guardPair(producer, consumer *topology.Workspace) error {
	return c.guardNew(producer, consumer, "Ask an admin to change the rule if that access is meant.")
}

func (c *validator) guardNew(producer, consumer *topology.Workspace, advice string) error {
	if c.policy.NoNewAccess != nil && c.g.Via(producer, consumer) == "" {
		return c.policy.NoNewAccess
	}
	if rule, forbidden := forbidsNew(c.g, c.policy.Guard, producer, consumer); forbidden {
		return forbiddenByRule(rule, producer, consumer, advice)
	}
	return nil
}

// guardAudience refuses a set_sharing that lets, or may let, a forbidden consumer in.
func (c *validator) guardAudience(after *audience, listed []*topology.Workspace) error {
	producer := after.producer
	guarded := c.policy.NoNewAccess != nil || c.policy.Guard != nil && c.policy.Guard.Guards(producer)
	if !guarded || producer.Sharing == topology.SharingGlobal {
		return nil
	}
	admitted, advice := listed, "Leave it out of consumers, or ask an admin to change the rule."
	switch {
	case after.sharing.Broad():
		admitted = c.g.Audience(producer, after.sharing)
		advice = "Under " + string(after.sharing) + " sharing it could. Grant the consumers that need access one by one instead."
	case !after.whole:
		admitted = c.g.Workspaces()
		advice = "It may be on the dormant list (the consumer list saved before sharing became broad), which would apply again. Name the consumers to say exactly who can read it."
	}
	for _, consumer := range admitted {
		if err := c.guardNew(producer, consumer, advice); err != nil {
			return err
		}
	}
	return nil
}

func forbiddenByRule(rule string, producer, consumer *topology.Workspace, advice string) error {
	if !producer.BindingsKnown || !consumer.BindingsKnown {
		advice += " Tags that Weir could not read count as matching a forbid."
	}
	return problem.New(problem.Invalid, "forbidden_by_rule",
		"The rule %q forbids %s to read %s. %s", rule, consumer.Name, producer.Name, advice)
}

// noteIrreversible notes a step that could not be undone, because a rule forbids giving the access back.
func (c *validator) noteIrreversible(producer *topology.Workspace, losers ...*topology.Workspace) {
	if why := firstForbidden(c.policy.Guard, producer, losers); why != "" {
		c.irreversible = append(c.irreversible, why)
	}
}

// firstForbidden says which rule bars one of the consumers, if any does.
func firstForbidden(guard Guard, producer *topology.Workspace, consumers []*topology.Workspace) string {
	if guard == nil || !guard.Guards(producer) {
		return ""
	}
	for _, consumer := range consumers {
		if rule, forbidden := guard.Forbids(producer, consumer); forbidden && consumer != producer {
			return fmt.Sprintf("the rule %q forbids %s to read %s", rule, consumer.Name, producer.Name)
		}
	}
	return ""
}
