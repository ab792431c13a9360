package tfedit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// remarks gathers what a person should know before applying the patched code.
type remarks struct {
	adopted, gap, varied, unseen, noOutput []*topology.Workspace
	// resets and guessed hold producers by the settings that are left out, and by the argument that their module may lack.
	resets, guessed    map[string][]*topology.Workspace
	unlisted           []string
	imported, lookedUp bool
}

func (r *remarks) patched(w *want, c change, unlisted []string) {
	if c.adopts {
		r.adopted = append(r.adopted, w.Producer)
	}
	if w.Producer.Sharing.Broad() && len(w.Consumers) > 0 {
		r.gap = append(r.gap, w.Producer)
	}
	if len(unlisted) > 0 {
		r.unlisted = append(r.unlisted, fmt.Sprintf("The code for %s does not list %s, which may read it today. The apply will take that access away.",
			w.Producer.Name, plan.List(unlisted)))
	}
}

// edited notes the side effects of changing a block that was there already.
func (r *remarks) edited(w *want, c change) {
	if r.resets == nil {
		r.resets, r.guessed = map[string][]*topology.Workspace{}, map[string][]*topology.Workspace{}
	}
	d := w.at
	if d.kind == kindCall && !d.installed {
		r.unseen = append(r.unseen, w.Producer)
		for _, name := range c.attributes() {
			if !d.accepts[name] {
				r.guessed[name] = append(r.guessed[name], w.Producer)
			}
		}
	}
	if settings := d.settings; settings != nil {
		reset := slices.DeleteFunc(export.ResetSettings(w.Producer.OwnExecutionMode), func(name string) bool {
			return settings.states(name) || settings.ignores(name) || name == "agent_pool_id" && w.Producer.ExecutionMode != "agent"
		})
		if len(reset) > 0 {
			r.resets[plan.List(reset)] = append(r.resets[plan.List(reset)], w.Producer)
		}
	}
}

func (r *remarks) notes() []string {
	notes := r.unlisted
	note := func(about []*topology.Workspace, format string, args ...any) {
		if len(about) > 0 {
			notes = append(notes, fmt.Sprintf(format, append([]any{plan.Names(about)}, args...)...))
		}
	}
	note(r.gap, "The apply turns off broad sharing of %s before it adds the consumers. A run that reads the state in that short gap is denied, and has to be run again.")
	for _, settings := range slices.Sorted(maps.Keys(r.resets)) {
		note(r.resets[settings], "The tfe_workspace_settings for %s leaves out %s, which the provider resets when it changes sharing. "+
			"To keep a setting, state it there or add it to ignore_changes.", settings)
	}
	note(r.varied, "The code for %s has variables, which Weir took from their defaults and from the folder's .tfvars files. "+
		"If other workspaces run that code with other values, the edit applies to them too.")
	note(r.unseen, "The source of the module behind %s is not in this directory. If it uses tfe_workspace_settings, the provider resets "+
		"auto_apply, assessments_enabled and execution_mode unless it states or ignores them.")
	for _, name := range slices.Sorted(maps.Keys(r.guessed)) {
		note(r.guessed[name], "Check that the module behind %s has the variable %s: no call of it sets that yet.", name)
	}
	slices.SortFunc(r.noOutput, func(a, b *topology.Workspace) int { return strings.Compare(a.Name, b.Name) })
	note(slices.Compact(r.noOutput), "Weir does not know which module output holds the id of %s, and looks that up by name. For a reference, name the output with --id-output.")
	if r.lookedUp {
		notes = append(notes, "Some consumers are looked up by name, so the token that applies this code must be able to see them.")
	}
	if r.imported {
		notes = append(notes, "The new tfe_workspace_settings blocks need Terraform 1.7 and hashicorp/tfe 0.78, or later. "+
			"Each owns its whole consumer list, so a grant made elsewhere is removed at the next apply.")
	}
	return notes
}
