package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// Peering is all that joins one producer to one consumer: who may read, beside who does.
type Peering struct {
	// Producer is nil for a read that resolves to no known workspace.
	Producer, Consumer   *topology.Workspace
	Via                  topology.Via
	Grant, Read, Trigger *topology.Edge
	// Possible is a read that finds no workspace, but may mean the producer.
	Possible *topology.Edge
	// Graph is the one that the edges are of.
	Graph *topology.Graph
	// MayEdit says that the person may change the producer's sharing.
	MayEdit bool
	// Forbidden names the rule that bars the pair, if one does.
	Forbidden string
}

// NewPeering looks up what joins a pair. The producer may be nil.
func (p *Page) NewPeering(producer, consumer *topology.Workspace) Peering {
	pair := Peering{Producer: producer, Consumer: consumer, Graph: p.View.Graph}
	if producer == nil {
		return pair
	}
	g := p.View.Graph
	pair.Via, pair.MayEdit = g.Via(producer, consumer), p.Who.CanEdit(p.Org, producer)
	pair.Grant = g.Edge(topology.KindGrant, producer, consumer)
	pair.Read = g.Edge(topology.KindRead, producer, consumer)
	pair.Possible = g.PossibleRead(producer, consumer)
	pair.Trigger = g.Edge(topology.KindTrigger, producer, consumer)
	if guard := p.View.Policy.Guard; guard != nil && producer != consumer {
		pair.Forbidden, _ = guard.Forbids(producer, consumer)
	}
	return pair
}

// Ends is a pair before it is looked into. A long list of them is cut to a page first.
type Ends struct {
	Producer, Consumer *topology.Workspace
	// unresolved is the read, where producer is nil.
	unresolved *topology.Edge
}

func (e Ends) producerName() string {
	if e.Producer == nil {
		return e.unresolved.ProducerRef().Name
	}
	return e.Producer.Name
}

// EndsOf lists once each pair that an edge joins, by name.
func EndsOf(edges []*topology.Edge) []Ends {
	seen := map[Ends]bool{}
	var pairs []Ends
	for _, e := range edges {
		pair := Ends{Producer: e.Producer, Consumer: e.Consumer}
		if e.Producer == nil {
			pair.unresolved = e
		}
		if !seen[pair] {
			seen[pair], pairs = true, append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b Ends) int {
		return cmp.Or(CompareFolded(a.producerName(), b.producerName()), CompareFolded(a.Consumer.Name, b.Consumer.Name))
	})
	return pairs
}

// CompareFolded orders names whatever their letter case.
func CompareFolded(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

// Peerings looks into each of the pairs.
func (p *Page) Peerings(pairs []Ends) []Peering {
	list := make([]Peering, len(pairs))
	for i, pair := range pairs {
		list[i] = p.NewPeering(pair.Producer, pair.Consumer)
		if pair.unresolved != nil {
			list[i].Read = pair.unresolved
		}
	}
	return list
}

// ProducerRef names the producer, even one that is no known workspace.
func (p Peering) ProducerRef() topology.Ref {
	if p.Producer == nil {
		return p.Read.ProducerRef()
	}
	return p.Producer.Ref()
}

// Other is the end that a list of producers, or else of consumers, names.
func (p Peering) Other(producers bool) topology.Ref {
	if producers {
		return p.ProducerRef()
	}
	return p.Consumer.Ref()
}

// Edges lists those that exist.
func (p Peering) Edges() []*topology.Edge {
	return slices.DeleteFunc([]*topology.Edge{p.Read, p.Grant, p.Trigger}, func(e *topology.Edge) bool { return e == nil })
}

// Denied reports whether the consumer is known not to be allowed.
func (p Peering) Denied() bool { return p.Producer != nil && p.Via == "" && p.Producer.GrantsKnown }

// Grantable reports whether the consumer lacks access and no rule forbids giving it.
func (p Peering) Grantable() bool { return p.Denied() && p.Forbidden == "" }

func (p Peering) unresolved() string {
	if p.Read.Outside {
		return "outside this organization"
	}
	return "no such workspace"
}

// AdmitAction is the plan page's action that lets one more consumer read producer.
func AdmitAction(producer *topology.Workspace) string {
	if producer.Sharing.Broad() {
		return "admit"
	}
	return "grant"
}
