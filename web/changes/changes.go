package web

import (
	"net/url"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/paging"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/change"
)

const (
	// changesPerPage is small, as each change comes with all of its steps.
	changesPerPage = 25
	// producersInTitle is the most that a change's title names before it counts them.
	producersInTitle = 3
)

func (s *server) changeRoutes(r chi.Router) {
	r.Get("/changes", s.inOrg(s.showChanges))
	r.Get("/changes/{id}", s.inOrg(s.showChange))
	r.Post("/changes/{id}", s.inOrg(s.decideChange))
}

func (f *frame) changeHref(id string, pairs ...string) string {
	return f.href("/changes/"+url.PathEscape(id), pairs...)
}

func changeStatuses() []ledger.ChangeStatus {
	return []ledger.ChangeStatus{
		ledger.ChangeProposed, ledger.ChangeQueued, ledger.ChangeApplying, ledger.ChangeApplied,
		ledger.ChangePartial, ledger.ChangeFailed, ledger.ChangeRejected,
	}
}

// changesView is the list of changes, or the inbox.
type changesView struct {
	paging.List[ledger.Change]
	Inbox bool
	// Paging belongs to the inbox, which is held in memory.
	Paging   pageOfList
	Producer *topology.Ref
	Filtered bool
}

func (s *server) showChanges(p *page) error {
	if p.value("view") == "inbox" {
		inbox, err := s.Changes.Inbox(p.ctx, p.who, p.Org)
		if err != nil {
			return err
		}
		v := changesView{Inbox: true}
		v.Items, v.Paging = paginate(p.URL, "page", changesPerPage, inbox)
		return p.render(changesPage(p.frame, v))
	}
	var v changesView
	var filter change.Filter
	if status := ledger.ChangeStatus(p.value("status")); slices.Contains(changeStatuses(), status) {
		filter.Status, v.Filtered = []ledger.ChangeStatus{status}, true
	} else if status != "" {
		return problem.New(problem.Invalid, "invalid_status", "%.50q is no status of a change: use one of %s.", status, changeStatuses())
	}
	if producer := p.value("producer"); producer != "" {
		v.Producer = new(refNamed(p.view.Graph, producer, ""))
		filter.Producer, v.Filtered = v.Producer.ID, true
	}
	var err error
	if v.List, err = s.Changes.List(p.ctx, p.who, p.Org, filter, paging.Page{Limit: changesPerPage, Cursor: p.value("cursor")}); err != nil {
		return err
	}
	return p.render(changesPage(p.frame, v))
}

// changeTitle says in a few words what a change does.
func changeTitle(c ledger.Change) string {
	if len(c.Steps) != 1 {
		var names []string
		for _, s := range c.Steps {
			if !slices.Contains(names, s.ProducerName) {
				names = append(names, s.ProducerName)
			}
			if len(names) > producersInTitle {
				return tallySteps(c.PlanSteps())
			}
		}
		return tallyActions(c.PlanSteps()) + " on " + plan.List(names)
	}
	switch s := c.Steps[0]; {
	case s.Action == plan.Grant:
		return "Let " + s.ConsumerName + " read " + s.ProducerName
	case s.Action == plan.Revoke:
		return "Stop " + s.ConsumerName + " reading " + s.ProducerName
	case s.Sharing == "" || s.Sharing == s.PlannedFrom && s.Consumers != nil:
		return "Set the consumers of " + s.ProducerName
	case s.PlannedFrom.Broader(s.Sharing):
		return "Narrow " + s.ProducerName + " to " + string(s.Sharing) + " sharing"
	default:
		return "Set " + s.ProducerName + " to " + string(s.Sharing) + " sharing"
	}
}

func changeTone(status ledger.ChangeStatus) string {
	switch status {
	case ledger.ChangeApplied:
		return "ok"
	case ledger.ChangeProposed, ledger.ChangeQueued, ledger.ChangeApplying:
		return "info"
	case ledger.ChangePartial:
		return "warn"
	case ledger.ChangeFailed:
		return "danger"
	}
	return ""
}
