package finding

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// maxBreaches is how many breaches a preview spells out.
const maxBreaches = 20

// BreachNotes says what already breaks a guard's rules, the reads first, for the preview of rules that are not saved yet.
func BreachNotes(g *topology.Graph, guard plan.Guard) []string {
	s := &survey{g: g, guard: guard, found: map[Severity][]*Finding{}}
	s.forbidden()
	found := slices.Concat(s.found[High], s.found[Medium])
	if len(found) == 0 {
		return nil
	}
	notes := []string{"The forbid rules are already broken in " + prose.Count(len(found), "place") +
		". A forbid stops new access and takes none away, so these will be listed as findings."}
	for _, f := range found[:min(len(found), maxBreaches)] {
		notes = append(notes, f.Message)
	}
	if more := len(found) - maxBreaches; more > 0 {
		notes = append(notes, "There are "+prose.Number(more)+" more.")
	}
	return notes
}
