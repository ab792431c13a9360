package topology

import "github.com/weir/weir/internal/prose"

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
