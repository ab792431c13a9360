package drawing

import (
	"math"
	"unicode/utf8"

	"github.com/weir/weir/internal/layout"
)

// Sizes in pixels, which go with the type sizes in js/graph/style.js. A longer label is cut short there.
const (
	labelChar, groupChar, detailChar = 7.3, 8.3, 6.0
	padding                          = 20
	minWidth, maxWidth               = 72, 300
	oneLine, twoLines                = 30, 48
)

func (b *builder) place() {
	boxes := make([]layout.Node, len(b.Nodes))
	for i, n := range b.Nodes {
		n.measure()
		boxes[i] = layout.Node{ID: n.ID, Width: n.Width, Height: n.Height, Group: n.Color, Name: n.Label}
	}
	var edges []layout.Edge
	for _, line := range b.Lines {
		if !line.Weak {
			edges = append(edges, layout.Edge{From: line.From, To: line.To})
		}
	}
	points := layout.Place(boxes, edges)
	for _, n := range b.Nodes {
		n.X, n.Y = points[n.ID].X, points[n.ID].Y
	}
}

func (n *Node) measure() {
	width := func(text string, char float64) float64 { return float64(utf8.RuneCountInString(text)) * char }
	char := labelChar
	if n.Shape == Group {
		char = groupChar
	}
	text := max(width(n.Label, char), width(n.Detail, detailChar), width(n.Badge, detailChar))
	n.Width, n.Height = math.Round(min(max(text+padding, minWidth), maxWidth)), oneLine
	if n.Detail != "" {
		n.Height = twoLines
	}
}
