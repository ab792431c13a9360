package graph

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/graph/drawing"
	"github.com/weir/weir/web/graph/figure"
	"github.com/weir/weir/web/ui"
)

// The directions in which a focus reaches. They are also the selector's terms.
const (
	graphUpstream   = "upstream"
	graphAround     = "around"
	graphDownstream = "downstream"
)

// graphDepth is how far a focus reaches unless the address says otherwise.
const graphDepth = "2"

// graphQuery is what an address asks to see.
type graphQuery struct {
	drawing.Options
	Select string
	// Direction and Depth bound the view around Focus. Depth is a number or "all".
	Direction, Depth string
	Table            bool
}

// graphView is the graph page.
type graphView struct {
	graphQuery
	*drawing.Drawing
	// Refusal is why the selector picks nothing, if it is not valid.
	Refusal error
	Total   int
	TagKeys []string
	// Lacks says which edges may be missing.
	Lacks []string
	Panel panel
	// Rest, if set, is all that the table lists.
	Rest  *rest
	Shown *organization.View
}

func (s *server) showGraph(p *ui.Page) error {
	q, err := parseGraphQuery(p.View, p.URL)
	if err != nil {
		return err
	}
	v := graphView{graphQuery: q, Shown: p.View, Total: len(p.View.Workspaces()), TagKeys: tagKeys(p.View.Graph), Lacks: graphLacks(p.View.Graph, q.Kinds)}
	v.Drawing, v.Refusal = q.draw(p.View)
	if v.Refusal != nil {
		v.Drawing = drawing.Draw(p.View.Graph, nil, drawing.Options{})
	}
	v.Rest = restOf(p, v.Drawing)
	if v.Panel, err = s.newPanel(p, v.Drawing); err != nil {
		return err
	}
	return p.RenderStatus(ui.StatusOf(v.Refusal), graphPage(p.Frame, v))
}

// drawAddress draws what the request's address asks for.
func drawAddress(p *ui.Page) (*drawing.Drawing, graphQuery, error) {
	q, err := parseGraphQuery(p.View, p.URL)
	if err != nil {
		return nil, q, err
	}
	d, err := q.draw(p.View)
	return d, q, err
}

func parseGraphQuery(v *organization.View, u *url.URL) (graphQuery, error) {
	get := u.Query().Get
	q := graphQuery{
		Options: drawing.Options{Fold: drawing.Dimension(get("fold")), Color: drawing.Dimension(get("color")), Neighbours: true},
		Select:  strings.TrimSpace(get("select")), Table: get("view") == "table",
		Direction: cmp.Or(get("direction"), graphAround), Depth: cmp.Or(get("depth"), graphDepth),
	}
	err := q.validate()
	if err != nil {
		return q, err
	}
	if q.Kinds, err = topology.ParseKinds(get("kind")); err != nil {
		return q, err
	}
	if v.Past != nil {
		q.Kinds = topology.Kinds{topology.KindGrant}
	}
	if q.Open, err = figure.OpenedGroups(u); err != nil {
		return q, err
	}
	if focus := get("focus"); focus != "" {
		q.Focus, err = v.RecallPresent(focus)
		q.Neighbours = false
	}
	return q, err
}

func (q graphQuery) validate() error {
	refuse := func(name, value, want string) error {
		return problem.New(problem.Invalid, "invalid_view", "This address has an unknown %s, %q. Use %s.", name, value, want)
	}
	depth, err := strconv.Atoi(q.Depth)
	switch {
	case q.Fold != "" && q.Fold != drawing.Unfolded && !q.Fold.Valid():
		return refuse("fold", string(q.Fold), "project, sharing, tag:KEY or none")
	case q.Color != "" && !q.Color.Valid():
		return refuse("color", string(q.Color), "project, sharing or tag:KEY")
	case !slices.Contains([]string{graphUpstream, graphAround, graphDownstream}, q.Direction):
		return refuse("direction", q.Direction, "upstream, around or downstream")
	case q.Depth != "all" && (err != nil || depth < 1):
		return refuse("depth", q.Depth, "a number from 1, or all")
	}
	return nil
}

