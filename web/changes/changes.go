package changes

import (
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/consent"
)

const (
	// changesPerPage is small, as each change comes with all of its steps.
	changesPerPage = 25
	// producersInTitle is the most that a change's title names before it counts them.
	producersInTitle = 3
)

// changesView is the list of changes, or the inbox.
type changesView struct {
	ledger.List[ledger.Change]
	Graph    *topology.Graph
	Inbox    bool
	Producer *topology.Ref
	Filtered bool
}

func (s *server) showChanges(p *ui.Page) error {
	page := ledger.Page{Limit: changesPerPage, Cursor: p.Value("cursor")}
	if p.Value("view") == "inbox" {
		inbox, err := s.Changes.Inbox(p.Ctx, p.Who, p.Org, page)
		if err != nil {
			return err
		}
		return p.Render(changesPage(p.Frame, changesView{List: inbox, Graph: p.View.Graph, Inbox: true}))
	}
	v := changesView{Graph: p.View.Graph}
	var filter change.Filter
	status, err := ui.Choice(p, "status", ledger.ChangeStatuses())
	if err != nil {
		return err
	}
	if status != "" {
		filter.Status, v.Filtered = []ledger.ChangeStatus{status}, true
	}
	if producer := p.Value("producer"); producer != "" {
		w, err := p.View.Recall(producer)
		if err != nil {
			return err
		}
		v.Producer, filter.Producer, v.Filtered = new(w.Ref()), w.ID, true
	}
	if v.List, err = s.Changes.List(p.Ctx, p.Who, p.Org, filter, page); err != nil {
		return err
	}
	return p.Render(changesPage(p.Frame, v))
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
				return consent.TallySteps(c.PlanSteps())
			}
		}
		return consent.TallyActions(c.PlanSteps()) + " on " + plan.List(names)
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

// standing is how a change stands, as its page and the list both show it.
type standing struct {
	Label, Tone string
	// Denied and Stuck are those of ledger.Change.LockedOut.
	Denied []string
	Stuck  bool
}

func standingOf(g *topology.Graph, c ledger.Change) standing {
	s := standing{Label: ui.Words(c.Status), Tone: changeTone(c.Status)}
	s.Denied, s.Stuck = c.LockedOut(g)
	switch {
	case s.Stuck:
		s.Label, s.Tone = "locked out", "danger"
	case len(s.Denied) > 0:
		s.Tone = "warn"
	case c.Ending() != "" && !c.Status.Running():
		s.Label = string(c.Ending())
		if !slices.ContainsFunc(c.Steps, func(step ledger.Step) bool { return step.Sent }) {
			s.Tone = ""
		}
	}
	return s
}

func changeTone(status ledger.ChangeStatus) string {
	switch status {
	case ledger.ChangeApplied:
		return "ok"
	case ledger.ChangeProposed, ledger.ChangeAwaitingCode, ledger.ChangeQueued, ledger.ChangeApplying:
		return "info"
	case ledger.ChangePartial:
		return "warn"
	case ledger.ChangeFailed:
		return "danger"
	}
	return ""
}
