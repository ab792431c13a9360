package tfplan

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
)

const (
	typeWorkspace = "tfe_workspace"
	typeSettings  = "tfe_workspace_settings"
)

func (r *resource) does(action string) bool { return slices.Contains(r.actions, action) }

// changes lists them in the order that gives the sharing after the apply. Deleted settings come last, as Terraform may
// create a renamed block first. Only those that it destroys in order to replace them come before the new settings.
func (p *parser) changes() []WorkspaceChange {
	created := 0
	for _, r := range p.resources {
		if r.kind == typeWorkspace && r.does("create") {
			created++
		}
	}
	// An id that is not known yet belongs to a new workspace, unless something else in the plan may supply it.
	if p.lateLookups {
		created = 0
	}
	workspaces, replaced, set, removed := []WorkspaceChange{}, []WorkspaceChange{}, []WorkspaceChange{}, []WorkspaceChange{}
	for _, r := range p.resources {
		if r.kind == typeWorkspace {
			workspaces = append(workspaces, r.workspaceChanges(created)...)
			continue
		}
		r.omitted = p.omitted[scan.WithoutKeys(r.address)]
		destroyed := SettingsDestroyed(r.address, cmp.Or(r.before.workspaceID.text, r.before.id.text))
		if slices.Equal(r.actions, []string{"delete", "create"}) {
			replaced = append(replaced, destroyed)
		} else if r.does("delete") {
			removed = append(removed, destroyed)
		}
		c := WorkspaceChange{Address: r.address, Action: Update, Workspace: r.after.workspaceID.text, LeavesLocal: r.leavesLocal()}
		if (r.does("create") || r.does("update") && r.editsSharing()) && (c.Workspace != "" || created == 0) {
			r.share(&c, created)
		}
		if c.SetsConsumers || c.LeavesLocal {
			set = append(set, c)
		}
	}
	return append(workspaces, slices.Concat(replaced, set, removed)...)
}

func (r *resource) workspaceChanges(created int) (changes []WorkspaceChange) {
	c := WorkspaceChange{Address: r.address, Action: Update, Workspace: r.before.id.text, LeavesLocal: r.leavesLocal()}
	if r.does("delete") {
		changes = append(changes, WorkspaceChange{Address: r.address, Action: Destroy, Workspace: c.Workspace})
	}
	if r.does("create") {
		changes = append(changes, WorkspaceChange{Address: r.address, Action: Create, Workspace: r.after.name.text})
	}
	if !r.does("update") {
		return changes
	}
	if r.editsSharing() {
		r.share(&c, created)
	}
	if r.after.name.text != r.before.name.text {
		c.Name = r.after.name.text
	}
	if r.unknown.projectID.on() {
		c.ProjectID, c.Unknown = UnknownProject, true
	} else if r.after.projectID.text != r.before.projectID.text {
		c.ProjectID = r.after.projectID.text
	}
	if c.SetsConsumers || c.Name != "" || c.ProjectID != "" || c.LeavesLocal {
		changes = append(changes, c)
	}
	return changes
}

func (r *resource) leavesLocal() bool {
	return r.before.executionMode.text == "local" && r.after.executionMode.text != "local" && r.after.executionMode.text != ""
}

func (r *resource) editsSharing() bool {
	return r.before.global.on() != r.after.global.on() || r.before.project.on() != r.after.project.on() ||
		!slices.Equal(r.before.consumers, r.after.consumers) || r.unknown.global.on() || r.unknown.project.on() || r.unknown.list.on() || r.unknown.marked > 0
}

func (r *resource) share(c *WorkspaceChange, created int) {
	c.Global, c.Project, c.SetsConsumers, c.Consumers = r.after.global.flag, r.after.project.flag, true, r.after.consumers
	// A flag that new settings leave out is unknown too, and stays as it is. In an update, one that is left out goes off, and a computed one may.
	if r.does("update") && r.unknown.global.on() {
		c.Global, c.Unknown = new(false), !r.omitted.global
	}
	if r.does("update") && r.unknown.project.on() {
		c.Project, c.Unknown = new(false), c.Unknown || r.before.project.on() && !r.omitted.project
	}
	// A list that is left out shows as unknown, and means no consumers.
	if r.unknown.list.on() && !r.omitted.list || r.unknown.marked > created {
		c.Unknown = true
	} else {
		c.NewConsumers = r.unknown.marked
	}
}
