package web

import (
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/web/ui"
)

func showStatus(p *ui.Page) error { return p.Render(ui.StatusRegions(p.Frame)) }

func (s *server) startSync(p *ui.Page) error {
	if err := s.Sync.FullSync(p.Ctx, p.Who, p.Org, p.Value("confirm_missing") == "true"); err != nil {
		return err
	}
	if back := p.Value("return"); back != "" {
		return p.Redirect(auth.ReturnTo(back))
	}
	return p.Redirect(p.Href("/overview"))
}
