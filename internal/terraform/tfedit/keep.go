package tfedit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// The settings that the provider resets whenever it updates a tfe_workspace_settings that leaves them out.
const (
	autoApply     = "auto_apply"
	assessments   = "assessments_enabled"
	executionMode = "execution_mode"
	agentPool     = "agent_pool_id"
)

// settingsInUse lists those that a reset would change today.
func settingsInUse(w *topology.Workspace) (names []string) {
	for name, on := range map[string]bool{
		autoApply: w.AutoApply, assessments: w.Assessments, executionMode: w.OwnExecutionMode, agentPool: w.OwnExecutionMode && w.ExecutionMode == "agent",
	} {
		if on {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// reset is a setting that an apply would turn off.
type reset struct {
	setting string
	// restored says that a tfe_workspace states it, and guessed that the module's code is not at hand.
	restored, guessed bool
}

// keepSettings has the settings block of a patched producer ignore what it would reset, or else notes the loss.
func (p *patch) keepSettings(w *want) {
	d, settings := w.at, w.at.settings
	guessed := d.kind == kindCall && !d.installed && d.known == nil
	for _, name := range settingsInUse(w.Producer) {
		ofExecution := name == executionMode || name == agentPool
		switch {
		case settings != nil && (settings.states(name) || settings.ignores(name)):
		case settings != nil && slices.Contains(p.ignore[settings.first()], name):
			p.remarks.kept = append(p.remarks.kept, w.Producer)
		case settings != nil && settings.fixed() == "" && (!ofExecution || p.allUse(settings, name)) && settings.canIgnoreMore():
			p.ignore[settings.first()] = append(p.ignore[settings.first()], name)
			p.remarks.kept = append(p.remarks.kept, w.Producer)
		case settings != nil:
			w.lose(name, p.code.makerStates(d, name), false)
		case d.known != nil && d.known.resets && !ofExecution:
			w.lose(name, d.isOn(name), false)
		case guessed && (!ofExecution || !d.states(executionMode)):
			w.lose(name, false, true)
		}
	}
}

func (w *want) lose(setting string, restored, guessed bool) {
	w.resets = append(w.resets, reset{setting, restored, guessed})
}

// allUse reports whether every workspace of a block has a setting of its own. Ignoring an inherited one would pin it.
func (p *patch) allUse(settings *declaration, name string) bool {
	return !settings.open && !slices.ContainsFunc(*settings.instances, func(d *declaration) bool {
		w, found := p.g.Find(d.workspace)
		return !found || !slices.Contains(settingsInUse(w), name)
	})
}

// isOn reports whether a block gives a setting a value that a reset would not.
func (d *declaration) isOn(name string) bool {
	if name == executionMode || name == agentPool {
		return d.states(name)
	}
	value, _, _ := d.flag(name)
	return value
}

// makerStates reports whether the tfe_workspace behind a declaration turns a setting on.
func (c *Code) makerStates(d *declaration, name string) bool {
	maker := c.makers[d.workspace]
	return maker != nil && maker.isOn(name) && !maker.ignores(name)
}

func lifecycleOf(b *hclsyntax.Block) *hclsyntax.Block {
	if i := slices.IndexFunc(b.Body.Blocks, func(nested *hclsyntax.Block) bool { return nested.Type == "lifecycle" }); i >= 0 {
		return b.Body.Blocks[i]
	}
	return nil
}

func (d *declaration) canIgnoreMore() bool {
	lifecycle := lifecycleOf(d.Block.Block)
	if lifecycle == nil {
		return true
	} else if attr := lifecycle.Body.Attributes["ignore_changes"]; attr != nil {
		return writtenList(attr.Expr) != nil
	}
	return lifecycle.OpenBraceRange.Start.Line != lifecycle.CloseBraceRange.Start.Line
}

// ignore adds attributes to the block's ignore_changes.
func (d *draft) ignore(names []string) {
	d.unfold()
	list := "ignore_changes = [" + strings.Join(names, ", ") + "]" + d.newline
	indent := indentAt(d.text, d.anchor().SrcRange.Start.Byte)
	lifecycle := lifecycleOf(d.syntax)
	switch {
	case lifecycle == nil:
		at, _ := lineStart(d.text, d.syntax.CloseBraceRange.Start.Byte)
		d.splice(insertion(at, d.newline+indent+"lifecycle {"+d.newline+indent+"  "+list+indent+"}"+d.newline))
	case lifecycle.Body.Attributes["ignore_changes"] == nil:
		at, _ := lineStart(d.text, lifecycle.CloseBraceRange.Start.Byte)
		d.splice(insertion(at, d.newline+indent+"  "+list))
	default:
		d.addItems(writtenList(lifecycle.Body.Attributes["ignore_changes"].Expr), names)
	}
}

func (p *patch) writeIgnored() error {
	for d, names := range p.ignore {
		slices.Sort(names)
		text, err := rewrite(p.take(d), d.newline(), func(block *draft) { block.ignore(names) })
		if err != nil {
			return fmt.Errorf("%s:%d: the edit would not parse: %w", d.file.path, d.line(), err)
		}
		p.replace(d, text)
	}
	return nil
}

// resetWarnings names every workspace, as each is one to look at after the apply.
func resetWarnings(wants []*want) (warnings []plan.Warning) {
	messages := map[string][]*topology.Workspace{}
	for _, w := range wants {
		for _, r := range w.resets {
			messages[r.message()] = append(messages[r.message()], w.Producer)
		}
	}
	for _, format := range slices.Sorted(maps.Keys(messages)) {
		var names []string
		for _, w := range messages[format] {
			names = append(names, w.Name)
		}
		warnings = append(warnings, plan.NewWarning(plan.SettingsReset, fmt.Sprintf(format, strings.Join(names, ", ")), messages[format], format))
	}
	return warnings
}

func (r reset) message() string {
	effect := map[string]string{
		autoApply: "turn off auto-apply", assessments: "turn off drift detection", executionMode: "reset the execution mode", agentPool: "reset the agent pool",
	}[r.setting] + " (" + r.setting + ")"
	if r.guessed {
		return "The apply may " + effect + " on %s. It does if their module, which is not installed here, has a tfe_workspace_settings that leaves the setting out. " +
			"Run terraform get, and Weir can tell."
	}
	next := "Turn it on again afterwards"
	if r.restored {
		next = "Their tfe_workspace states it, so a second apply puts it back"
	}
	return "The apply will " + effect + " on %s, because their tfe_workspace_settings leaves it out, and Weir cannot edit that block. " +
		next + ". To avoid the reset, first make that block state the setting or ignore changes to it."
}
