package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// peering is all that joins one producer to one consumer: who may read, beside who does.
type peering struct {
	// Producer is nil for a read that resolves to no known workspace.
	Producer, Consumer   *topology.Workspace
	Via                  topology.Via
	Grant, Read, Trigger *topology.Edge
	// MayEdit says that the person may change the producer's sharing.
	MayEdit bool
	// Forbidden names the rule that bars the pair, if one does.
	Forbidden string
}

func (p *page) newPeering(producer, consumer *topology.Workspace) peering {
	pair := peering{Producer: producer, Consumer: consumer}
	if producer == nil {
		return pair
	}
	g := p.view.Graph
	pair.Via, pair.MayEdit = g.Via(producer, consumer), p.who.CanEdit(p.Org, producer)
	pair.Grant = g.Edge(topology.KindGrant, producer, consumer)
	pair.Read = g.Edge(topology.KindRead, producer, consumer)
	pair.Trigger = g.Edge(topology.KindTrigger, producer, consumer)
	if guard := p.view.Policy.Guard; guard != nil && producer != consumer {
		pair.Forbidden, _ = guard.Forbids(producer, consumer)
	}
	return pair
}

// ends is a pair before it is looked into. A long list of them is cut to a page first.
type ends struct {
	producer, consumer *topology.Workspace
	// unresolved is the read, where producer is nil.
	unresolved *topology.Edge
}

func (e ends) producerName() string {
	if e.producer == nil {
		return e.unresolved.ProducerRef().Name
	}
	return e.producer.Name
}

// endsOf lists once each pair that an edge joins, by name.
func endsOf(edges []*topology.Edge) []ends {
	seen := map[ends]bool{}
	var pairs []ends
	for _, e := range edges {
		pair := ends{producer: e.Producer, consumer: e.Consumer}
		if e.Producer == nil {
			pair.unresolved = e
		}
		if !seen[pair] {
			seen[pair], pairs = true, append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b ends) int {
		return cmp.Or(compareFolded(a.producerName(), b.producerName()), compareFolded(a.consumer.Name, b.consumer.Name))
	})
	return pairs
}

func compareFolded(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

func (p *page) peerings(pairs []ends) []peering {
	list := make([]peering, len(pairs))
	for i, pair := range pairs {
		if list[i] = p.newPeering(pair.producer, pair.consumer); pair.unresolved != nil {
			list[i].Read = pair.unresolved
		}
	}
	return list
}

func (p peering) producerRef() topology.Ref {
	if p.Producer == nil {
		return p.Read.ProducerRef()
	}
	return p.Producer.Ref()
}

// other is the end that a list of producers, or else of consumers, names.
func (p peering) other(producers bool) topology.Ref {
	if producers {
		return p.producerRef()
	}
	return p.Consumer.Ref()
}

// edges lists those that exist.
func (p peering) edges() []*topology.Edge {
	return slices.DeleteFunc([]*topology.Edge{p.Read, p.Grant, p.Trigger}, func(e *topology.Edge) bool { return e == nil })
}

// denied reports whether the consumer is known not to be allowed.
func (p peering) denied() bool { return p.Producer != nil && p.Via == "" && p.Producer.GrantsKnown }

func (p peering) grantable() bool { return p.denied() && p.Forbidden == "" }

func (p peering) unresolved() string {
	if p.Read.Outside {
		return "outside"
	}
	return "no such workspace"
}

// admitAction is the plan page's action that lets one more consumer read producer.
func admitAction(producer *topology.Workspace) string {
	if producer.Sharing.Broad() {
		return "admit"
	}
	return "grant"
}
