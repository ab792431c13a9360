package changes

import (
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/web/ui"
)

func (s *server) draftUndo(p *ui.Page, d *draft) error {
	d.Title, d.Undo = "Undo a change", p.Value("undo")
	d.Lead = "This plan reverses each step that changed something, starting with the last. " + d.Lead
	c, err := s.Changes.Get(p.Ctx, p.Who, p.Org, d.Undo)
	if err != nil {
		return err
	}
	d.DefaultReason = "Undo: " + changeTitle(c)
	err = d.set(s.Changes.PreviewUndo(p.Ctx, p.Who, p.Org, d.Undo, p.Value("rest") != ""))
	if problem.Code(err) != "superseded" {
		return err
	}
	if _, blocked := c.Inverse(p.View.Graph, true); blocked == nil {
		d.Offers = append(d.Offers, ui.Tab{Label: "Undo the rest", Href: replan(p.Frame, "undo", d.Undo, "rest", "1")})
	}
	d.Offers = append(d.Offers, ui.Tab{Label: "See what has changed since", Href: p.Href("/history", "since", c.CreatedAt.UTC().Format("2006-01-02"))})
	return err
}

func (s *server) draftRetry(p *ui.Page, d *draft) error {
	d.Title, d.Lead = "Retry a change", "This plan holds the steps that did not go through, checked against how things stand now. "+d.Lead
	again, c, err := s.Changes.PreviewRetry(p.Ctx, p.Who, p.Org, p.Value("retry"))
	d.Undo, d.DefaultReason = c.UndoOf, c.Reason
	return d.set(again, err)
}
