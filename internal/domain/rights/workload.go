package rights

import (
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// KindWorkload is a run that showed its identity token; ID is that of its workspace.
const KindWorkload = "workload"

// PhaseApply is the phase of a run in which it may change access. Anyone who can open a pull request can start a plan.
const PhaseApply = "apply"

// Workload returns the principal of a run of w.
func Workload(org string, w topology.Ref, runID, phase string) Principal {
	return Principal{
		Identity: Identity{Kind: KindWorkload, ID: w.ID, Name: "workspace " + w.Name + " (" + runID + ")"},
		Roles:    []Role{{Name: Viewer, Org: org}},
		Phase:    phase,
	}
}

// IsWorkspace reports whether this is a run of the workspace with that id.
func (i Identity) IsWorkspace(id string) bool { return i.Kind == KindWorkload && i.ID == id }

// RequireApplyPhase refuses a run that is only planning. It lets every other caller pass.
func (p Principal) RequireApplyPhase() error {
	if p.Kind != KindWorkload || strings.EqualFold(p.Phase, PhaseApply) {
		return nil
	}
	return problem.New(problem.Forbidden, "wrong_phase",
		"This identity token is for the %s phase of a run. A workspace can ask for access, or give it up, only in the apply phase.", p.Phase)
}