func (q graphQuery) draw(v *organization.View) (*drawing.Drawing, error) {
	selected, err := v.Search(q.Select, q.Kinds)
	if err != nil {
		return nil, err
	}
	parsed, _ := selector.Parse(q.Select) // It has picked the workspaces, so it parses.
	parsed = parsed.FollowRenames(v.Graph)
	if len(selected) == 0 {
		// The box of a missing workspace is drawn beside those that read it.
		selected = parsed.ReadersOfMissing(v.Graph)
	}
	if q.Focus != nil {
		selected = q.withinReach(v.Graph, selected)
	} else {
		q.centre(v.Graph, parsed, selected)
	}
	return drawing.Draw(v.Graph, selected, q.Options), nil
}

// centre finds the workspace that a search is about. One that names its own reach, as around:NAME@1 does, gets no more than that.
func (q *graphQuery) centre(g *topology.Graph, parsed selector.Selector, selected []*topology.Workspace) {
	anchors := parsed.Anchors()
	q.Neighbours = len(anchors) == 0
	if len(anchors) == 1 {
		q.Focus, _ = g.Find(anchors[0])
	} else if len(selected) == 1 {
		q.Focus = selected[0]
	}
}

// withinReach lists the focus, and those of the selected workspaces that it reaches.
func (q graphQuery) withinReach(g *topology.Graph, selected []*topology.Workspace) []*topology.Workspace {
	depth, _ := strconv.Atoi(q.Depth) // "all" gives 0, which is no limit.
	reached := map[*topology.Workspace]bool{}
	for direction, opposite := range map[topology.Direction]string{topology.Upstream: graphDownstream, topology.Downstream: graphUpstream} {
		if q.Direction != opposite {
			for _, w := range g.Reach(q.Focus, direction, q.Kinds, depth) {
				reached[w] = true
			}
		}
	}
	within := []*topology.Workspace{q.Focus}
	for _, w := range selected {
		if reached[w] && w != q.Focus {
			within = append(within, w)
		}
	}
	return g.Sorted(within)
}

// graphLayers lists the edge kinds in the order of their buttons.
func graphLayers() topology.Kinds {
	return topology.Kinds{topology.KindRead, topology.KindGrant, topology.KindTrigger}
}

// toggled is the kind parameter with one layer switched. Switching off the last brings back all.
func (q graphQuery) toggled(layer topology.Kind) string {
	var on []string
	for _, kind := range graphLayers() {
		if q.Kinds.Has(kind) != (kind == layer) {
			on = append(on, string(kind))
		}
	}
	if len(on) == len(graphLayers()) {
		return ""
	}
	return strings.Join(on, ",")
}

// title names the view before any group is opened.
func (q graphQuery) title() string {
	switch {
	case q.Focus != nil:
		return q.Focus.Name
	case q.Select != "":
		return q.Select
	}
	return "All workspaces"
}

// tagKeys lists the keys that have values, which are those worth folding or colouring by.
func tagKeys(g *topology.Graph) []string {
	var keys []string
	for _, t := range g.Tags() {
		if t.Value != "" {
			keys = append(keys, t.Key)
		}
	}
	return slices.Compact(keys)
}

// graphLacks says which of the layers on show are not whole, so that a missing line does not pass for none.
func graphLacks(g *topology.Graph, kinds topology.Kinds) []string {
	known := ui.CountKnown(g)
	var lacks []string
	for _, kind := range graphLayers() {
		if n := len(g.Workspaces()) - known[kind]; n > 0 && kinds.Has(kind) {
			lacks = append(lacks, string(kind)+"s unknown for "+ui.Count(n, "workspace"))
		}
	}
	return lacks
}
