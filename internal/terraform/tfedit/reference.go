package tfedit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

const lookupName = "state_consumers"

func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

// references writes the id of each consumer of a want, for a list that node holds in a module.
func (p *patch) references(w *want, m *tfcode.Module, node string, ids []string) []string {
	s := p.scope(m)
	items := make([]string, len(ids))
	for i, id := range ids {
		text, consumer := p.reference(m, id)
		known, visible := p.g.Find(id)
		switch {
		case text != "" && !s.reaches(consumer.node(), node):
			s.link(node, consumer.node())
			items[i] = text
		case !visible:
			items[i] = quote(id)
		default:
			if text == "" && consumer != nil {
				p.remarks.noOutput = append(p.remarks.noOutput, known)
			}
			if p.isNew(id) && slices.ContainsFunc(p.declared[id], func(d *declaration) bool { return rootOf(d.Module) == rootOf(m) }) {
				p.refuse(w, "its list cannot refer to the block of "+id+", and a look-up by name finds that workspace only once it exists. Apply the code that makes it first")
			} else if p.isNew(id) {
				p.remarks.madeFirst = append(p.remarks.madeFirst, known)
			}
			items[i] = p.lookUp(w.at, m, known.Name)
		}
	}
	return items
}

// reference returns the block of a module that makes a workspace, and the expression for its id if that is known.
func (p *patch) reference(m *tfcode.Module, id string) (string, *declaration) {
	for _, d := range p.declared[id] {
		if d.Module != m || d.open {
			continue
		}
		if d.kind == kindWorkspace {
			return d.local() + ".id", d
		}
		if d.kind == kindCall || d.kind == kindHandle {
			if output := p.code.idOutputOf(d, p.options.IDOutput); output != "" {
				return d.local() + "." + output, d
			}
			return "", d
		}
	}
	return "", nil
}

// lookup is a module's one data source for the consumers that it does not declare.
type lookup struct {
	node string
	// block is the data source, if an earlier patch wrote it. If not, it goes in the file of the first block that needs it.
	block, first *declaration
	// names holds those that are needed, and true for those that the block lists already.
	names map[string]bool
}

// lookUp writes the id of a workspace in a module, which is that of d or one that leads to it.
func (p *patch) lookUp(d *declaration, m *tfcode.Module, name string) string {
	for d.Module != m && d.Module.Call != nil {
		call := d.Module.Call
		file, _ := p.code.source(call.Block.TypeRange.Filename) // It was parsed a moment ago.
		d = &declaration{Instance: call, file: cmp.Or(file, d.file)}
	}
	s := p.scope(d.Module)
	if s.lookup == nil {
		s.lookup = &lookup{first: d, names: map[string]bool{}}
		for _, block := range p.code.lookups[d.Module] {
			if names, ok := block.writtenNames(); ok && block.in(p.g.Org.Name) {
				s.lookup.node, s.lookup.block, s.lookup.names = block.node(), block, names
				break
			}
		}
		if s.lookup.block == nil {
			s.lookup.node = s.claim("data." + lookupType + "." + lookupName)
		}
	}
	if !s.lookup.names[name] {
		s.lookup.names[name] = false
	}
	return s.lookup.node + ".ids[" + quote(name) + "]"
}

// writtenNames returns the names of a lookup that can take more: one like those that a patch writes, which depends on nothing.
func (d *declaration) writtenNames() (map[string]bool, bool) {
	if d.fixed() != "" || len(*d.instances) > 1 {
		return nil, false
	}
	for name, attr := range d.Block.Body.Attributes {
		if name != "provider" && len(attr.Expr.Variables()) > 0 {
			return nil, false
		}
	}
	list := writtenList(d.expression("names"))
	if list == nil {
		return nil, false
	}
	names := map[string]bool{}
	for _, item := range list.Exprs {
		names[asText(d.Eval(item))] = true
	}
	return names, true
}

func (p *patch) writeLookups() error {
	var lookups []*lookup
	for _, s := range p.scopes {
		if s.lookup != nil {
			lookups = append(lookups, s.lookup)
		}
	}
	slices.SortFunc(lookups, func(a, b *lookup) int { return byPath(a.first.file, b.first.file) })
	for _, l := range lookups {
		var add []string
		for _, name := range slices.Sorted(maps.Keys(l.names)) {
			if !l.names[name] {
				add = append(add, quote(name))
			}
		}
		if len(add) == 0 {
			continue
		}
		p.remarks.lookedUp = true
		if l.block == nil {
			newline := l.first.newline()
			lines := []string{fmt.Sprintf("data %q %q {", lookupType, l.node[strings.LastIndexByte(l.node, '.')+1:])}
			lines = append(lines, l.first.providerLines()...)
			lines = append(lines, "organization = "+quote(p.g.Org.Name), "", "names = "+spread(add, "", newline), "}")
			p.addAtEnd(l.first.file, formatted(strings.Join(lines, newline)))
			continue
		}
		text, err := rewrite(p.take(l.block), l.block.newline(), func(block *draft) { block.editList("names", nil, add) })
		if err != nil {
			return fmt.Errorf("%s:%d: the edit would not parse: %w", l.block.file.path, l.block.line(), err)
		}
		p.replace(l.block, text)
	}
	return nil
}
