package graph

import (
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/graph/drawing"
	"github.com/weir/weir/web/ui"
)

// rest is the pairs that the panel of a line, or of a box that is no workspace, had no room for.
type rest struct {
	From, To *drawing.Node
	Pairs    int
	Edges    []*topology.Edge
}

// edgesAt lists the edges behind the line from one node to another or, without to, behind all lines at one.
func edgesAt(d *drawing.Drawing, from, to string) []*topology.Edge {
	if to == "" {
		return slices.Concat(d.EdgesOf(from, ""), d.EdgesOf("", from))
	}
	return d.EdgesOf(from, to)
}

// restOf is nil if the address asks for none, or if the panel now holds them all.
func restOf(p *ui.Page, d *drawing.Drawing) *rest {
	from, to := p.Value("rest"), p.Value("rest_to")
	if from == "" {
		return nil
	}
	byPair := map[ui.Ends][]*topology.Edge{}
	edges := edgesAt(d, from, to)
	for i, e := range edges {
		pair := ui.EndsOf(edges[i : i+1])[0]
		byPair[pair] = append(byPair[pair], e)
	}
	if len(byPair) <= panelRows {
		return nil
	}
	r := &rest{From: d.Node(from), To: d.Node(to), Pairs: len(byPair) - panelRows}
	for _, pair := range ui.EndsOf(edges)[panelRows:] {
		r.Edges = append(r.Edges, byPair[pair]...)
	}
	return r
}

func (r *rest) title() string {
	if r.To == nil {
		return ui.Count(r.Pairs, "more pair") + " of " + r.From.Label
	}
	return ui.Count(r.Pairs, "more pair") + " from " + r.From.Label + " to " + r.To.Label
}
