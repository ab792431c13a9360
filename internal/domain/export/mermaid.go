package export

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/prose"
)

// Mermaid writes d as a flowchart.
func (d Diagram) Mermaid(w io.Writer) error {
	// Mermaid has three kinds of arrow. A trigger, which is dotted elsewhere, takes the thick one.
	arrows := map[Stroke]string{Solid: "-->", Dashed: "-.->", Dotted: "==>", Bold: "==>"}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "flowchart LR\n")
	for i, box := range d.Boxes {
		fmt.Fprintf(out, "  n%d[\"%s\"]\n", i, box.label(mermaidText))
	}
	for _, l := range d.Links {
		fmt.Fprintf(out, "  n%d %s|%s| n%d\n", l.From, arrows[l.Stroke], byWord(mermaidText, l.Label), l.To)
	}
	if len(d.Caption) > 0 {
		fmt.Fprintf(out, "  caption[\"%s\"]\n  style caption fill:none,stroke:none\n", byWord(mermaidText, strings.Join(d.Caption, " · ")))
	}
	for i, box := range d.Boxes {
		if style := mermaidStyle(box.Look); style != "" {
			fmt.Fprintf(out, "  style n%d %s\n", i, style)
		}
	}
	for i, l := range d.Links {
		if l.Color != "" {
			fmt.Fprintf(out, "  linkStyle %d stroke:%s\n", i, l.Color)
		}
	}
	return out.Flush()
}

func mermaidStyle(look Look) string {
	var parts []string
	if look.Color != "" {
		parts = append(parts, "stroke:"+string(look.Color))
	}
	if stroke, ok := map[Stroke]string{Dashed: "stroke-dasharray:6 4", Dotted: "stroke-dasharray:2 3", Bold: "stroke-width:3px"}[look.Stroke]; ok {
		parts = append(parts, stroke)
	}
	return strings.Join(parts, ",")
}

// mermaidText writes as an entity code all but what names are made of, as a label is read as both Markdown and HTML.
func mermaidText(text string) string {
	runes := []rune(prose.Clean(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	for i, r := range runes {
		if inWord(i) || strings.ContainsRune("-_./", r) && inWord(i-1) && inWord(i+1) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
