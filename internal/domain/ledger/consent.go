package ledger

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Consent is the warnings that were accepted with a change.
type Consent struct {
	// Acknowledged holds codes and ids of warnings.
	Acknowledged []string
	// AcceptedRisks holds, for each code, the workspaces named in the warnings that were acknowledged by id. Steps are checked again
	// in smaller groups when they run, which gives their warnings other ids, so these are compared by workspace.
	AcceptedRisks map[string][]string
}

// Accept returns the consent that the given codes and ids amount to, if they cover every warning.
func Accept(warnings []plan.Warning, given []string) (Consent, error) {
	c := Consent{AcceptedRisks: map[string][]string{}}
	meant := map[string]bool{}
	for _, code := range plan.Codes() {
		meant[code] = true
	}
	for _, w := range warnings {
		meant[w.ID] = true
	}
	c.Acknowledged = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(given))), func(entry string) bool { return !meant[entry] })
	for _, w := range warnings {
		// A read_seen is about one pair, and has the same id whatever the other steps are.
		if _, whole := slices.BinarySearch(c.Acknowledged, w.Code); !whole && w.Code != plan.ReadSeen {
			c.AcceptedRisks[w.Code] = append(c.AcceptedRisks[w.Code], workspaceIDs(w)...)
		}
	}
	return c, plan.Acknowledged(warnings, given)
}

// Unaccepted returns those of a step's warnings that have arisen since the consent was given.
func (c Consent) Unaccepted(warnings []plan.Warning) []plan.Warning {
	return slices.DeleteFunc(slices.Clone(warnings), func(w plan.Warning) bool {
		if slices.Contains(c.Acknowledged, w.Code) || slices.Contains(c.Acknowledged, w.ID) {
			return true
		}
		accepted, shown := c.AcceptedRisks[w.Code]
		return shown && len(topology.Without(workspaceIDs(w), accepted)) == 0
	})
}

func workspaceIDs(w plan.Warning) []string {
	ids := make([]string, len(w.Workspaces))
	for i, ref := range w.Workspaces {
		ids[i] = ref.ID
	}
	return ids
}
