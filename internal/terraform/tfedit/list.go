package tfedit

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// lineWidth is the column past which a list is spread over lines.
const lineWidth = 120

// writtenList returns the brackets of a list that is written out, also inside toset, or nil.
func writtenList(expr hcl.Expression) *hclsyntax.TupleConsExpr {
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		return e
	case *hclsyntax.ParenthesesExpr:
		return writtenList(e.Expression)
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"toset", "tolist", "sort", "distinct"}, e.Name) && len(e.Args) == 1 && !e.ExpandFinal {
			return writtenList(e.Args[0])
		}
	}
	return nil
}

func (d *draft) list(name string) *hclsyntax.TupleConsExpr {
	if attr := d.syntax.Body.Attributes[name]; attr != nil {
		return writtenList(attr.Expr)
	}
	return nil
}

// editList drops items by position and appends others. An attribute that is missing or null becomes a list.
func (d *draft) editList(name string, drop map[int]bool, add []string) {
	if d.list(name) == nil {
		attr := d.syntax.Body.Attributes[name]
		if attr != nil && !d.roomy {
			d.set(name, "["+strings.Join(add, ", ")+"]")
			return
		}
		d.unfold()
		d.set(name, spread(add, indentAt(d.text, d.anchor().SrcRange.Start.Byte), d.newline))
		return
	}
	if len(drop)+len(add) == 0 {
		return
	}
	d.dropItems(d.list(name), drop)
	if d.roomy && d.relay(d.list(name), add) {
		return
	}
	if len(add) > 0 {
		d.addItems(d.list(name), add)
	}
}

// spread writes a list with an item on each line.
func spread(items []string, indent, newline string) string {
	if len(items) == 0 {
		return "[]"
	}
	return "[" + newline + itemLines(items, indent+"  ", newline) + indent + "]"
}

func itemLines(items []string, indent, newline string) string {
	return indent + strings.Join(items, ","+newline+indent) + "," + newline
}

// comma returns the end of the comma that follows an item.
func (d *draft) comma(item hcl.Expression) (end int, found bool) {
	for _, t := range d.from(item.Range().End.Byte) {
		if t.Type != hclsyntax.TokenComment && t.Type != hclsyntax.TokenNewline {
			return t.Range.End.Byte, t.Type == hclsyntax.TokenComma
		}
	}
	return 0, false
}

// dropItems takes a whole line, with the remark at its end, from an item that has the line to itself. Other comments stay.
func (d *draft) dropItems(list *hclsyntax.TupleConsExpr, drop map[int]bool) {
	var cuts []splice
	kept := -1
	for i, item := range list.Exprs {
		if !drop[i] {
			kept = i
			continue
		}
		start, end := item.Range().Start.Byte, item.Range().End.Byte
		comma, hasComma := d.comma(item)
		if hasComma && comma == afterBlanks(d.text, end)+1 {
			end = comma
		} else if hasComma {
			cuts = append(cuts, cut(comma-1, comma))
		}
		next, last := lineEnd(d.from(end))
		if last {
			line, first := lineStart(d.text, start)
			if first {
				cuts = append(cuts, cut(line, next))
			} else {
				cuts = append(cuts, cut(beforeBlanks(d.text, start), end))
			}
			continue
		}
		cuts = append(cuts, cut(start, afterBlanks(d.text, end)))
		// The list had no comma before its bracket, and gets none.
		if !hasComma && kept >= 0 {
			if before, _ := d.comma(list.Exprs[kept]); afterBlanks(d.text, before) == list.Exprs[kept+1].Range().Start.Byte {
				cuts = append(cuts, cut(before-1, afterBlanks(d.text, before)))
			}
		}
	}
	d.splice(cuts...)
}

// relay writes anew a list that holds nothing but blanks, or that would outgrow its one line and has no comment.
func (d *draft) relay(list *hclsyntax.TupleConsExpr, add []string) bool {
	start, end := list.SrcRange.Start.Byte, list.SrcRange.End.Byte
	if strings.TrimSpace(d.text[start+1:end-1]) != "" {
		long := list.SrcRange.End.Column+len(strings.Join(add, ", ")) >= lineWidth
		if len(add) == 0 || !long || list.SrcRange.Start.Line != list.SrcRange.End.Line || strings.Contains(d.text[start:end], "/*") {
			return false
		}
	}
	var items []string
	for _, item := range list.Exprs {
		items = append(items, d.text[item.Range().Start.Byte:item.Range().End.Byte])
	}
	d.splice(splice{start, end, spread(append(items, add...), indentAt(d.text, start), d.newline)})
	return true
}

// addItems appends in the list's own style.
func (d *draft) addItems(list *hclsyntax.TupleConsExpr, add []string) {
	bracket := list.SrcRange.End.Byte - 1
	line, ownLine := lineStart(d.text, bracket)
	indent, joined := indentAt(d.text, bracket)+"  ", strings.Join(add, ", ")
	if len(list.Exprs) == 0 {
		if ownLine {
			d.splice(insertion(line, itemLines(add, indent, d.newline)))
		} else {
			d.splice(insertion(bracket, joined))
		}
		return
	}
	last := list.Exprs[len(list.Exprs)-1]
	comma, hasComma := d.comma(last)
	if _, first := lineStart(d.text, last.Range().Start.Byte); first {
		indent = indentAt(d.text, last.Range().Start.Byte)
	}
	switch {
	case ownLine && hasComma:
		d.splice(insertion(line, itemLines(add, indent, d.newline)))
	case ownLine:
		d.splice(insertion(last.Range().End.Byte, ","), insertion(line, itemLines(add, indent, d.newline)))
	case hasComma:
		d.splice(insertion(comma, " "+joined+","))
	default:
		d.splice(insertion(last.Range().End.Byte, ", "+joined))
	}
}
