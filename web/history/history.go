package web

import (
	"time"

	"github.com/weir/weir/internal/domain/paging"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
)

// historyView is an organization's events.
type historyView struct {
	paging.List[topology.Event]
	Workspace *topology.Ref
	// Filters is the address's filters as name and value pairs, which the REST API takes too.
	Filters   []string
	SelectErr error
}

func (s *server) showHistory(p *page) error {
	var v historyView
	for _, name := range []string{"select", "workspace", "action", "source", "since", "until"} {
		if value := p.value(name); value != "" {
			v.Filters = append(v.Filters, name, value)
		}
	}
	filter := catalog.EventFilter{
		Select: p.value("select"), Action: topology.EventAction(p.value("action")), Source: topology.Source(p.value("source")),
	}
	if id := p.value("workspace"); id != "" {
		v.Workspace = new(refNamed(p.view.Graph, id, ""))
		filter.Workspace = v.Workspace.ID
	}
	var err error
	if filter.Since, err = p.day("since", 0); err != nil {
		return err
	}
	if filter.Until, err = p.day("until", 24*time.Hour-time.Microsecond); err != nil {
		return err
	}
	v.List, v.SelectErr = s.Catalog.Events(p.ctx, p.who, p.Org, filter, paging.Page{Limit: pageSize, Cursor: p.value("cursor")})
	if v.SelectErr != nil && !badSearch(v.SelectErr) {
		return v.SelectErr
	}
	return p.renderStatus(statusOf(v.SelectErr), historyPage(p.frame, v))
}

// day reads a date field as the moment that lies intoDay after its start in UTC. An empty field is the zero time.
func (p *page) day(name string, intoDay time.Duration) (time.Time, error) {
	if p.value(name) == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, p.value(name))
	if err != nil {
		return day, problem.New(problem.Invalid, "invalid_date", "%.50q is no date: give %s as year-month-day, such as 2026-01-31.", p.value(name), name)
	}
	return day.Add(intoDay), nil
}
