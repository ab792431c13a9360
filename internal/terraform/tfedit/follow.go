package tfedit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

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

// argument is one of the sharing arguments of a block's instance.
type argument struct {
	of   *declaration
	name string
}

// follow makes the part of a change that cannot simply be written in the block. It edits the places that the block computes
// it from or, failing that, wraps the block's expression. Each time that verify finds fault, the next way is taken.
func (p *patch) follow(w *want) {
	d := w.at
	c, reason := p.compare(d, w)
	if reason != "" || d.fixed() != "" {
		return
	}
	if p.differsFromOtherInstances(w, c) {
		c.computed = c.attributes()
	}
	var arguments []argument
	for _, name := range c.computed {
		arguments = append(arguments, argument{d, name})
	}
	if w.maker != nil {
		arguments = append(arguments, argument{w.maker, globalFlag})
	}
	if len(arguments) == 0 {
		return
	}
	if reason := p.refusal(d, c); reason != "" {
		p.leave(w, reason)
		return
	}

	ways, attempt, most := map[argument][]*origin{}, p.attempts[w.Producer.ID], 0
	for _, arg := range arguments {
		ways[arg] = p.ways(arg, c)
		most = max(most, len(ways[arg]))
		if len(ways[arg]) == 0 {
			p.leave(w, whyNotFollowed([]argument{arg}, "from nothing that Weir can edit"))
			return
		}
	}
	if attempt >= most {
		p.leave(w, whyNotFollowed(arguments, "and an edit of what it is computed from would not have this effect alone"))
		return
	}
	w.followed = &c
	for _, arg := range arguments {
		switch o := ways[arg][min(attempt, len(ways[arg])-1)]; {
		case o == nil:
			p.wrap(arg, w)
		case arg.name == consumerIDs:
			p.editListAt(o, w, c)
		default:
			p.editAt(o, w).flag = strconv.FormatBool(w.flags()[arg.name])
		}
	}
}

func whyNotFollowed(arguments []argument, cause string) string {
	for _, arg := range arguments {
		if expr := arg.of.expression(arg.name); expr != nil && len(expr.Variables()) > 0 && writtenList(expr) == nil {
			return arg.name + " is computed, " + cause
		}
	}
	return manyInstances
}

// differsFromOtherInstances reports whether what a change would write in the block is not right for all that the block makes.
func (p *patch) differsFromOtherInstances(w *want, c change) bool {
	d, written := w.at, c.without(c.computed)
	if written.none() || !d.keyed() {
		return false
	}
	if _, done := p.alike[d.instances]; !done {
		p.alike[d.instances] = p.allAlike(w, written)
	}
	// A tfe_workspace that is not in the way gets a settings block of its own.
	return !p.alike[d.instances] && (d.kind != kindWorkspace || d.contradicts(w))
}

// allAlike reports whether one edit serves every instance of a want's block. If all those of a tfe_workspace change, their sharing can move out of it.
func (p *patch) allAlike(w *want, written change) bool {
	return !slices.ContainsFunc(*w.at.instances, func(instance *declaration) bool {
		other := p.chosen[instance]
		if other == nil || p.settled[other] {
			return true
		} else if instance.kind == kindWorkspace {
			return false
		}
		own, reason := p.compare(instance, other)
		return reason != "" || !own.without(own.computed).equal(written)
	})
}

// ways lists the origins at which an argument may be changed, the likeliest first. A nil at the end stands for wrapping it.
func (p *patch) ways(arg argument, c change) []*origin {
	origins := slices.DeleteFunc(p.code.origins(arg.of, arg.name), func(o *origin) bool { return !p.fits(o, arg, c) })
	// The last is most often the workspace's own, after those that all have in common.
	slices.Reverse(origins)
	origins = origins[:min(len(origins), maxOriginsTried)]
	if arg.canWrap(c) {
		return append(origins, nil)
	}
	return origins
}

// fits reports whether an origin holds the kind of value that an argument needs, and each consumer that is to go.
func (p *patch) fits(o *origin, arg argument, c change) bool {
	list, isList := o.expr.(*hclsyntax.TupleConsExpr)
	if arg.name != consumerIDs {
		return !isList
	}
	// A list that the block gives to all its instances is not this workspace's own.
	if d := arg.of; len(*d.instances) > 1 && o.in == d.Instance && o.expr != nil && d.expression(consumerIDs) == o.expr {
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

// writeFollowed turns the edits of origins, and the wrapped arguments, into splices.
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
	return p.writeWrapped()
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

func rootOf(m *tfcode.Module) *tfcode.Module {
	for m.Call != nil {
		m = m.Call.Module
	}
	return m
}
