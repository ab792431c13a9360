package history

import (
	"cmp"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/web/ui"
)

// compareView is the difference between two dates.
type compareView struct {
	ui.Dates
	past.Difference
	SelectErr error
	// Allowed counts the pairs that could read on the earlier date and on the later.
	Allowed [2]int
}

func (s *server) showComparison(p *ui.Page) (err error) {
	var v compareView
	if !p.AsksAboutPast() {
		return p.Render(comparePage(p.Frame, v))
	}
	if v.Dates, err = s.OpenDates(p, history.About{}); err != nil {
		return err
	}
	if v.Refusal == nil {
		before, after := v.InOrder()
		v.Difference, v.SelectErr = organization.Compare(before, after, p.Value("select"))
		if ui.Failed(v.SelectErr) {
			return v.SelectErr
		}
		v.Allowed = [2]int{before.Exposure(before.Workspaces()).Allowed, after.Exposure(after.Workspaces()).Allowed}
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(v.Refusal, v.SelectErr)), comparePage(p.Frame, v))
}
