package workspaces

import (
	"cmp"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/web/ui"
)

// pastView is a workspace on a date. Workspace is nil if Weir did not know it then.
type pastView struct {
	ui.Dates
	Name                 string
	Workspace            *topology.Workspace
	Consumers, Producers pastSide
	Teams                teamsView
}

// pastSide is who could read a workspace, or what it could read.
type pastSide struct {
	Peers  []topology.Peer
	Shifts []past.Shift
	// Unknown says that a consumer list had not been fetched on the date, and EitherUnknown on one of the two.
	Unknown, EitherUnknown bool
}

func (s *server) showPast(p *ui.Page) error {
	name := p.Param("ws")
	dates, err := s.OpenDates(p, history.About{Names: []string{name}, Audience: true, People: true})
	if err != nil {
		return err
	}
	v := pastView{Dates: dates, Name: p.View.Named(name, "").Name}
	if dates.Refusal != nil {
		return p.RenderStatus(ui.StatusOf(dates.Refusal), pastPage(p.Frame, v))
	}
	v.Workspace, err = dates.At.Workspace(name)
	other, _ := dates.Versus.Workspace(name)
	w := cmp.Or(v.Workspace, other)
	if w == nil {
		v.Dates = ui.Dates{Refusal: err}
		return p.RenderStatus(ui.StatusOf(err), pastPage(p.Frame, v))
	}
	// By id from here on: the name may have meant another workspace on the other date.
	if w.ID != name {
		return p.Redirect(ui.WithQuery(p.WorkspaceHref(w.ID), p.URL.Query()))
	}
	v.Name = w.Name
	v.Consumers = newPastSide(dates, w.ID, (*topology.Graph).Consumers, (*topology.Graph).ConsumerListsUnknown)
	v.Producers = newPastSide(dates, w.ID, (*topology.Graph).Producers, (*topology.Graph).ProducerListsUnknown)
	if v.Teams, err = s.teamsOf(p, dates.At, v.Workspace); err != nil {
		return err
	}
	return p.Render(pastPage(p.Frame, v))
}

func newPastSide(
	dates ui.Dates, id string,
	peers func(*topology.Graph, *topology.Workspace) []topology.Peer, unknown func(*topology.Graph, *topology.Workspace) int,
) pastSide {
	var side pastSide
	found := map[*organization.View][]topology.Peer{}
	for _, v := range []*organization.View{dates.At, dates.Versus} {
		if w, existed := v.Find(id); existed {
			found[v] = peers(v.Graph, w)
			if unknown(v.Graph, w) > 0 {
				side.Unknown, side.EitherUnknown = side.Unknown || v == dates.At, true
			}
		}
	}
	before, after := dates.InOrder()
	side.Peers, side.Shifts = found[dates.At], past.Shifts(found[before], found[after])
	return side
}
