package admin

import (
	"cmp"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/web/ui"
)

// webhooksView is the webhook and the workspaces that it covers.
type webhooksView struct {
	webhook.Coverage
	Rows   []webhook.Item
	Paging ui.PageOfList
	// Target is the search as a selector of what to change. It is empty for a search by bare words.
	Target         string
	SelectErr, Err error
}

func (s *server) showWebhooks(p *ui.Page) error { return s.renderWebhooks(p, nil) }

func (s *server) renderWebhooks(p *ui.Page, refusal error) error {
	v, search := webhooksView{Err: refusal}, p.Value("select")
	status, err := ui.Choice(p, "status", webhook.Statuses())
	if err != nil {
		return err
	}
	if v.Coverage, err = s.Webhooks.Coverage(p.Ctx, p.Who, p.Org, webhook.Selection{Query: search, Status: status}); ui.BadSearch(err) {
		v.SelectErr = err
		v.Coverage, err = s.Webhooks.Coverage(p.Ctx, p.Who, p.Org, webhook.Selection{})
	}
	if err != nil {
		return err
	}
	v.Target = targetOf(search)
	v.Rows, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, v.Workspaces)
	return p.RenderStatus(ui.StatusOf(cmp.Or(refusal, v.SelectErr)), webhooksPage(p.Frame, v))
}

func targetOf(search string) string {
	target := cmp.Or(search, "name:*")
	if _, err := selector.ParseStrict(target); err != nil {
		return ""
	}
	return target
}

func (s *server) editWebhooks(p *ui.Page) error {
	status, err := ui.Choice(p, "status", webhook.Statuses())
	if err != nil {
		return err
	}
	switch listed := (webhook.Selection{Query: p.Value("target"), Status: status}); p.Value("do") {
	case "install":
		err = s.Webhooks.Install(p.Ctx, p.Who, p.Org, listed)
	case "remove":
		err = s.Webhooks.Remove(p.Ctx, p.Who, p.Org, listed)
	default:
		err = ui.UnknownButton()
	}
	switch {
	case ui.Refused(err):
		return s.renderWebhooks(p, err)
	case err != nil:
		return err
	}
	return p.Redirect(p.Href("/webhooks", "select", p.Value("select")))
}

func webhookTone(status webhook.Status) string {
	switch status {
	case webhook.Covered:
		return "ok"
	case webhook.Installing, webhook.Removing:
		return "info"
	case webhook.Outdated:
		return "warn"
	case webhook.Failed:
		return "danger"
	}
	return ""
}
