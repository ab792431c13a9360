// Package tfplan takes from a Terraform plan what it does to sharing and to outputs, and nothing else.
package tfplan

import (
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
)

// The limits of a plan.
const (
	// MaxSize is in bytes of JSON.
	MaxSize = 1 << 30
	// MaxChanges bounds its changes, and apart from them its outputs. MaxConsumers bounds all of its lists together.
	MaxChanges   = 20_000
	MaxConsumers = 500_000
)

// Digest is what Weir needs of a plan. It holds names and ids, and no other value.
type Digest struct {
	Workspace      string            `json:"workspace" required:"false" doc:"The workspace whose plan it is. Without it, its outputs are not judged."`
	Changes        []WorkspaceChange `json:"changes" required:"false" doc:"In the order in which they take effect."`
	RemovedOutputs []string          `json:"removed_outputs" required:"false"`
	NullOutputs    []string          `json:"null_outputs,omitempty" doc:"The outputs that turn null, and so leave the state."`
	Destroys       bool              `json:"destroys,omitempty" doc:"Whether it removes outputs that the code still has, as a destroy run does."`
}

// Action is what a change does to its workspace.
type Action string

// The actions. A workspace that is replaced is destroyed, as its state and its id go.
const (
	Create  Action = "create"
	Update  Action = "update"
	Destroy Action = "destroy"
)

// UnknownProject stands for a project whose id is known only after the apply.
const UnknownProject = "unknown"

// WorkspaceChange is what one resource does to one workspace. An empty field leaves that setting alone.
type WorkspaceChange struct {
	Address   string `json:"address"`
	Action    Action `json:"action" enum:"create,update,destroy"`
	Workspace string `json:"workspace" required:"false" doc:"An id, or the name of a workspace that is created. Empty if it is known only after the apply."`
	Name      string `json:"name" required:"false" doc:"Its new name."`
	ProjectID string `json:"project_id" required:"false" doc:"Its new project."`
	// LeavesLocal matters because the caller's token decides what a local run may read, and sharing decides that for any other.
	LeavesLocal bool `json:"leaves_local,omitempty" doc:"Whether its execution mode changes from local to another."`

	Global        *bool    `json:"global_remote_state" required:"false"`
	Project       *bool    `json:"project_remote_state" required:"false"`
	SetsConsumers bool     `json:"sets_consumers" required:"false" doc:"Whether consumers replaces its list."`
	Consumers     []string `json:"consumers" required:"false" doc:"The ids that are known."`
	NewConsumers  int      `json:"new_consumers" required:"false" minimum:"0" doc:"How many more are workspaces that this plan creates."`
	Unknown       bool     `json:"unknown" required:"false" doc:"Whether values that are known only after the apply may let existing workspaces in."`

	DestroysSettings bool `json:"destroys_settings,omitempty" doc:"Whether this is what destroying a tfe_workspace_settings does."`
}

// SettingsDestroyed is what destroying a tfe_workspace_settings does: the provider turns both flags off, and removes every consumer.
func SettingsDestroyed(address, workspace string) WorkspaceChange {
	return WorkspaceChange{Address: address, Action: Update, Workspace: workspace, Global: new(false), Project: new(false), SetsConsumers: true, DestroysSettings: true}
}

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid_plan", format, args...)
}

func tooMuch() error {
	return invalid("The plan changes more than 20,000 workspaces or outputs, or lists more than 500,000 consumers.")
}

// Validate returns a problem that names the first field that is wrong. It never quotes the field.
func (p *Digest) Validate() error {
	notName := func(s string) bool { return s != "" && !scan.IsName(s) }
	notText := func(s string) bool { return !scan.IsText(s) }
	if notName(p.Workspace) || slices.ContainsFunc(p.RemovedOutputs, notText) || slices.ContainsFunc(p.NullOutputs, notText) {
		return invalid("The plan's workspace, removed_outputs and null_outputs must be names.")
	}
	consumers := 0
	for i, c := range p.Changes {
		consumers += len(c.Consumers)
		if notText(c.Address) || slices.ContainsFunc([]string{c.Workspace, c.Name, c.ProjectID}, notName) || slices.ContainsFunc(c.Consumers, notName) {
			return invalid("The plan's changes[%d] must have an address of one line, and names and ids of letters, digits, dashes and underscores.", i)
		}
	}
	if max(len(p.Changes), len(p.RemovedOutputs), len(p.NullOutputs)) > MaxChanges || consumers > MaxConsumers {
		return tooMuch()
	}
	return nil
}
