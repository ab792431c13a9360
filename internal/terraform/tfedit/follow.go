package tfedit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// maxOriginsTried bounds the origins of one argument at which an edit is tried.
const maxOriginsTried = 3

// originEdit is what the wants of one patch ask of one origin.
type originEdit struct {
	*origin
	by []*want
	// flag is "true" or "false". Where it is empty, the origin is a list.
	flag string
	drop map[int]bool
	add  []string
}

// follow makes the part of a change that the block computes. It edits the places that the block computes it from or,
// for a list that only grows, joins the new consumers to it. Each time that verify finds fault, the next way is taken.
func (p *patch) follow(w *want) {
	d := w.at
	c, reason := p.compare(d, w)
	if reason != "" || c.none() || d.fixed() != "" {
		return
	}
	onlyGrows := c.list && len(c.lose) == 0 && d.states(consumerIDs) && !d.open
	if len(c.computed) == 0 && onlyGrows && len(c.flags) == 0 && d.kind != kindWorkspace && p.obstacle(w, c) == manyInstances {
		c.computed = []string{consumerIDs}
	}
	if len(c.computed) == 0 {
		return
	}
	if reason := p.refusal(d, c); reason != "" {
		p.leave(w, reason)
		return
	}

	ways, attempt, most := map[string][]*origin{}, p.attempts[w.Producer.ID], 0
	for _, name := range c.computed {
		origins := slices.DeleteFunc(p.code.origins(d, name), func(o *origin) bool { return !p.fits(o, d, name, c) })
		// The last is most often the workspace's own, after those that all have in common.
		slices.Reverse(origins)
		ways[name] = origins[:min(len(origins), maxOriginsTried)]
		if name == consumerIDs && onlyGrows && p.oneModule(d) {
			ways[name] = append(ways[name], nil)
		}
		if most = max(most, len(ways[name])); len(ways[name]) == 0 {
			p.leave(w, name+" is computed, from nothing that Weir can edit")
			return
		}
	}
	if attempt >= most {
		p.leave(w, strings.Join(c.computed, " and ")+" is computed, and an edit of what it is computed from would not have this effect alone")
		return
	}
	w.followed = &c
	for _, name := range c.computed {
		switch o := ways[name][min(attempt, len(ways[name])-1)]; {
		case o == nil:
			p.joined[d.Block] = append(p.joined[d.Block], w)
		case name == consumerIDs:
			p.editListAt(o, w, c)
		default:
			p.editAt(o, w).flag = strconv.FormatBool(c.flags[name])
		}
	}
}

func (p *patch) oneModule(d *declaration) bool {
	return !slices.ContainsFunc(*d.instances, func(other *declaration) bool { return other.Module != d.Module })
}

// fits reports whether an origin holds the kind of value that an argument needs, and each consumer that is to go.
func (p *patch) fits(o *origin, d *declaration, argument string, c change) bool {
	list, isList := o.expr.(*hclsyntax.TupleConsExpr)
	if argument != consumerIDs {
		return !isList
	}
	// A list that the block gives to all its instances is not this workspace's own.
	if len(*d.instances) > 1 && o.in == d.Instance && o.expr != nil && d.expression(consumerIDs) == o.expr {
		return false
	}
	for id := range c.lose {
		if !isList || !slices.ContainsFunc(list.Exprs, func(item hclsyntax.Expression) bool { return p.isItem(o, item, id) }) {
			return false
		}
	}
	return true
}

func (p *patch) isItem(o *origin, item hclsyntax.Expression, id string) bool {
	if o.byName {
		return strings.EqualFold(asName(o.eval(item), ""), p.keyOf(o, id))
	}
	return p.id(cmp.Or(identityOf(o.eval(item)).workspace, identify(o.in, item).workspace)) == id
}

// keyOf is what a list of names calls a workspace: its key in a for_each that the names are looked up in, or its name.
func (p *patch) keyOf(o *origin, id string) string {
	for _, d := range p.declared[id] {
		for in := d.Instance; in != nil; in = in.Module.Call {
			if key := asName(in.Key, ""); key != "" && slices.Contains(o.keyedBy, in.Block) {
				return key
			}
		}
	}
	return p.name(id)
}

func (p *patch) editAt(o *origin, w *want) *originEdit {
	if p.origins[o.spot()] == nil {
		p.origins[o.spot()] = &originEdit{origin: o, drop: map[int]bool{}}
	}
	edit := p.origins[o.spot()]
	edit.by = append(edit.by, w)
	return edit
}

