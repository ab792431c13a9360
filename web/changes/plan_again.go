package changes

import (
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/ui"
)

func (s *server) draftUndo(p *ui.Page, d *draft) error {
	d.Title, d.Follows.Undo = "Undo a change", p.Value("undo")
	d.Lead = "This plan reverses each step that changed something, starting with the last. " + d.Lead
	c, err := s.Changes.Get(p.Ctx, p.Who, p.Org, d.Follows.Undo)
	if err != nil {
		return err
	}
	d.DefaultReason = "Undo: " + changeTitle(c)
	err = d.set(s.Changes.PreviewUndo(p.Ctx, p.Who, p.Org, d.Follows.Undo, p.Value("rest") != ""))
	if code := problem.Code(err); code != "superseded" && code != "forbidden_by_rule" {
		return err
	}
	if change.Undoable(p.View, c) {
		d.Offers = append(d.Offers, ui.Tab{Label: "Undo the rest", Href: replan(p.Frame, "undo", d.Follows.Undo, "rest", "1")})
	}
	d.Offers = append(d.Offers, ui.Tab{Label: "See what has changed since", Href: p.Href("/history", "since", c.CreatedAt.UTC().Format("2006-01-02"))})
	return err
}

func (s *server) draftRetry(p *ui.Page, d *draft) error {
	d.Title, d.Lead = "Retry a change", "This plan holds the steps that did not go through, checked against how things stand now. "+d.Lead
	again, c, err := s.Changes.PreviewRetry(p.Ctx, p.Who, p.Org, p.Value("retry"))
	d.Follows, d.DefaultReason = change.Follows{Undo: c.UndoOf, Retry: c.ID}, c.Reason
	return d.set(again, err)
}
