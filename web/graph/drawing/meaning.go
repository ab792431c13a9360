package drawing

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Meaning is what the edges from one workspace to another add up to. It gives their line its look.
type Meaning string

// The meanings. Only the drawing of a plan has the first three.
const (
	Cut     Meaning = "cut"
	Removed Meaning = "removed"
	Added   Meaning = "added"
	Denied  Meaning = "denied"
	// Missing is a read of a name that no workspace has, or has any more.
	Missing Meaning = "missing"
	Unread  Meaning = "unread"
	// Unchecked is a read of a producer whose sharing Weir does not know.
	Unchecked Meaning = "unchecked"
	Read      Meaning = "read"
	// Granted says nothing of reads, which are unknown or switched off.
	Granted Meaning = "grant"
	// Trigger has a line of its own only where nothing else joins the pair.
	Trigger Meaning = "trigger"
)

type wording struct {
	meaning           Meaning
	legend, one, many string
}

// wordings has the worst meaning first.
var wordings = [...]wording{
	{Cut, "reads, and loses access", "read that loses access", "reads that lose access"},
	{Removed, "grant removed", "grant removed", "grants removed"},
	{Added, "grant added", "grant added", "grants added"},
	{Denied, "reads, denied", "denied read", "denied reads"},
	{Missing, "reads a name that no workspace has", "read of a missing name", "reads of missing names"},
	{Unread, "granted, no read seen", "grant with no read seen", "grants with no read seen"},
	{Unchecked, "reads, access unknown", "read with access unknown", "reads with access unknown"},
	{Read, "reads, allowed", "read", "reads"},
	{Granted, "granted, reads unknown or hidden", "grant", "grants"},
	{Trigger, "only triggers a run", "trigger", "triggers"},
}

// rank is lower the worse m is.
func (m Meaning) rank() int {
	return slices.IndexFunc(wordings[:], func(w wording) bool { return w.meaning == m })
}

// Legend words m for a legend.
func (m Meaning) Legend() string { return wordings[m.rank()].legend }

// urgent reports whether m must be seen first: it breaks a run, or a plan changes it.
func (m Meaning) urgent() bool { return m.rank() <= Missing.rank() }

// meaningOf is empty for an edge that adds nothing to another edge of its pair, so each pair counts once.
func (b *builder) meaningOf(e *topology.Edge) Meaning {
	kinds := b.options.Kinds
	switch e.Kind {
	case topology.KindRead:
		if b.effect != nil && e.Producer != nil {
			return b.effect.meaningOfRead(e)
		}
		return meaningOfRead(e)
	case topology.KindGrant:
		switch {
		case e.Matched && kinds.Has(topology.KindRead):
			return ""
		case kinds.Has(topology.KindRead):
			return meaningOfUnmatchedGrant(b.graph, e)
		}
		return Granted
	case topology.KindTrigger:
		for _, kind := range []topology.Kind{topology.KindRead, topology.KindGrant} {
			if kinds.Has(kind) && b.graph.Edge(kind, e.Producer, e.Consumer) != nil {
				return ""
			}
		}
	}
	return Meaning(e.Kind)
}

// meaningOfUnmatchedGrant never calls a grant unread while a read may mean its producer.
func meaningOfUnmatchedGrant(g *topology.Graph, e *topology.Edge) Meaning {
	switch possible := g.PossibleRead(e.Producer, e.Consumer); {
	case possible != nil && g.ProducerMeant(possible) == e.Producer:
		return ""
	case possible == nil && e.Consumer.ReadsComplete():
		return Unread
	}
	return Granted
}

func meaningOfRead(e *topology.Edge) Meaning {
	switch {
	case e.Producer == nil && !e.Outside:
		return Missing
	case e.Producer != nil && e.Allowed():
		return Read
	case e.Producer != nil && e.Producer.GrantsKnown && !e.BypassesSharing():
		return Denied
	}
	return Unchecked
}

// tally counts pairs by meaning.
type tally [len(wordings)]int

func (t *tally) add(m Meaning) {
	if m != "" {
		t[m.rank()]++
	}
}

func (t *tally) of(m Meaning) int { return t[m.rank()] }

func (t *tally) total() (n int) {
	for _, count := range t {
		n += count
	}
	return n
}

// chief is the meaning that a line for all these pairs looks like: the worst if that is urgent, else the most common.
// It is empty if nothing was counted.
func (t *tally) chief() Meaning {
	var chief Meaning
	most := 0
	for i, w := range wordings {
		if t[i] > 0 && w.meaning.urgent() {
			return w.meaning
		}
		if t[i] > most {
			chief, most = w.meaning, t[i]
		}
	}
	return chief
}

// mix lists the meanings that were counted, the worst first.
func (t *tally) mix() []Share {
	var shares []Share
	for i, w := range wordings {
		if t[i] > 0 {
			shares = append(shares, Share{Meaning: w.meaning, Count: t[i]})
		}
	}
	return shares
}

// words spells one count, such as "2 denied reads".
func (t *tally) words(m Meaning) string {
	if t.of(m) == 1 {
		return "1 " + wordings[m.rank()].one
	}
	return prose.Number(t.of(m)) + " " + wordings[m.rank()].many
}

func (t *tally) summary() string {
	var parts []string
	for i, w := range wordings {
		if t[i] > 0 {
			parts = append(parts, t.words(w.meaning))
		}
	}
	return strings.Join(parts, ", ")
}
