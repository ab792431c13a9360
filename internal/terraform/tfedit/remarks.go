package tfedit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// remarks gathers what a person should know before applying the patched code.
type remarks struct {
	adopted, gap, varied, noOutput, kept, madeFirst []*topology.Workspace
	// guessed holds producers by the argument that their module may lack.
	guessed            map[string][]*topology.Workspace
	dropped            []plan.Warning
	broad              []string
	imported, lookedUp bool
}

// compared notes where the code and today's access differ, apart from the plan.
func (r *remarks) compared(w *want, c change, unlisted []string) {
	if c.broad != "" {
		r.broad = append(r.broad, fmt.Sprintf("The code for %s has %s = true, so it needs no list. Its sharing is explicit today, and access begins with the next apply of that code.",
			w.Producer.Name, flagOf(c.broad)))
	}
	if len(unlisted) == 0 {
		return
	}
	format := "The code for %s does not list %s, which may read it today. The apply will take that access away. To keep it, grant it with --patch too."
	if c.opaque {
		format = "Weir cannot work out all of the list in the code for %s, and does not see %s in it, which may read it today. The apply takes access from whoever is not listed."
	}
	r.dropped = append(r.dropped, plan.NewWarning(plan.GrantsNotInCode, fmt.Sprintf(format, w.Producer.Name, strings.Join(unlisted, ", ")), []*topology.Workspace{w.Producer}, unlisted...))
}

func (r *remarks) patched(w *want, c change) {
	if c.adopts {
		r.adopted = append(r.adopted, w.Producer)
	}
	if w.Producer.Sharing.Broad() && len(w.Consumers) > 0 {
		r.gap = append(r.gap, w.Producer)
	}
}

// edited notes the arguments that a call gains, where its module is not known to have them.
func (r *remarks) edited(w *want, c change) {
	for _, name := range c.attributes() {
		if d := w.at; d.kind == kindCall && !d.installed && !d.accepts[name] {
			if r.guessed == nil {
				r.guessed = map[string][]*topology.Workspace{}
			}
			r.guessed[name] = append(r.guessed[name], w.Producer)
		}
	}
}

func (r *remarks) notes() []string {
	notes := r.broad
	note := func(about []*topology.Workspace, format string, args ...any) {
		if len(about) > 0 {
			notes = append(notes, fmt.Sprintf(format, append([]any{plan.Names(about)}, args...)...))
		}
	}
	note(r.gap, "The apply turns off broad sharing of %s before it adds the consumers. A run that reads the state in that short gap is denied, and has to be run again.")
	note(slices.Compact(r.kept), "The tfe_workspace_settings for %s now ignores changes to the settings that are on today and that it leaves out. The provider would otherwise reset them.")
	slices.SortFunc(r.madeFirst, byName)
	note(slices.Compact(r.madeFirst), "Apply the code that makes %s first: until then, a look-up by name finds nothing and this code fails to plan.")
	note(r.varied, "The code for %s has variables, which Weir took from their defaults and from the folder's .tfvars files. "+
		"If other workspaces run that code with other values, the edit applies to them too.")
	for _, name := range slices.Sorted(maps.Keys(r.guessed)) {
		note(r.guessed[name], "Check that the module behind %s has the variable %s: no call of it sets that yet.", name)
	}
	slices.SortFunc(r.noOutput, byName)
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

func byName(a, b *topology.Workspace) int { return strings.Compare(a.Name, b.Name) }
