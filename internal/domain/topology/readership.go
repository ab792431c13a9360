package topology

import (
	"slices"

	"github.com/weir/weir/internal/prose"
)

// Readership compares how many workspaces can read a producer with how many are known to.
type Readership struct {
	// Allowed counts the workspaces that sharing lets read it.
	Allowed int
	// Seen counts its known readers, without the Denied: those whose read sharing is known not to allow.
	Seen, Denied int
	// AllowedKnown is false until the consumer list has been fetched, and SeenKnown while no state is inspected at all.
	AllowedKnown, SeenKnown bool
}

// Readership counts who can read producer, and who does.
func (g *Graph) Readership(producer *Workspace) Readership {
	x := g.Exposure([]*Workspace{producer})
	return Readership{
		Allowed: x.Allowed, Seen: x.Reads - x.Denied, Denied: x.Denied,
		AllowedKnown: producer.GrantsKnown, SeenKnown: x.Reads > 0 || x.Uninspected < len(g.workspaces),
	}
}

// ReadersUnknown reports whether no reader of producer is known, and yet Weir cannot say that it has none.
func (g *Graph) ReadersUnknown(producer *Workspace) bool {
	readers := g.Readership(producer)
	return !readers.SeenKnown || readers.Seen == 0 && g.mayHideReader(producer)
}

// mayHideReader reports whether a workspace whose reads are unknown may read producer.
func (g *Graph) mayHideReader(producer *Workspace) bool {
	unknown := func(w *Workspace) bool { return w != producer && !g.inspected[g.Index(w)] && !w.Blank() }
	if producer.Sharing.Broad() || !producer.GrantsKnown {
		return slices.ContainsFunc(g.uninspected, func(w *Workspace) bool {
			return (!producer.Sharing.Broad() || producer.sharesBroadlyWith(w)) && unknown(w)
		})
	}
	return slices.ContainsFunc(g.Out(producer), func(e *Edge) bool { return e.Kind == KindGrant && unknown(e.Consumer) })
}

// String is "116 can read it · 11 known readers", and says so where either number is unknown.
func (r Readership) String() string {
	can, does := prose.Number(r.Allowed)+" can read it", prose.Count(r.Seen, "known reader")
	if !r.AllowedKnown {
		can = "Who can read it is unknown"
	}
	if !r.SeenKnown {
		does = "its readers are unknown"
	}
	if r.Denied > 0 {
		does += " · " + prose.Number(r.Denied) + " denied"
	}
	return can + " · " + does
}