func (p *patch) editListAt(o *origin, w *want, c change) {
	edit := p.editAt(o, w)
	if list, ok := o.expr.(*hclsyntax.TupleConsExpr); ok {
		for i, item := range list.Exprs {
			for id := range c.lose {
				edit.drop[i] = edit.drop[i] || p.isItem(o, item, id)
			}
		}
		maps.DeleteFunc(edit.drop, func(_ int, drop bool) bool { return !drop })
	}
	for _, id := range c.add {
		var item string
		switch {
		case o.byName:
			item = quote(p.keyOf(o, id))
		case o.node != "":
			item = p.references(w, o.in.Module, o.node, []string{id})[0]
		case p.isNew(id):
			p.refuse(w, p.name(id)+" has no id yet, and its list is a variable's, which can hold no reference")
		default:
			item = quote(id)
		}
		if item != "" && !slices.Contains(edit.add, item) {
			edit.add = append(edit.add, item)
		}
	}
}

// writeFollowed turns the edits of origins, and the joined lists, into splices.
func (p *patch) writeFollowed() error {
	for _, at := range slices.SortedFunc(maps.Keys(p.origins), func(a, b spot) int {
		return cmp.Or(cmp.Compare(a.file, b.file), a.at-b.at, cmp.Compare(a.key, b.key))
	}) {
		file, err := p.code.source(at.file)
		if err != nil {
			return err
		}
		if err := p.writeOrigin(file, p.origins[at]); err != nil {
			return err
		}
	}
	for _, wants := range slices.SortedFunc(maps.Values(p.joined), func(a, b []*want) int { return cmp.Compare(a[0].Producer.Name, b[0].Producer.Name) }) {
		p.writeJoined(wants)
	}
	return nil
}

func (p *patch) writeOrigin(file *source, edit *originEdit) (err error) {
	start, end := edit.at.Start.Byte, edit.at.End.Byte
	newline, indent := lineBreak(file.text, start), indentAt(file.text, start)
	value := cmp.Or(edit.flag, "["+strings.Join(edit.add, ", ")+"]")
	if _, isList := edit.expr.(*hclsyntax.TupleConsExpr); isList {
		if value, err = rewriteList(file.text[start:end], indent, newline, edit.drop, edit.add); err != nil {
			return err
		}
	}
	p.reformat[file] = true
	if edit.expr != nil {
		p.splices[file] = append(p.splices[file], splice{start, end, value})
		return nil
	}

	key := edit.key
	if !hclsyntax.ValidIdentifier(key) || key == "for" {
		key = quote(key)
	}
	brace := end - 1
	if line, ownLine := lineStart(file.text, brace); ownLine {
		p.splices[file] = append(p.splices[file], insertion(line, indentAt(file.text, brace)+"  "+key+" = "+value+newline))
		return nil
	}
	at, braces := start+1, spot{file: file.path, at: start}
	item := " " + key + " = " + value
	if edit.last != (hcl.Range{}) {
		at = edit.last.End.Byte
	}
	if at != start+1 || p.filled[braces] {
		item = "," + item
	}
	p.filled[braces], p.splices[file] = true, append(p.splices[file], insertion(at, item))
	return nil
}

// rewriteList edits a list in brackets, by way of a block that holds nothing else.
func rewriteList(list, indent, newline string, drop map[int]bool, add []string) (string, error) {
	head, tail := "block {"+newline+indent+"list = ", newline+"}"
	d := &draft{newline: newline}
	if d.load(head + list + tail); d.err == nil {
		d.editList("list", drop, add)
	}
	return strings.TrimSuffix(strings.TrimPrefix(d.text, head), tail), d.err
}

// writeJoined wraps a block's list in setunion. Under count or for_each, each instance gains only its own consumers.
func (p *patch) writeJoined(wants []*want) {
	d := wants[0].at
	var more []string
	for _, w := range wants {
		list := "[" + strings.Join(p.references(w, d.Module, d.node(), w.followed.add), ", ") + "]"
		if !w.at.Key.IsNull() {
			list = quote(keyText(w.at.Key)) + " = " + list
		}
		more = append(more, list)
	}
	if !d.Key.IsNull() {
		key := map[bool]string{true: "count.index", false: "each.key"}[d.Key.Type() == cty.Number]
		more = []string{"lookup({ " + strings.Join(more, ", ") + " }, " + key + ", [])"}
	}
	at := d.expression(consumerIDs).Range()
	p.reformat[d.file] = true
	p.splices[d.file] = append(p.splices[d.file], insertion(at.Start.Byte, "setunion("), insertion(at.End.Byte, ", "+more[0]+")"))
}

func rootOf(m *tfcode.Module) *tfcode.Module {
	for m.Call != nil {
		m = m.Call.Module
	}
	return m
}
