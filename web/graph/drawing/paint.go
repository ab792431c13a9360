package drawing

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/weir/weir/internal/domain/topology"
)

// paletteSize is the number of colours, "c0" and up, that the style sheet has.
const paletteSize = 10

// Swatch is one entry of the legend. Color is empty for the entry that stands for all the rest.
type Swatch struct{ Label, Color string }

// paint colours each node whose members are all of one class.
func (b *builder) paint() {
	by := cmp.Or(b.options.Color, ByProject)
	classOf, sizes := map[*Node]string{}, map[string]int{}
	for _, n := range b.Nodes {
		if len(n.Members) == 0 {
			continue
		}
		name := by.class(n.Members[0])
		if n.Open == (Range{By: by, From: name, To: name}).String() || !slices.ContainsFunc(n.Members, func(w *topology.Workspace) bool { return by.class(w) != name }) {
			classOf[n] = name
			sizes[name] += len(n.Members)
		}
	}
	colors := map[string]string{}
	for _, s := range b.palette(by, sizes) {
		colors[s.Label] = s.Color
		// A group that bears the name of its class explains its own colour.
		if slices.ContainsFunc(b.Nodes, func(n *Node) bool { return classOf[n] == s.Label && n.Label != s.Label }) {
			b.Legend = append(b.Legend, s)
		}
	}
	uncolored := false
	for _, n := range b.Nodes {
		n.Color = colors[classOf[n]]
		uncolored = uncolored || n.Color == "" && len(n.Members) > 0
	}
	if uncolored && len(b.Legend) > 0 {
		b.Legend = append(b.Legend, Swatch{Label: "others, or mixed"})
	}
}

// palette gives a class the same colour in every view if the organization has few enough.
// Otherwise the colours go to the largest classes in this view.
func (b *builder) palette(by Dimension, sizes map[string]int) []Swatch {
	var swatches []Swatch
	if by == BySharing {
		for _, mode := range []topology.Sharing{topology.SharingExplicit, topology.SharingProject, topology.SharingGlobal} {
			swatches = append(swatches, Swatch{Label: string(mode), Color: string(mode)})
		}
		return swatches
	}
	names, few := by.classNames(b.graph.Workspaces(), paletteSize)
	if !few {
		names = slices.SortedFunc(maps.Keys(sizes), func(x, y string) int { return cmp.Or(sizes[y]-sizes[x], compareNames(x, y)) })
		names = names[:min(len(names), paletteSize)]
	}
	slices.SortFunc(names, compareNames)
	for i, name := range names {
		swatches = append(swatches, Swatch{Label: name, Color: "c" + strconv.Itoa(i)})
	}
	return swatches
}
