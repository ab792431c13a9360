package history

import (
	"github.com/weir/weir/internal/domain/paging"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/web/ui"
)

// historyView is an organization's events.
type historyView struct {
	paging.List[topology.Event]
	Workspace *topology.Ref
	// Filters is the address's filters as name and value pairs, which the REST API takes too.
	Filters   []string
	SelectErr error
}

func (s *server) showHistory(p *ui.Page) error {
	var v historyView
	for _, name := range []string{"select", "workspace", "action", "source", "since", "until"} {
		if value := p.Value(name); value != "" {
			v.Filters = append(v.Filters, name, value)
		}
	}
	filter := catalog.EventFilter{
		Select: p.Value("select"), Action: topology.EventAction(p.Value("action")), Source: topology.Source(p.Value("source")),
	}
	if id := p.Value("workspace"); id != "" {
		v.Workspace = new(p.View.Named(id, ""))
		filter.Workspace = v.Workspace.ID
	}
	var err error
	if filter.Since, filter.Until, err = catalog.ParsePeriod(p.Value("since"), p.Value("until")); err != nil {
		return err
	}
	v.List, v.SelectErr = s.Catalog.Events(p.Ctx, p.Who, p.Org, filter, paging.Page{Limit: ui.PageSize, Cursor: p.Value("cursor")})
	if v.SelectErr != nil && !ui.BadSearch(v.SelectErr) {
		return v.SelectErr
	}
	return p.RenderStatus(ui.StatusOf(v.SelectErr), historyPage(p.Frame, v))
}
