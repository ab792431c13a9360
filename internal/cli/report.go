package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

// report is what a command that writes found and did, and with --json what it prints.
type report struct {
	// approved says that the steps are those of a change which awaits code.
	approved bool
	// approveAsCode is set if a patch of these steps is also the approval of their proposal.
	approveAsCode func() error
	// declared names the workspaces in the steps that only the code to be patched has so far.
	declared []string

	Org string `json:"org"`
	// Changes says whether there are steps, or rules that differ from the saved ones.
	Changes bool `json:"changes"`
	client.Plan
	// RuleDifferences and Version, which is that of the rules in force, are only for a rules file.
	RuleDifferences []string       `json:"rule_differences,omitzero"`
	Version         *int           `json:"version,omitempty"`
	Change          *client.Change `json:"change,omitempty"`
	Patch           *patchReport   `json:"patch,omitempty"`
}

// report wraps what a call for a plan returned.
func (s *session) report(p *client.Plan, err error) (*report, error) {
	if err != nil {
		return nil, err
	}
	return &report{Org: s.org, Changes: len(p.Steps) > 0, Plan: *p}, nil
}

func (r *report) ofRules() bool { return r.Version != nil }

func (r *report) name(id string) string { return cmp.Or(r.Names[id], id) }

// warningIDs acknowledges what was shown and no more, so that a warning which arises later still stops the change.
func (r *report) warningIDs() []string {
	var ids []string
	for _, w := range r.Warnings {
		ids = append(ids, w.ID)
	}
	return ids
}

func (r *report) describe(step client.Step) string {
	if step.Action == client.StepActionSetSharing {
		var parts []string
		if before := step.Assumes; before != nil && step.Sharing != "" && step.Sharing != before.Sharing {
			parts = append(parts, before.Sharing+" to "+step.Sharing+" sharing")
		} else if step.Sharing != "" {
			parts = append(parts, step.Sharing+" sharing")
		}
		if step.Consumers != nil {
			parts = append(parts, prose.Count(len(step.Consumers), "consumer"))
		}
		return r.name(step.Producer) + ": " + strings.Join(parts, ", ")
	}
	pair := r.name(step.Producer) + " -> " + r.name(step.Consumer)
	if !step.ExpiresAt.IsZero() {
		pair += "  (until " + when(step.ExpiresAt) + ")"
	}
	if step.NeverExpires {
		pair += "  (no end date)"
	}
	if step.Rule != "" {
		pair += fmt.Sprintf("  (rule %q)", step.Rule)
	}
	return pair
}

func (p *printer) plan(r *report) {
	for _, difference := range r.RuleDifferences {
		p.line(plain, "Rules: %s.", difference)
	}
	p.gap(len(r.RuleDifferences))
	count := map[string]int{}
	for _, step := range r.Steps {
		count[step.Action]++
		p.step(r, step)
	}
	p.gap(len(r.Steps))
	for _, w := range r.Warnings {
		p.line(yellow, "Warning (%s): %s", w.ID, w.Message)
	}
	for _, note := range r.Notes {
		p.line(plain, "Note: %s", note)
	}
	p.gap(len(r.Warnings) + len(r.Notes))
	summary := tally(count, "%d to grant, %d to revoke", "the sharing of %s to set")
	switch {
	case r.Changes && r.ofRules():
		p.line(bold, "Plan: %s, %s to change.", summary, prose.Count(len(r.RuleDifferences), "rule"))
	case r.Changes:
		p.line(bold, "Plan: %s.", summary)
	case r.ofRules():
		p.line(green, "No changes. Access in %s matches the rules.", r.Org)
	default:
		p.line(green, "No changes.")
	}
}

func (p *printer) step(r *report, step client.Step) {
	switch step.Action {
	case client.StepActionGrant:
		p.line(green, "  + %s", r.describe(step))
	case client.StepActionRevoke:
		p.line(red, "  - %s", r.describe(step))
	default:
		p.line(yellow, "  ~ %s", r.describe(step))
		for _, consumer := range step.Consumers {
			p.line(plain, "      -> %s", r.name(consumer))
		}
	}
}

// tally words the number of steps of each action.
func tally(count map[string]int, pairsFormat, sharingFormat string) string {
	grants, revokes, sets := count[client.StepActionGrant], count[client.StepActionRevoke], count[client.StepActionSetSharing]
	var parts []string
	if grants+revokes > 0 || sets == 0 {
		parts = append(parts, fmt.Sprintf(pairsFormat, grants, revokes))
	}
	if sets > 0 {
		parts = append(parts, fmt.Sprintf(sharingFormat, prose.Count(sets, "workspace")))
	}
	return strings.Join(parts, ", ")
}

// result sums up a change that has ended, and returns an error unless every step holds.
func (p *printer) result(r *report) error {
	held, failed, unchanged := map[string]int{}, 0, 0
	for _, step := range cmp.Or(r.Change, &client.Change{}).Steps {
		switch {
		case step.Status == client.ChangeStepStatusUnchanged && !r.ofRules():
			unchanged++
		case step.Holds():
			held[step.Action]++
		default:
			failed++
			p.line(red, "  ! %s %s: %s", step.Action, r.describe(step.Planned()), cmp.Or(text(step.Error), step.Status))
		}
	}
	counts := tally(held, "%d granted, %d revoked", "the sharing of %s set")
	if unchanged > 0 {
		counts += fmt.Sprintf(", %d already in place", unchanged)
	}
	if failed > 0 {
		advice := "Run the command again for what is left, or take back the rest: weir undo " + r.Change.ID
		if r.ofRules() {
			advice = "The rules are saved; apply again for what is left"
		}
		return fmt.Errorf("the change %s did not apply in full: %s, %d failed. %s", r.Change.ID, counts, failed, advice)
	}
	p.line(green, "Apply complete! %s.", strings.ToUpper(counts[:1])+counts[1:])
	if len(held) > 0 && !r.ofRules() {
		p.line(plain, "To take it back: weir undo %s", r.Change.ID)
	}
	return nil
}
