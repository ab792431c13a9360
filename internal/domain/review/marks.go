package review

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// Mark names an item by names or ids. Without a consumer it means the producer's broad sharing.
type Mark struct {
	Producer string `json:"producer" doc:"A name or an id."`
	Consumer string `json:"consumer,omitempty" doc:"Left out, the mark is on the producer's global or project sharing."`
}

// String is the form that ParseMark reads. No name or id holds a slash.
func (m Mark) String() string { return m.Producer + "/" + m.Consumer }

// ParseMark reads "producer/consumer".
func ParseMark(text string) Mark {
	producer, consumer, _ := strings.Cut(text, "/")
	return Mark{producer, consumer}
}

// Resolve finds the items that marks name, each once.
func Resolve(g *topology.Graph, marks []Mark) ([]Item, error) {
	if len(marks) > plan.MaxSteps {
		return nil, plan.TooManySteps(len(marks))
	}
	var items []Item
	seen := map[Mark]bool{}
	for _, m := range marks {
		item, err := resolve(g, m)
		if err != nil {
			return nil, err
		}
		if !seen[item.Mark()] {
			seen[item.Mark()], items = true, append(items, item)
		}
	}
	return items, nil
}

func resolve(g *topology.Graph, m Mark) (Item, error) {
	producer, err := g.Workspace(m.Producer)
	switch {
	case err != nil:
		return Item{}, err
	case m.Consumer == "" && producer.Sharing.Broad():
		return Item{Producer: producer}, nil
	case m.Consumer == "":
		return Item{}, problem.New(problem.Conflict, "not_in_review", "%s has explicit sharing now, so its grants are reviewed one by one. List the review again.", producer.Name)
	}
	consumer, err := g.Workspace(m.Consumer)
	if err != nil {
		return Item{}, err
	}
	grant := g.Edge(topology.KindGrant, producer, consumer)
	if grant == nil {
		return Item{}, problem.New(problem.Conflict, "not_in_review", "%s has no grant on %s now. List the review again.", consumer.Name, producer.Name)
	}
	return Item{Producer: producer, Consumer: consumer, Grant: grant.Grant}, nil
}

// RequireOneMark refuses an item that is marked both ways.
func RequireOneMark(keep, revoke []Item) error {
	kept := make(map[Mark]bool, len(keep))
	for _, item := range keep {
		kept[item.Mark()] = true
	}
	if i := slices.IndexFunc(revoke, func(item Item) bool { return kept[item.Mark()] }); i >= 0 {
		return problem.New(problem.Invalid, "invalid_request", "Some access to %s is marked both to keep and to revoke. Choose one.", revoke[i].Producer.Name)
	}
	return nil
}

// Keep is the event that records a decision to keep the item.
func (i Item) Keep(actor, reason string) topology.Event {
	e := topology.Event{Action: topology.AccessKept, Source: topology.SourceWeir, Actor: actor, Reason: reason, Producer: new(i.Producer.Ref())}
	if i.Consumer != nil {
		e.Consumer = new(i.Consumer.Ref())
	} else {
		e.After = string(i.Producer.Sharing)
	}
	return e
}

// Plan takes the items away. Broad sharing is narrowed to the known readers, so that no run breaks unannounced.
func Plan(g *topology.Graph, revoke []Item, policy plan.Policy) (plan.Plan, error) {
	var steps []plan.Step
	var broad []*topology.Workspace
	for _, item := range revoke {
		if item.Grant == nil {
			broad = append(broad, item.Producer)
		} else {
			steps = append(steps, plan.Step{Action: plan.Revoke, Producer: item.Producer.ID, Consumer: item.Consumer.ID})
		}
	}
	var narrow plan.Plan
	if len(broad) > 0 {
		var err error
		if narrow, err = plan.Build(g, plan.Intent{Intent: plan.IntentNarrow, Producers: selector.NameTerm(broad...)}, policy); err != nil {
			return plan.Plan{}, err
		}
	}
	whole, err := plan.Complete(g, append(steps, narrow.Steps...), nil, policy)
	whole.Notes = slices.Concat(narrow.Notes, topology.Without(whole.Notes, narrow.Notes))
	return whole, err
}
