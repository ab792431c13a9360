package drawing

import (
	"math"
	"strings"
	"unicode"

	"github.com/weir/weir/internal/domain/layout"
)

// Sizes in pixels, which go with the type sizes in js/graph/style.js. A longer label is cut short there.
const (
	labelType, groupType, detailType = 13.5, 14.5, 11
	boldStretch                      = 1.13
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
	label := labelType
	switch {
	case n.Shape == Group:
		label = groupType * boldStretch
	case n.Focus:
		label *= boldStretch
	}
	text := max(ems(n.Label)*label, ems(n.Detail)*detailType, ems(n.Badge)*detailType)
	n.Width, n.Height = math.Round(min(max(text+padding, minWidth), maxWidth)), oneLine
	if n.Detail != "" {
		n.Height = twoLines
	}
}

// ems estimates the width of text in a sans-serif font.
func ems(text string) float64 {
	var width float64
	for _, r := range text {
		switch {
		case strings.ContainsRune("fijlrt-.,: ", r):
			width += 0.38
		case strings.ContainsRune("mwMW", r) || r > unicode.MaxLatin1:
			width += 0.92
		case unicode.IsLower(r):
			width += 0.59
		default:
			width += 0.66
		}
	}
	return width
}
