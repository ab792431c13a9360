package tfedit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/topology"
)

// Reasons not to add a settings block.
const (
	resetsExecutionMode = "a new " + settingsType + " would reset the execution mode that it states"
	linkedFile          = "several root modules link to its file"
)

// needsSettings reports whether a tfe_workspace cannot state a change itself.
func (p *patch) needsSettings(w *want, c change) bool {
	d := w.at
	if _, project := c.flags[projectFlag]; project || !d.statesSharing() {
		return true
	}
	if d.Module.Call != nil {
		return false
	}
	return p.obstacle(w, c) == manyInstances || slices.ContainsFunc(c.add, func(id string) bool {
		_, consumer := p.reference(d.Module, id)
		return consumer != nil && p.scope(d.Module).reaches(consumer.node(), d.node())
	})
}

// moveToSettings gives a tfe_workspace a tfe_workspace_settings. Nothing depends on the new block, so it may refer to any workspace.
// Sharing that the tfe_workspace states and that would fight the new block moves there, for all of its instances.
func (p *patch) moveToSettings(w *want) error {
	d := w.at
	moving, strip := []*want{w}, d.contradicts(w)
	if strip {
		moving = nil
		for _, instance := range *d.instances {
			moving = append(moving, p.chosen[instance])
		}
	}
	if reason := p.cannotMove(d, moving, strip); reason != "" {
		p.leave(w, reason)
		return nil
	}
	if strip {
		text, err := rewrite(p.take(d), d.newline(), func(block *draft) { block.remove(sharingAttributes()...) })
		if err != nil {
			return err
		}
		p.replace(d, text)
	}
	for _, w := range moving {
		if err := p.addSettings(w, w.at); err != nil {
			return err
		}
	}
	return nil
}

func (p *patch) cannotMove(d *declaration, moving []*want, strip bool) (reason string) {
	switch {
	case d.Module.Call != nil:
		return "it needs a " + settingsType + ", whose import block Terraform allows only in a root module"
	case p.isNew(p.id(d.workspace)) && d.states(executionMode):
		return resetsExecutionMode
	case d.open:
		return "Weir cannot work out its count or for_each"
	case !d.inOneModule():
		return linkedFile
	case strip && d.expression(consumerIDs) != nil && slices.ContainsFunc(d.expression(consumerIDs).Variables(), isOfInstance):
		return manyInstances
	}
	for _, w := range moving {
		if w == nil || p.settled[w] || w.followed != nil {
			return manyInstances
		}
		if _, reason := p.compare(w.at, w); reason != "" {
			return reason
		}
	}
	return ""
}

// addSettingsBesideCall serves a tfe_workspace inside a module that has no say in sharing. An import block must be in the root module.
func (p *patch) addSettingsBesideCall(w *want) error {
	d := w.at
	var call *declaration
	ownProvider := false
	for in := d.Instance; in != nil; in = in.Module.Call {
		ownProvider = ownProvider || in.Block.Body.Attributes["provider"] != nil || in.Block.Body.Attributes["providers"] != nil
		for _, other := range p.declared[w.Producer.ID] {
			if other.Instance == in && in.Module.Call == nil {
				call = other
			}
		}
	}
	switch {
	case call == nil || ownProvider:
		p.leave(w, "it needs a "+settingsType+" in the root module, and Weir cannot tell which workspace_id or provider that should have")
	case p.isNew(w.Producer.ID) && d.states(executionMode):
		p.leave(w, resetsExecutionMode)
	case call.fixed() != "":
		p.leave(w, call.fixed())
	case !call.inOneModule():
		p.leave(w, linkedFile)
	default:
		return p.addSettings(w, call)
	}
	return nil
}

// addSettings puts the new block below a block of the root module: the producer's tfe_workspace, or the call that holds it.
func (p *patch) addSettings(w *want, d *declaration) error {
	c, _ := p.compare(w.at, w)
	c.flags = nil
	node := p.scope(d.Module).claim(settingsType + "." + identifier(w.Producer.Name))
	producer := d.local() + ".id"
	if d != w.at {
		producer = p.references(w, d.Module, node, []string{w.Producer.ID})[0]
	}

	lines := []string{fmt.Sprintf("resource %q %q {", settingsType, strings.TrimPrefix(node, settingsType+"."))}
	lines = append(lines, d.providerLines()...)
	lines = append(lines,
		"workspace_id = "+producer,
		fmt.Sprintf("%s = %t", globalFlag, w.Sharing == topology.SharingGlobal),
		fmt.Sprintf("%s = %t", projectFlag, w.Sharing == topology.SharingProject))
	if d.states(consumerIDs) {
		lines = append(lines, "", consumerIDs+" = "+d.slice(d.expression(consumerIDs).Range()))
	}
	// The tfe_workspace goes on managing these, and the provider would reset them.
	lines = append(lines, "", "lifecycle {", "ignore_changes = ["+strings.Join(export.ResetSettings(w.Producer.OwnExecutionMode), ", ")+"]", "}", "}")
	settings, err := p.restate(w, d, formatted(strings.Join(lines, d.newline())), node, c)
	if err != nil {
		return err
	}
	if !p.isNew(w.Producer.ID) {
		// Without the import the first apply would be a create, which ignore_changes does not cover.
		settings = strings.Join([]string{"import {", "  to = " + node, "  id = " + quote(p.g.Org.Name+"/"+w.Producer.Name), "}", "", settings}, d.newline())
	}
	p.addAfter(d, settings)
	p.done(w, c)
	p.remarks.imported = true
	return nil
}

// providerLines carries a block's provider over to a new one.
func (d *declaration) providerLines() []string {
	attr := d.Block.Body.Attributes["provider"]
	if attr == nil {
		return nil
	}
	return []string{d.slice(attr.SrcRange), ""}
}

// addAfter puts new blocks below a block and any comment on its last line.
func (p *patch) addAfter(d *declaration, blocks string) {
	if _, end, whole := d.span(); whole {
		p.splices[d.file] = append(p.splices[d.file], insertion(end, d.newline()+d.newline()+blocks))
	} else {
		p.addAtEnd(d.file, blocks)
	}
}

// addAtEnd puts new blocks at the end of a file, before its last line end if it has one.
func (p *patch) addAtEnd(file *source, blocks string) {
	newline := lineBreak(file.text, len(file.text))
	p.splices[file] = append(p.splices[file], insertion(len(strings.TrimRight(file.text, "\r\n")), newline+newline+blocks))
}

var notInIdentifier = regexp.MustCompile(`[^a-z0-9_]|^[0-9]`)

func identifier(name string) string {
	return notInIdentifier.ReplaceAllStringFunc(strings.ToLower(name), func(s string) string {
		if s[0] >= '0' && s[0] <= '9' {
			return "_" + s
		}
		return "_"
	})
}
