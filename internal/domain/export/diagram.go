package export

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/domain/plaintext"
	"github.com/weir/weir/internal/domain/topology"
)

// DOT writes a Graphviz graph. An end of an edge that is not among the workspaces is drawn too.
func DOT(w io.Writer, workspaces []*topology.Workspace, edges []*topology.Edge) error {
	styles := map[topology.Kind]string{
		topology.KindGrant: "dashed", topology.KindRead: "solid", topology.KindTrigger: "dotted",
	}
	d, out := newDiagram(workspaces, edges), bufio.NewWriter(w)
	fmt.Fprint(out, "digraph weir {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n")
	for i, n := range d.nodes {
		fmt.Fprintf(out, "  n%d [label=\"%s\"];\n", i, n.label(dotText))
	}
	for _, l := range d.links {
		fmt.Fprintf(out, "  n%d -> n%d [label=\"%s\", style=%s];\n", l.from, l.to, l.kind, styles[l.kind])
	}
	fmt.Fprint(out, "}\n")
	return out.Flush()
}

// dotText also escapes what Graphviz expands within a label: backslash sequences and entities.
func dotText(text string) string {
	var b strings.Builder
	for _, r := range plaintext.Clean(text) {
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

// Mermaid writes a flowchart. An end of an edge that is not among the workspaces is drawn too.
func Mermaid(w io.Writer, workspaces []*topology.Workspace, edges []*topology.Edge) error {
	arrows := map[topology.Kind]string{topology.KindGrant: "-.->", topology.KindRead: "-->", topology.KindTrigger: "==>"}
	d, out := newDiagram(workspaces, edges), bufio.NewWriter(w)
	fmt.Fprint(out, "flowchart LR\n")
	for i, n := range d.nodes {
		fmt.Fprintf(out, "  n%d[\"%s\"]\n", i, n.label(mermaidText))
	}
	for _, l := range d.links {
		fmt.Fprintf(out, "  n%d %s|%s| n%d\n", l.from, arrows[l.kind], l.kind, l.to)
	}
	return out.Flush()
}

// mermaidText writes as an entity code all but what names are made of, as a label is read as both Markdown and HTML.
func mermaidText(text string) string {
	runes := []rune(plaintext.Clean(text))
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

// diagram numbers its nodes, so that no name is ever an identifier.
type diagram struct {
	nodes   []diagramNode
	links   []link
	numbers map[topology.Ref]int
}

type diagramNode struct{ name, remark string }

type link struct {
	from, to int
	kind     topology.Kind
}

func (n diagramNode) label(escape func(string) string) string {
	if n.remark == "" {
		return escape(n.name)
	}
	return escape(n.name) + " (" + n.remark + ")"
}

func newDiagram(workspaces []*topology.Workspace, edges []*topology.Edge) *diagram {
	d := &diagram{numbers: map[topology.Ref]int{}}
	for _, w := range workspaces {
		d.workspace(w)
	}
	for _, e := range edges {
		d.links = append(d.links, link{from: d.producer(e), to: d.workspace(e.Consumer), kind: e.Kind})
	}
	return d
}

// workspace remarks on the permissions that have no edges to show them.
func (d *diagram) workspace(w *topology.Workspace) int {
	n := diagramNode{name: w.Name}
	if w.Sharing.Broad() {
		n.remark = string(w.Sharing) + " sharing"
	} else if !w.GrantsKnown {
		n.remark = "grants unknown"
	}
	return d.number(w.Ref(), n)
}

func (d *diagram) producer(e *topology.Edge) int {
	if e.Producer != nil {
		return d.workspace(e.Producer)
	}
	ref := e.ProducerRef()
	n := diagramNode{ref.Name, "not found"}
	if e.Outside {
		n = diagramNode{ref.Host + "/" + ref.Organization + "/" + ref.Name, "outside"}
	}
	ref.Name, ref.Organization = strings.ToLower(ref.Name), strings.ToLower(ref.Organization)
	return d.number(ref, n)
}

func (d *diagram) number(key topology.Ref, n diagramNode) int {
	if _, ok := d.numbers[key]; !ok {
		d.numbers[key], d.nodes = len(d.nodes), append(d.nodes, n)
	}
	return d.numbers[key]
}
