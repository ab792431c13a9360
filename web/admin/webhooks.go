package web

import (
	"cmp"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/service/webhook"
)

func (s *server) webhookRoutes(r chi.Router) {
	r.Get("/webhooks", s.inOrg(s.showWebhooks))
	r.Post("/webhooks", s.inOrg(s.editWebhooks))
}

// webhooksView is the webhook and the workspaces that it covers.
type webhooksView struct {
	webhook.Coverage
	Rows   []webhook.Item
	Paging pageOfList
	// Target is the search as a selector of what to change. It is empty for a search by bare words.
	Target         string
	SelectErr, Err error
}

func webhookStatuses() []webhook.Status {
	return []webhook.Status{webhook.Covered, webhook.Uncovered, webhook.Outdated, webhook.Failed, webhook.Installing, webhook.Removing}
}

func (s *server) showWebhooks(p *page) error { return s.renderWebhooks(p, nil) }

func (s *server) renderWebhooks(p *page, refusal error) error {
	v, search := webhooksView{Err: refusal}, p.value("select")
	var err error
	if v.Coverage, err = s.Webhooks.Coverage(p.ctx, p.who, p.Org, search); badSearch(err) {
		v.SelectErr = err
		v.Coverage, err = s.Webhooks.Coverage(p.ctx, p.who, p.Org, "")
	}
	if err != nil {
		return err
	}
	if _, err := selector.ParseStrict(cmp.Or(search, "name:*")); err == nil {
		v.Target = cmp.Or(search, "name:*")
	}
	rows := v.Workspaces
	if status := webhook.Status(p.value("status")); status != "" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(item webhook.Item) bool { return item.Status != status })
	}
	v.Rows, v.Paging = paginate(p.URL, "page", pageSize, rows)
	return p.renderStatus(statusOf(cmp.Or(refusal, v.SelectErr)), webhooksPage(p.frame, v))
}

func (s *server) editWebhooks(p *page) error {
	var err error
	switch p.value("do") {
	case "install":
		err = s.Webhooks.Install(p.ctx, p.who, p.Org, p.value("target"))
	case "remove":
		err = s.Webhooks.Remove(p.ctx, p.who, p.Org, p.value("target"))
	default:
		err = unknownButton()
	}
	switch {
	case refused(err):
		return s.renderWebhooks(p, err)
	case err != nil:
		return err
	}
	return p.redirect(p.href("/webhooks", "select", p.value("select")))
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
