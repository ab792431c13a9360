package workspaces

import (
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// teamsView is the teams that can get at a state, today or on a past date. It is zero where Weir reads no teams.
type teamsView struct {
	people.Answer
	On, ShowMembers bool
	ReadAt          *time.Time
}

func (s *server) teamsOf(p *ui.Page, view *organization.View, w *topology.Workspace) (teamsView, error) {
	if w == nil || !view.People.On {
		return teamsView{}, nil
	}
	readAt, err := s.Catalog.TeamsReadAt(p.Ctx, view)
	return teamsView{Answer: view.People.WhoCanRead(w), On: true, ShowMembers: p.Who.CanSeeMembers(p.Org), ReadAt: readAt}, err
}
