package export

import (
	"io"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// Diagram is boxes and arrows for another tool to draw. Boxes are numbered, so that no name is ever an identifier.
type Diagram struct {
	Boxes []Box
	Links []Link
	// Caption says what the diagram lacks.
	Caption []string
}

// LeftOut is the caption for the kinds of edge that are switched off, so that a missing line does not pass for none.
func LeftOut(shown topology.Kinds) []string {
	var caption []string
	for _, kind := range []topology.Kind{topology.KindRead, topology.KindGrant, topology.KindTrigger} {
		if !shown.Has(kind) {
			caption = append(caption, string(kind)+"s are not shown")
		}
	}
	return caption
}

// Box is a node. Its remarks follow its name in brackets.
type Box struct {
	Name    string
	Remarks []string
	Look
}

// Link is an arrow from one index of Boxes to another. It must have a Stroke.
type Link struct {
	From, To int
	Label    string
	Look
}

// Look is how a box or a link is drawn. What is empty is left to the tool.
type Look struct {
	Stroke Stroke
	Color  Color
}

// Stroke is a style of line.
type Stroke string

// The strokes, by their names in DOT.
const (
	Solid  Stroke = "solid"
	Dashed Stroke = "dashed"
	Dotted Stroke = "dotted"
	Bold   Stroke = "bold"
)

// Color is a colour that can be read on white.
type Color string

// The colours.
const (
	Red    Color = "#b3281f"
	Amber  Color = "#a86a00"
	Blue   Color = "#2f6fd0"
	Purple Color = "#a347c4"
	Grey   Color = "#6b7585"
)

func (b Box) label(escape func(string) string) string {
	if len(b.Remarks) == 0 {
		return escape(b.Name)
	}
	return escape(b.Name) + " (" + byWord(escape, strings.Join(b.Remarks, ", ")) + ")"
}

// byWord escapes a sentence but for its spaces and the commas before them, so that the file can be read too.
func byWord(escape func(string) string, sentence string) string {
	words := strings.Split(sentence, " ")
	for i, word := range words {
		bare := strings.TrimRight(word, ",")
		words[i] = escape(bare) + word[len(bare):]
	}
	return strings.Join(words, " ")
}

// DOT writes a Graphviz graph with an arrow for each edge. An end that is not among the workspaces is drawn too.
func DOT(w io.Writer, workspaces []*topology.Workspace, edges []*topology.Edge) error {
	return edgeByEdge(workspaces, edges).DOT(w)
}

// Mermaid writes the same as a flowchart.
func Mermaid(w io.Writer, workspaces []*topology.Workspace, edges []*topology.Edge) error {
	return edgeByEdge(workspaces, edges).Mermaid(w)
}

// numbering is a diagram while its boxes are numbered.
type numbering struct {
	Diagram
	numbers map[topology.Ref]int
}

func edgeByEdge(workspaces []*topology.Workspace, edges []*topology.Edge) Diagram {
	strokes := map[topology.Kind]Stroke{topology.KindGrant: Dashed, topology.KindRead: Solid, topology.KindTrigger: Dotted}
	d := &numbering{numbers: map[topology.Ref]int{}}
	for _, w := range workspaces {
		d.workspace(w)
	}
	for _, e := range edges {
		d.Links = append(d.Links, Link{From: d.producer(e), To: d.workspace(e.Consumer), Label: string(e.Kind), Look: Look{Stroke: strokes[e.Kind]}})
	}
	return d.Diagram
}

// workspace remarks on the permissions that have no edges to show them.
func (d *numbering) workspace(w *topology.Workspace) int {
	box := Box{Name: w.Name}
	if w.Sharing.Broad() {
		box.Remarks = []string{string(w.Sharing) + " sharing"}
	} else if !w.GrantsKnown {
		box.Remarks = []string{"grants unknown"}
	}
	return d.number(w.Ref(), box)
}

func (d *numbering) producer(e *topology.Edge) int {
	if e.Producer != nil {
		return d.workspace(e.Producer)
	}
	ref := e.ProducerRef()
	box := Box{Name: ref.Name, Remarks: []string{"not found"}}
	if e.Outside {
		box = Box{Name: ref.Host + "/" + ref.Organization + "/" + ref.Name, Remarks: []string{"outside"}}
	}
	ref.Name, ref.Organization = strings.ToLower(ref.Name), strings.ToLower(ref.Organization)
	return d.number(ref, box)
}

func (d *numbering) number(key topology.Ref, box Box) int {
	if _, ok := d.numbers[key]; !ok {
		d.numbers[key], d.Boxes = len(d.Boxes), append(d.Boxes, box)
	}
	return d.numbers[key]
}
