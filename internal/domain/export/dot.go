package export

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/weir/weir/internal/prose"
)

// DOT writes d as a Graphviz graph.
func (d Diagram) DOT(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, "digraph weir {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n")
	if len(d.Caption) > 0 {
		fmt.Fprintf(out, "  label=\"%s\";\n", dotText(strings.Join(d.Caption, " · ")))
	}
	for i, box := range d.Boxes {
		var style string
		if box.Stroke != "" {
			style = fmt.Sprintf(`, style="rounded,%s"`, box.Stroke)
		}
		fmt.Fprintf(out, "  n%d [label=\"%s\"%s%s];\n", i, box.label(dotText), style, dotColor(box.Color))
	}
	for _, l := range d.Links {
		fmt.Fprintf(out, "  n%d -> n%d [label=\"%s\", style=%s%s];\n", l.From, l.To, dotText(l.Label), l.Stroke, dotColor(l.Color))
	}
	fmt.Fprint(out, "}\n")
	return out.Flush()
}

func dotColor(c Color) string {
	if c == "" {
		return ""
	}
	return fmt.Sprintf(`, color="%s", fontcolor="%[1]s"`, c)
}

// dotText also escapes what Graphviz expands within a label: backslash sequences and entities.
func dotText(text string) string {
	var b strings.Builder
	for _, r := range prose.Clean(text) {
		switch r {
		case '\\', '"':
			b.WriteString(`\` + string(r))
		case '&', '<', '>':
			fmt.Fprintf(&b, "&#%d;", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
