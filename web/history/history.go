package history

import (
	"time"

	"github.com/weir/weir/internal/domain/paging"
	"github.com/weir/weir/internal/domain/problem"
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
		v.Workspace = new(ui.RefNamed(p.View.Graph, id, ""))
		filter.Workspace = v.Workspace.ID
	}
	var err error
	if filter.Since, err = formDay(p, "since", 0); err != nil {
		return err
	}
	if filter.Until, err = formDay(p, "until", 24*time.Hour-time.Microsecond); err != nil {
		return err
	}
	v.List, v.SelectErr = s.Catalog.Events(p.Ctx, p.Who, p.Org, filter, paging.Page{Limit: ui.PageSize, Cursor: p.Value("cursor")})
	if v.SelectErr != nil && !ui.BadSearch(v.SelectErr) {
		return v.SelectErr
	}
	return p.RenderStatus(ui.StatusOf(v.SelectErr), historyPage(p.Frame, v))
}

// formDay reads a date field as the moment that lies intoDay after its start in UTC. An empty field is the zero time.
func formDay(p *ui.Page, name string, intoDay time.Duration) (time.Time, error) {
	if p.Value(name) == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, p.Value(name))
	if err != nil {
		return day, problem.New(problem.Invalid, "invalid_date", "%.50q is no date: give %s as year-month-day, such as 2026-01-31.", p.Value(name), name)
	}
	return day.Add(intoDay), nil
}
