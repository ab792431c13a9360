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
	c, reason := p.compare(d, w)
	switch {
	case reason == "" && c.none():
		p.settled[w], p.Unchanged = true, append(p.Unchanged, w.place())
		return nil
	case reason != "":
	case d.fixed() != "":
		reason = d.fixed()
	case d.kind == kindWorkspace && p.needsSettings(w, c):
		return p.moveToSettings(w)
	default:
		reason = p.obstacle(w, c)
	}
	if reason != "" {
		p.leave(w, reason)
		return nil
	}

	text, err := p.restate(d.text(), d, d.node(), c)
	if err != nil {
		return err
	}
	p.replace(d, text)
	for _, instance := range *d.instances {
		other := p.chosen[instance]
		own, _ := p.compare(instance, other)
		p.done(other, own)
		p.remarks.edited(other, c)
	}
	return nil
}

// obstacle says why a change cannot be made in the block itself.
func (p *patch) obstacle(w *want, c change) (reason string) {
	d := w.at
	for _, name := range c.attributes() {
		if d.ignores(name) {
			return "its lifecycle block ignores changes to " + name
		}
		if d.kind == kindCall && d.installed && !d.accepts[name] {
			return "its module has no variable " + name
		}
	}
	if d.open {
		return "Weir cannot work out its count or for_each, so the block may serve other workspaces too"
	}
	for _, instance := range *d.instances {
		other := p.chosen[instance]
		if other == nil || p.settled[other] || instance.Module != d.Module {
			return manyInstances
		}
		if own, reason := p.compare(instance, other); reason != "" || !own.equal(c) {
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

// restate makes a change in a block's text. References are chosen as seen from node, in the module of d.
func (p *patch) restate(text string, d *declaration, node string, c change) (string, error) {
	items := p.references(d, node, c.add)
	return rewrite(text, d.newline(), func(block *draft) {
		for _, name := range slices.Sorted(maps.Keys(c.flags)) {
			block.set(name, strconv.FormatBool(c.flags[name]))
		}
		if c.list {
			block.editList(consumerIDs, c.drop, items)
		}
	})
}

func (p *patch) replace(d *declaration, text string) {
	start, end, _ := d.span()
	p.splices[d.file] = append(p.splices[d.file], splice{start, end, text})
}

func (p *patch) done(w *want, c change) {
	p.settled[w], p.Patched = true, append(p.Patched, w.place())
	root := w.at.Module
	for root.Call != nil {
		root = root.Call.Module
	}
	if p.code.varied[root] {
		p.remarks.varied = append(p.remarks.varied, w.Producer)
	}
	p.remarks.patched(w, c, p.names(c.unlisted))
}
