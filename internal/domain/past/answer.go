package past

import (
	"fmt"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// Note goes with every answer about the past.
const Note = "A change made outside Weir counts from the time when Weir saw it, which is later than when it was made."

// Access answers "could consumer read producer?" from the graph of a moment. Whether it did is not recorded.
func Access(g *topology.Graph, at time.Time, producer, consumer *topology.Workspace) topology.Answer {
	now := g.Access(producer, consumer)
	a := topology.Answer{Allowed: now.Allowed, Via: now.Via, Explanation: now.Explanation}
	when, p, c := Format(at), producer.Name, consumer.Name
	switch {
	case a.Via == topology.ViaSelf:
	case a.Via == topology.ViaGrant:
		a.Explanation = fmt.Sprintf("On %s, %s could read %s: it was on the consumer list.", when, c, p)
	case a.Via == topology.ViaGlobal:
		a.Explanation = fmt.Sprintf("On %s, %s could read %s, which was shared with the whole organization.", when, c, p)
	case a.Via == topology.ViaProject:
		a.Explanation = fmt.Sprintf("On %s, %s could read %s, which was shared with their project, %s.", when, c, p, producer.Project.Name)
	case producer.Sharing == topology.SharingProject:
		a.Explanation = fmt.Sprintf("On %s, %s could not read %s, which was shared only with the project %s.", when, c, p, producer.Project.Name)
	case producer.GrantsKnown:
		a.Explanation = fmt.Sprintf("On %s, %s could not read %s: it was not on the consumer list.", when, c, p)
	default:
		a.Explanation = fmt.Sprintf("Whether %s could read %s on %s is unknown, as Weir had not fetched the consumer list.", c, p, when)
	}
	return a
}

// Exposure is the size of an organization's access at the end of one day.
type Exposure struct {
	Day time.Time
	// Allowed counts the pairs that may read, and Seen those of them with a read. Seen is nil while no reads are known.
	Allowed int
	Seen    *int
}

// ExposureOf measures a graph on the day of now.
func ExposureOf(g *topology.Graph, now time.Time) Exposure {
	x := g.Exposure(g.Workspaces())
	e := Exposure{Day: now.UTC().Truncate(24 * time.Hour), Allowed: x.Allowed}
	if x.Reads > 0 || x.Uninspected < x.Workspaces {
		e.Seen = &x.Seen
	}
	return e
}
