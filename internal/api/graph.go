package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/topology"
)

type edgeJSON struct {
	Kind         topology.Kind         `json:"kind" enum:"grant,read,trigger"`
	Producer     refJSON               `json:"producer"`
	Consumer     refJSON               `json:"consumer"`
	FirstSeen    time.Time             `json:"first_seen"`
	Addresses    []string              `json:"addresses,omitempty" doc:"On a read: the data sources that make it."`
	StateSerial  *int64                `json:"state_serial,omitempty" doc:"On a read: the serial of the consumer's state that shows it. Left out if only a scan does."`
	Sources      []topology.ReadSource `json:"sources,omitempty" enum:"state,code" doc:"On a read: where it was seen."`
	Disagreement string                `json:"disagreement,omitempty" doc:"On a read that only one of code and state shows, though both are known: which says what."`
	ChangeID     string                `json:"change_id,omitempty" doc:"On a grant made through Weir: the change that made it."`
	Rule         string                `json:"rule,omitempty" doc:"On a grant made by a rule: its name."`
	ExpiresAt    *time.Time            `json:"expires_at,omitempty" doc:"On a grant that ends: when."`
}

type edgeListJSON struct {
	List[edgeJSON]
	Moment
	Coverage
}

type graphJSON struct {
	Workspaces []Node     `json:"workspaces"`
	Edges      []edgeJSON `json:"edges"`
	Coverage
}

type edgesInput struct {
	OrgParams
	SelectParams
	KindParams
	PageParams
	AtParams
	Format string `query:"format" enum:"json,csv" default:"json"`
}

type graphInput struct {
	OrgParams
	SelectParams
	KindParams
	Format string `query:"format" enum:"json,dot,mermaid" default:"json"`
}

func (s *server) graphRoutes() {
	tags := []string{tagWorkspaces}
	register(s, huma.Operation{
		OperationID: "list-edges", Method: http.MethodGet, Path: orgPath + "/edges", Tags: tags,
		Summary: "List the edges with either end selected", Responses: formats[edgeListJSON](s, mediaCSV),
		Description: "Broad sharing makes no edges. The CSV holds every edge, not one page, and one row for each broadly shared producer. " +
			"With at, kind must be grant, and the selector picks workspaces as they were then.",
	}, s.listEdges)
	register(s, huma.Operation{
		OperationID: "get-graph", Method: http.MethodGet, Path: orgPath + "/graph", Tags: tags,
		Summary: "Get the selected workspaces and the edges among them", Responses: formats[graphJSON](s, mediaDOT, mediaText),
		Description: "Mermaid comes as text/plain.",
	}, s.getGraph)
}

func (s *server) listEdges(ctx context.Context, in *edgesInput) (*formatted, error) {
	sel, err := s.openSelectionAt(ctx, in.Org, in.Select, in.Kind, in.AtParams)
	if err != nil {
		return nil, err
	}
	if in.Format == "csv" {
		return exportGraph(in.Format, sel)
	}
	list, err := listOf(sel.EdgesTouching(sel.picked, sel.kinds), in.PageParams, edgeKey, newEdge)
	coverage := readCoverage(sel.Graph)
	if sel.Past != nil {
		coverage = pastCoverage(sel.View)
	}
	return &formatted{Body: edgeListJSON{list, newMoment(sel.View), coverage}}, err
}

func (s *server) getGraph(ctx context.Context, in *graphInput) (*formatted, error) {
	sel, err := s.openSelection(ctx, in.Org, in.Select, in.Kind)
	if err != nil {
		return nil, err
	}
	if in.Format != "json" {
		return exportGraph(in.Format, sel)
	}
	edges := sel.EdgesAmong(sel.picked, sel.kinds)
	return &formatted{Body: graphJSON{convert(sel.picked, newNode), convert(edges, newEdge), readCoverage(sel.Graph)}}, nil
}

func exportGraph(format string, sel selection) (*formatted, error) {
	file, err := export.Graph(format, sel.Graph, sel.picked, sel.kinds)
	return download(file.MediaType, file.Name, file.Content), err
}

func readCoverage(g *topology.Graph) Coverage { return newCoverage(g.Coverage(), g.CoverageNotes()) }

func edgeKey(e *topology.Edge) string {
	p := e.ProducerRef()
	if p.ID == "" {
		p.ID = p.Host + "/" + p.Organization + "/" + p.Name
	}
	return string(e.Kind) + " " + p.ID + " " + e.Consumer.ID
}

func newEdge(e *topology.Edge) edgeJSON {
	j := edgeJSON{Kind: e.Kind, Producer: newRef(e.ProducerRef()), Consumer: refOf(e.Consumer), FirstSeen: e.FirstSeen.UTC()}
	switch e.Kind {
	case topology.KindRead:
		j.Addresses, j.Sources, j.Disagreement = e.Addresses(), e.Sources(), e.Disagreement()
		if e.InState() {
			j.StateSerial = &e.Consumer.Inspected.Serial
		}
	case topology.KindGrant:
		j.ChangeID, j.Rule, j.ExpiresAt = e.Grant.ChangeID, e.Grant.Rule, optionalTime(e.Grant.ExpiresAt)
	}
	return j
}
