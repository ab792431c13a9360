package verdict

import (
	"strings"

	"github.com/weir/weir/internal/terraform/tfplan"
)

func (j *judge) takePlan() {
	if j.Plan == nil {
		return
	}
	if owner, ok := j.before.Find(j.Plan.Workspace); ok {
		j.planOwner = j.edit(owner).ID
	} else if len(j.Plan.RemovedOutputs)+len(j.Plan.NullOutputs) > 0 {
		j.notes = append(j.notes, "The plan takes outputs away, which was not judged, as Weir does not know whose plan it is. Name the workspace with --workspace.")
	}
	for _, c := range j.Plan.Changes {
		was, known := j.before.Find(c.Workspace)
		p := Problem{Code: Unresolved, Severity: Warning, New: true}
		switch {
		case c.Action == tfplan.Create:
			j.coming[strings.ToLower(c.Workspace)] = c.Address
		case c.Workspace == "":
			j.add(p, "Check again once the workspace's id is known.", "%s sets the sharing of a workspace that is known only after the apply", c.Address)
		case !known:
			j.add(p, "If it is in another organization, check the plan with that --org too. If not, let Weir's token read it.",
				"%s changes %s, which Weir cannot see in %s, so its readers were not checked", c.Address, c.Workspace, j.before.Org.Name)
		default:
			j.apply(c, was)
		}
	}
}
