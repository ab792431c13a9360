package export

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

const terraformHeader = `# Needs Terraform 1.7 and hashicorp/tfe 0.78, or later. The first plan should only import.
#
# Each resource owns its workspace's whole consumer list: a grant made elsewhere is removed
# at the next apply. Dropping an entry destroys its resource, which removes every consumer
# and resets execution mode, auto-apply and assessments: run "terraform state rm" on it first.
`

// terraformResource takes the name of a map and the attributes to ignore.
// The provider resets whatever is neither stated nor ignored.
const terraformResource = `
import {
  for_each = local.%[1]s

  to = tfe_workspace_settings.%[1]s[each.key]
  id = each.value.workspace_id
}

resource "tfe_workspace_settings" "%[1]s" {
  for_each = local.%[1]s

  workspace_id              = each.value.workspace_id
  global_remote_state       = each.value.sharing == "global"
  project_remote_state      = each.value.sharing == "project"
  remote_state_consumer_ids = each.value.sharing == "explicit" ? each.value.consumer_ids : null

  lifecycle {
    ignore_changes = [%[2]s]
  }
}
`

// ResetSettings lists what a tfe_workspace_settings resets unless it states or ignores it.
// An inherited execution mode is left out, as ignoring it turns it into an override.
func ResetSettings(ownExecutionMode bool) []string {
	if ownExecutionMode {
		return []string{"auto_apply", "assessments_enabled", "execution_mode", "agent_pool_id"}
	}
	return []string{"auto_apply", "assessments_enabled"}
}

// variant is one resource. There are two because ignore_changes cannot vary by instance.
type variant struct {
	ownExecutionMode bool
	name, comment    string
}

// Terraform writes the producers' present sharing as tfe_workspace_settings resources that import with nothing to change.
// Consumers are plain ids, so mutual grants form no cycle.
func Terraform(g *topology.Graph, producers []*topology.Workspace, acknowledge []string, notes ...string) ([]byte, error) {
	byID := make(map[string]*sharing, len(producers))
	for _, p := range producers {
		byID[p.ID] = currentSharing(g, p)
	}
	sharings := inOrder(g, byID)
	if err := requireWhole(g, sharings, acknowledge); err != nil {
		return nil, err
	}

	var src source
	src.comment("Remote state sharing in " + g.Org.Name + " on " + g.Org.Host + ", exported by Weir.")
	src.notes(notes)
	if len(sharings) == 0 {
		src.comment("No workspace was selected.")
		return src.Bytes(), nil
	}
	src.WriteString(terraformHeader)
	for _, v := range []variant{
		{false, "sharing", "Workspaces that inherit their execution mode."},
		{true, "sharing_own_execution", "Workspaces that set their own execution mode."},
	} {
		members := slices.DeleteFunc(slices.Clone(sharings), func(s *sharing) bool { return s.producer.OwnExecutionMode != v.ownExecutionMode })
		if len(members) == 0 {
			continue
		}
		var locals source
		locals.comment(v.comment)
		locals.sharingMap(g, v.name, members)
		src.printf("\nlocals {\n")
		src.nest(locals.Bytes())
		src.printf("}\n")
		src.printf(terraformResource, v.name, strings.Join(ResetSettings(v.ownExecutionMode), ", "))
	}
	return src.Bytes(), nil
}
