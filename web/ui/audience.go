package web

import "github.com/weir/weir/internal/domain/topology"

// audience compares how many may read a producer with how many were seen to.
type audience struct {
	Allowed, Seen int
	// AllowedKnown is false until the consumer list has been read, and SeenKnown while no state is read at all.
	AllowedKnown, SeenKnown bool
}

func audienceOf(g *topology.Graph, w *topology.Workspace) audience {
	a := audience{Allowed: max(len(g.Audience(w, w.Sharing))-1, 0), AllowedKnown: w.GrantsKnown}
	for _, e := range g.Out(w) {
		switch e.Kind {
		case topology.KindGrant:
			a.Allowed++
		case topology.KindRead:
			a.Seen++
		}
	}
	a.SeenKnown = a.Seen > 0 || len(g.Uninspected()) < len(g.Workspaces())
	return a
}

func (a audience) String() string {
	may, does := number(a.Allowed)+" may read it", number(a.Seen)+" seen to"
	if !a.AllowedKnown {
		may, does = "Who may read it is unknown", does+" read it"
	}
	if !a.SeenKnown {
		does = "who does is unknown"
	}
	return may + ", " + does
}
