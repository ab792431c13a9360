package tfedit

import (
	"maps"
	"slices"
	"strconv"
)

const manyInstances = "one expression serves several workspaces, and the plan does not change them all alike"

// edit makes the chosen block state a want. A block with several instances is edited for all of them or for none.
func (p *patch) edit(w *want) error {
	d := w.at
	whole, reason := p.compare(d, w)
	c := whole.inBlock(w)
	switch {
	case reason == "" && whole.none() && w.followed == nil:
		p.settled[w], p.Unchanged = true, append(p.Unchanged, w.place())
		p.remarks.compared(w, whole, p.names(whole.unlisted))
		return nil
	case reason != "":
	case d.kind == kindWorkspace && w.followed == nil && d.Module.Call != nil && !d.contradicts(w):
		return p.addSettingsBesideCall(w)
	case d.fixed() != "":
		reason = d.fixed()
	case c.none():
		p.edited(w, whole)
		return nil
	case d.kind == kindWorkspace && w.followed == nil && p.needsSettings(w, c):
		return p.moveToSettings(w)
	default:
		reason = p.obstacle(w, c)
	}
	if reason != "" {
		p.leave(w, reason)
		return nil
	}

	text, err := p.restate(w, d, p.take(d), d.node(), c)
	if err != nil {
		return err
	}
	p.replace(d, text)
	for _, instance := range *d.instances {
		other := p.chosen[instance]
		own, _ := p.compare(instance, other)
		p.edited(other, own)
	}
	return nil
}

// refusal says why a block cannot take a change, wherever that is written.
func (p *patch) refusal(d *declaration, c change) (reason string) {
	for _, name := range c.attributes() {
		if d.ignores(name) {
			return "its lifecycle block ignores changes to " + name
		}
		if d.kind == kindCall && d.installed && !d.accepts[name] {
			return "its module has no variable " + name
		}
		if d.kind == kindWorkspace && name == projectFlag {
			return "only a " + settingsType + " has " + projectFlag
		}
	}
	if d.open {
		return "Weir cannot work out its count or for_each, so the block may serve other workspaces too"
	}
	return ""
}

// obstacle says why a change cannot be made in the block itself.
func (p *patch) obstacle(w *want, c change) (reason string) {
	d := w.at
	if reason := p.refusal(d, c); reason != "" {
		return reason
	}
	for _, instance := range *d.instances {
		other := p.chosen[instance]
		if other == nil || p.settled[other] || instance.Module != d.Module {
			return manyInstances
		}
		if own, reason := p.compare(instance, other); reason != "" || !own.inBlock(other).equal(c) {
			return manyInstances
		}
	}
	return ""
}

// attributes lists those that a change writes.
func (c change) attributes() []string {
	names := slices.Sorted(maps.Keys(c.flags))
	if c.list {
		names = append(names, consumerIDs)
	}
	return names
}

// restate makes a change in a block's text. References are chosen as seen from node, which is in the same module as beside.
func (p *patch) restate(w *want, beside *declaration, text, node string, c change) (string, error) {
	items := p.references(w, beside.Module, node, c.add)
	return rewrite(text, beside.newline(), func(block *draft) {
		for _, name := range slices.Sorted(maps.Keys(c.flags)) {
			block.set(name, strconv.FormatBool(c.flags[name]))
		}
		if c.list {
			block.editList(consumerIDs, c.drop, items)
		}
	})
}

// take returns a block's text with the splices that lie inside it so far, which it removes. replace must follow.
func (p *patch) take(d *declaration) string {
	start, end, _ := d.span()
	var inside []splice
	p.splices[d.file] = slices.DeleteFunc(p.splices[d.file], func(s splice) bool {
		if s.start < start || s.start >= end {
			return false
		}
		inside = append(inside, splice{s.start - start, s.end - start, s.text})
		return true
	})
	return spliced(d.text(), inside...)
}

func (p *patch) replace(d *declaration, text string) {
	start, end, _ := d.span()
	p.splices[d.file] = append(p.splices[d.file], splice{start, end, text})
}

// edited is done for a block that was there already.
func (p *patch) edited(w *want, c change) {
	p.done(w, c)
	p.keepSettings(w)
	p.remarks.edited(w, c)
}

func (p *patch) done(w *want, c change) {
	p.settled[w], w.patched, p.Patched = true, true, append(p.Patched, w.place())
	if p.code.varied[rootOf(w.at.Module)] {
		p.remarks.varied = append(p.remarks.varied, w.Producer)
	}
	p.remarks.compared(w, c, p.names(c.unlisted))
	c.adopts = c.adopts && !p.isNew(w.Producer.ID)
	p.remarks.patched(w, c)
}
