package history

import (
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/web/ui"
)

// historyView is an organization's events.
type historyView struct {
	ledger.List[topology.Event]
	Workspace *topology.Ref
	// Filters is the address's filters as name and value pairs, which the REST API takes too.
	Filters   []string
	SelectErr error
}

func (s *server) showHistory(p *ui.Page) error {
	var v historyView
	var err error
	filter := history.EventFilter{Select: p.Value("select")}
	if filter.Action, err = ui.Choice(p, "action", topology.OrgActions()); err != nil {
		return err
	}
	if filter.Source, err = ui.Choice(p, "source", []topology.Source{topology.SourceWeir, topology.SourceOutside}); err != nil {
		return err
	}
	for _, name := range []string{"select", "workspace", "action", "source", "since", "until"} {
		if value := strings.TrimSpace(p.URL.Query().Get(name)); value != "" {
			v.Filters = append(v.Filters, name, value)
		}
	}
	if name := p.Value("workspace"); name != "" {
		w, err := p.View.Recall(name)
		if err != nil {
			return err
		}
		v.Workspace, filter.Workspace = new(w.Ref()), w.ID
	}
	if filter.Since, filter.Until, err = history.ParsePeriod(p.Value("since"), p.Value("until")); err != nil {
		return err
	}
	v.List, v.SelectErr = s.History.Events(p.Ctx, p.Who, p.Org, filter, ledger.Page{Limit: ui.PageSize, Cursor: p.Value("cursor")})
	if v.SelectErr != nil && !ui.BadSearch(v.SelectErr) {
		return v.SelectErr
	}
	return p.RenderStatus(ui.StatusOf(v.SelectErr), historyPage(p.Frame, v))
}
