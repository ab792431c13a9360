package topology

import (
	"fmt"

	"github.com/weir/weir/internal/prose"
)

// Basis says what an answer about dependencies rests on.
type Basis struct {
	// Coverage is also incomplete while triggers are being read and some are unknown.
	Coverage
	TriggersUnknown int
	// FollowsGrants says that a grant stood in for the reads of a consumer that was not inspected.
	FollowsGrants bool
	// Notes gives the limits of the answer as sentences.
	Notes []string
}

func (g *Graph) basis(followsGrants bool) Basis {
	b := Basis{Coverage: g.Coverage(), FollowsGrants: followsGrants, Notes: g.CoverageNotes()}
	switch {
	case !g.Org.ReadTriggers:
		b.Notes = append(b.Notes, "Run triggers are not being read, so they are missing here.")
	case len(g.triggersUnknown) > 0:
		b.Complete, b.TriggersUnknown = false, len(g.triggersUnknown)
		b.Notes = append(b.Notes, fmt.Sprintf("The run triggers of %s are unknown.", prose.Count(b.TriggersUnknown, "workspace")))
	}
	if followsGrants {
		b.Notes = append(b.Notes, "Where a workspace's reads are unknown, its grants are followed instead.")
	}
	return b
}

// CoverageNotes says in sentences why Coverage is incomplete. It is empty when it is complete.
func (g *Graph) CoverageNotes() []string { return g.coverageNotes(len(g.uninspected)) }

// CoverageOf is Coverage, with its notes, for an answer that rests on the reads of these consumers alone.
func (g *Graph) CoverageOf(consumers []*Workspace) (Coverage, []string) {
	uninspected := 0
	for _, consumer := range consumers {
		if !g.inspected[g.Index(consumer)] {
			uninspected++
		}
	}
	notes := g.coverageNotes(uninspected)
	return Coverage{Complete: len(notes) == 0, Uninspected: uninspected}, notes
}

func (g *Graph) coverageNotes(uninspected int) []string {
	var notes []string
	if !g.Org.Listed {
		notes = append(notes, "The organization is still being listed, so workspaces may be missing.")
	}
	if !g.Org.FullyVisible {
		notes = append(notes, "Weir's token may not see every workspace.")
	}
	switch {
	case uninspected == 0:
	case g.SeesReads():
		notes = append(notes, fmt.Sprintf("The reads of %s are unknown.", prose.Count(uninspected, "workspace")))
	default:
		notes = append(notes, "State reading is off and no code was scanned, so reads are unknown. "+HowToSeeReads)
	}
	return notes
}
