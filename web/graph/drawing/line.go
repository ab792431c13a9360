package drawing

import (
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// maxWithNeighbours is the most boxes that leave room for those around them.
const maxWithNeighbours = 12

// connect turns edges into lines, and adds the nodes around the view that they need.
func (b *builder) connect(edges []*topology.Edge) {
	// A plan must show every grant that it changes, wherever that leads.
	neighbours := b.effect != nil || b.options.Neighbours && len(b.Nodes) <= maxWithNeighbours
	b.Edges = make([]*topology.Edge, 0, len(edges))
	var entering, leaving, unresolved []*topology.Edge
	for _, e := range edges {
		producer := b.graph.ProducerMeant(e)
		switch from, to := b.nodeOf[producer], b.nodeOf[e.Consumer]; {
		case producer == nil:
			unresolved = append(unresolved, e)
		case from != nil && to != nil:
			b.join(from, to, e)
		case !neighbours:
			b.leaveOut(from, to, e)
		case from == nil:
			entering = append(entering, e)
		default:
			leaving = append(leaving, e)
		}
	}
	producers := b.unresolvedNodes(unresolved)
	for _, e := range unresolved {
		b.join(producers[e], b.nodeOf[e.Consumer], e)
	}
	before := b.neighbourNodes(entering, "producer", b.graph.ProducerMeant)
	for _, e := range entering {
		b.join(before[b.graph.ProducerMeant(e)], b.nodeOf[e.Consumer], e)
	}
	after := b.neighbourNodes(leaving, "consumer", func(e *topology.Edge) *topology.Workspace { return e.Consumer })
	for _, e := range leaving {
		b.join(b.nodeOf[b.graph.ProducerMeant(e)], after[e.Consumer], e)
	}

	for _, line := range b.Lines {
		line.sumUp()
	}
	if n := len(edges) - len(b.Edges); n > 0 {
		b.note("Not drawn: %s beyond this view.", prose.Count(n, "edge"))
	}
}

func (b *builder) join(from, to *Node, e *topology.Edge) {
	meaning := b.meaningOf(e)
	b.Edges = append(b.Edges, e)
	to.consumes.add(meaning)
	if from == to {
		return
	}
	line := from.lines[to]
	if line == nil {
		if from.lines == nil {
			from.lines = map[*Node]*Line{}
		}
		line = &Line{From: from.ID, To: to.ID, from: from, to: to}
		from.lines[to], b.Lines = line, append(b.Lines, line)
	}
	line.pairs.add(meaning)
	line.Edges = append(line.Edges, e)
	if e.Kind == topology.KindTrigger {
		line.triggers++
	}
	// A plan is about access, and only compared outputs make a read stale for certain.
	if b.effect == nil && b.graph.Org.ReadOutputs {
		if stale, _ := b.graph.StaleRead(e); stale.Certain {
			line.Stale++
		}
	}
}

// leaveOut notes an edge that is not drawn on the one of its ends that is.
func (b *builder) leaveOut(from, to *Node, e *topology.Edge) {
	meaning := b.meaningOf(e)
	if from != nil {
		from.beyond.add(meaning)
		return
	}
	to.beyond.add(meaning)
	to.consumes.add(meaning)
}

func (l *Line) sumUp() {
	l.Meaning, l.Count, l.Trigger = l.pairs.chief(), l.pairs.total(), l.triggers > 0
	if l.from.Shape != Group && l.to.Shape != Group {
		// In a plan, one pair can have both a read and a grant that changes.
		l.Count = 1
	} else if mix := l.pairs.mix(); len(mix) > 1 && !l.Meaning.urgent() {
		l.Mix = mix
	}
	all := l.pairs
	all[Trigger.rank()] = l.triggers
	l.Summary = all.summary()
	if l.Stale > 0 {
		l.Summary += ", " + prose.Number(l.Stale) + " stale"
	}
}

// Meanings lists those of the lines, the worst last, as a legend has them.
func (d *Drawing) Meanings() []Meaning {
	var found []Meaning
	for _, m := range []Meaning{Read, Unchecked, Granted, Unread, Missing, Denied, Added, Removed, Cut, Trigger} {
		if slices.ContainsFunc(d.Lines, func(line *Line) bool { return line.Meaning == m || line.Mix != nil && line.pairs.of(m) > 0 }) {
			found = append(found, m)
		}
	}
	return found
}
