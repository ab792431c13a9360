package tfedit

import (
	"bytes"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// draft is the text of one block while it is edited. hclwrite's tree would reformat all that it holds, so edits are
// splices, and the text is parsed again after each: a draft that would not parse keeps the error and stops changing.
type draft struct {
	text, newline string
	// roomy lets a list move between one line and several, which can shift the "=" of its neighbours.
	roomy  bool
	syntax *hclsyntax.Block
	tokens hclsyntax.Tokens
	err    error
}

// rewrite returns a block after an edit. A formatted block stays formatted, if it can without moving a line that is not ours.
func rewrite(text, newline string, edit func(*draft)) (string, error) {
	attempt := func(roomy bool) (string, error) {
		d := &draft{newline: newline, roomy: roomy}
		if d.load(text); d.err == nil {
			edit(d)
		}
		return d.text, d.err
	}
	roomy, err := attempt(true)
	if err != nil || roomy == text || formatted(text) != text {
		return roomy, err
	}
	tidy := formatted(roomy)
	if tidy == roomy || withoutSharing(tidy) == withoutSharing(roomy) {
		return tidy, nil
	}
	if still, err := attempt(false); err == nil && withoutSharing(formatted(still)) == withoutSharing(still) {
		return formatted(still), nil
	}
	return tidy, nil
}

func formatted(text string) string { return string(hclwrite.Format([]byte(text))) }

func withoutSharing(text string) string {
	var d draft
	if d.load(text); d.err == nil {
		d.remove(sharingAttributes()...)
		return d.text[:d.syntax.CloseBraceRange.End.Byte]
	}
	return text
}

func (d *draft) load(text string) {
	file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		d.err = diags
		return
	}
	d.text, d.syntax, d.tokens = text, file.Body.(*hclsyntax.Body).Blocks[0], nil
}

func (d *draft) splice(splices ...splice) {
	if d.err == nil && len(splices) > 0 {
		d.load(spliced(d.text, splices...))
	}
}

// from returns the tokens that begin at an offset or later. The last is always the end of the text.
func (d *draft) from(at int) hclsyntax.Tokens {
	if d.tokens == nil {
		d.tokens, _ = hclsyntax.LexConfig([]byte(d.text), "", hcl.InitialPos) // The text has parsed.
	}
	return d.tokens[sort.Search(len(d.tokens), func(i int) bool { return d.tokens[i].Range.Start.Byte >= at }):]
}

// lineEnd returns where the next line begins, and whether only blanks and comments come between.
func lineEnd(tokens hclsyntax.Tokens) (next int, last bool) {
	for _, t := range tokens {
		switch {
		case t.Type == hclsyntax.TokenNewline, t.Type == hclsyntax.TokenComment && bytes.HasSuffix(t.Bytes, []byte("\n")):
			return t.Range.End.Byte, true
		case t.Type != hclsyntax.TokenComment:
			return t.Range.Start.Byte, false
		}
	}
	return 0, false
}

// set gives an attribute a value, and adds it if the block lacks it.
func (d *draft) set(name, value string) {
	if attr := d.syntax.Body.Attributes[name]; attr != nil {
		d.splice(splice{attr.Expr.Range().Start.Byte, attr.Expr.Range().End.Byte, value})
		return
	}
	d.unfold()
	anchor := d.anchor()
	at, _ := lineEnd(d.from(anchor.SrcRange.End.Byte))
	line := indentAt(d.text, anchor.SrcRange.Start.Byte) + name + " = " + value + d.newline
	// A line right under others would have to line up with them, and they with it.
	if !strings.Contains(value, "\n") {
		line = d.newline + line
	}
	d.splice(insertion(at, line))
}

// anchor is the attribute that a new one follows: the last of the paragraph that states sharing, or else of the block.
// Every block that is edited has an attribute.
func (d *draft) anchor() *hclsyntax.Attribute {
	attrs := slices.SortedFunc(maps.Values(d.syntax.Body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
	last := len(attrs) - 1
	for i, attr := range attrs {
		if slices.Contains(sharingAttributes(), attr.Name) {
			last = i
		}
	}
	for last+1 < len(attrs) && attrs[last+1].SrcRange.Start.Line == attrs[last].SrcRange.End.Line+1 {
		last++
	}
	return attrs[last]
}

// unfold puts the attribute of a one-line block on a line of its own, as such a block can hold no other.
func (d *draft) unfold() {
	open, end := d.syntax.OpenBraceRange.End.Byte, d.syntax.CloseBraceRange.Start.Byte
	if _, last := lineEnd(d.from(open)); !last {
		d.splice(splice{open, afterBlanks(d.text, open), d.newline + "  "}, splice{beforeBlanks(d.text, end), end, d.newline})
	}
}

// remove takes attributes out. A comment on the same line stays.
func (d *draft) remove(names ...string) {
	for _, name := range names {
		attr := d.syntax.Body.Attributes[name]
		if attr == nil {
			continue
		}
		start, end := attr.SrcRange.Start.Byte, afterBlanks(d.text, attr.SrcRange.End.Byte)
		if line, first := lineStart(d.text, start); first && breakAt(d.text, end) > 0 {
			start, end = line, end+breakAt(d.text, end)
			// A paragraph that is gone takes its blank line along.
			above := strings.TrimSuffix(d.text[:start], d.newline)
			if strings.HasSuffix(above, "\n") && (breakAt(d.text, end) > 0 || d.text[end] == '}') {
				start = len(above)
			}
		}
		d.splice(cut(start, end))
	}
}

// breakAt is the length of the line end at an offset, or 0.
func breakAt(text string, at int) int {
	switch {
	case strings.HasPrefix(text[at:], "\n"):
		return 1
	case strings.HasPrefix(text[at:], "\r\n"):
		return 2
	}
	return 0
}
