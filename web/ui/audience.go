package ui

import "github.com/weir/weir/internal/domain/topology"

// Audience compares how many may read a producer with how many were seen to.
type Audience struct {
	Allowed, Seen int
	// AllowedKnown is false until the consumer list has been read, and SeenKnown while no state is read at all.
	AllowedKnown, SeenKnown bool
}

// AudienceOf counts the audience of one producer.
func AudienceOf(g *topology.Graph, w *topology.Workspace) Audience {
	a := Audience{Allowed: max(len(g.Audience(w, w.Sharing))-1, 0), AllowedKnown: w.GrantsKnown}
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

func (a Audience) String() string {
	may, does := Number(a.Allowed)+" may read it", Number(a.Seen)+" seen to"
	if !a.AllowedKnown {
		may, does = "Who may read it is unknown", does+" read it"
	}
	if !a.SeenKnown {
		does = "who does is unknown"
	}
	return may + ", " + does
}

// CountKnown counts the workspaces whose edges of each kind have all been read.
func CountKnown(g *topology.Graph) map[topology.Kind]int {
	var grants, triggers int
	for _, w := range g.Workspaces() {
		if w.GrantsKnown {
			grants++
		}
		if w.TriggersKnown {
			triggers++
		}
	}
	return map[topology.Kind]int{
		topology.KindGrant: grants, topology.KindTrigger: triggers, topology.KindRead: len(g.Workspaces()) - len(g.Uninspected()),
	}
}
