package drawing

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/web/graph/layout"
)

// Sizes in pixels, which go with those in js/graph/style.js and elements.js.
const (
	labelType, boldType, remarkType = 13, 14.5 * bolder, 12
	bolder                          = 1.13
	rowHeight                       = 15
	padX, padY, boldPadY            = 18, 13, 21
	minWidth, maxLabelWidth         = 72, 240
	maxLabelRows                    = 7
)

func (b *builder) place() {
	boxes := make([]layout.Node, len(b.Nodes))
	for i, n := range b.Nodes {
		boxes[i] = layout.Node{ID: n.ID, Width: n.Least, Height: n.Height, Group: n.Color, Name: n.Label}
	}
	var edges []layout.Edge
	for _, line := range b.Lines {
		if !line.Weak {
			edges = append(edges, line.edge())
		}
	}
	placed := layout.Place(boxes, edges)
	for _, n := range b.Nodes {
		box := placed.Boxes[n.ID]
		n.X, n.Y, n.Width = box.X, box.Y, box.Width
	}
	for _, line := range b.Lines {
		for _, p := range placed.Paths[line.edge()] {
			line.Path = append(line.Path, [2]float64{p.X, p.Y})
		}
	}
}

func (l *Line) edge() layout.Edge {
	return layout.Edge{From: l.From, To: l.To, Style: string(l.Meaning)}
}

func (n *Node) measure() {
	size, pad := float64(labelType), padY
	if n.Shape == Group || n.Focus {
		size, pad = boldType, boldPadY
	}
	n.Rows = wrap(n.Label, maxLabelWidth/size)
	var width float64
	for _, row := range n.Rows {
		width = max(width, ems(row)*size)
	}
	for _, r := range n.Remarks {
		needs := ems(r.Text) * remarkType
		if r.Tone == Danger {
			needs *= bolder
		}
		width = max(width, min(needs, maxLabelWidth))
	}
	if n.Beyond != nil {
		n.Beyond.Width = math.Round(ems(n.Beyond.Text)*remarkType) + 6
		width += n.Beyond.Width
	}
	n.Least, n.Height = math.Round(max(width+padX, minWidth)), float64(pad+rowHeight*(len(n.Rows)+len(n.Remarks)))
}

// wrap breaks a label into rows of at most width ems, after a hyphen or the like where it can. A workspace's name
// stays whole, since names differ anywhere. A longer text loses its middle.
func wrap(label string, width float64) []string {
	var rows []string
	for ems(label) > width {
		end, used := 0, 0.0
		for i, r := range label {
			end, used = i, used+em(r)
			if used > width {
				break
			}
		}
		if cut := strings.LastIndexAny(label[:end], "-_ ./") + 1; cut > end*3/4 {
			end = cut
		}
		rows, label = append(rows, label[:end]), label[end:]
	}
	rows = append(rows, label)
	if len(rows) > maxLabelRows {
		return slices.Concat(rows[:2], []string{"…"}, rows[len(rows)-2:])
	}
	return rows
}

// ems estimates the width of text in a sans-serif font.
func ems(text string) (width float64) {
	for _, r := range text {
		width += em(r)
	}
	return width
}

func em(r rune) float64 {
	switch {
	case strings.ContainsRune("fijlrt-.,: ", r):
		return 0.38
	case strings.ContainsRune("mwMW", r) || r > unicode.MaxLatin1:
		return 0.92
	case unicode.IsLower(r):
		return 0.59
	}
	return 0.66
}
