package admin

import (
	"cmp"

	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/web/ui"
)

const runTaskPath = "/webhooks/run-task"

// runTaskView is the run task and the workspaces that it covers.
type runTaskView struct {
	runtask.Coverage
	Rows   []runtask.Item
	Paging ui.PageOfList
	// Target is that of a webhooksView.
	Target         string
	SelectErr, Err error
}

func (s *server) showRunTask(p *ui.Page) error { return s.renderRunTask(p, nil) }

func (s *server) renderRunTask(p *ui.Page, refusal error) error {
	status, err := ui.Choice(p, "status", webhook.Statuses())
	if err != nil {
		return err
	}
	v := runTaskView{Err: refusal, Target: targetOf(p.Value("select"))}
	if v.Coverage, err = s.RunTask.Coverage(p.Ctx, p.Who, p.Org, webhook.Selection{Query: p.Value("select"), Status: status}); ui.BadSearch(err) {
		v.SelectErr = err
		v.Coverage, err = s.RunTask.Coverage(p.Ctx, p.Who, p.Org, webhook.Selection{})
	}
	if err != nil {
		return err
	}
	v.Rows, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, v.Workspaces)
	return p.RenderStatus(ui.StatusOf(cmp.Or(refusal, v.SelectErr)), runTaskPage(p.Frame, v))
}

func (s *server) editRunTask(p *ui.Page) error {
	status, err := ui.Choice(p, "status", webhook.Statuses())
	if err != nil {
		return err
	}
	target := runtask.Target{Global: p.Value("global") != ""}
	if !target.Global {
		target.Selection = webhook.Selection{Query: p.Value("target"), Status: status}
	}
	switch p.Value("do") {
	case "install":
		err = s.RunTask.Install(p.Ctx, p.Who, p.Org, target, p.Value("enforcement"))
	case "remove":
		err = s.RunTask.Remove(p.Ctx, p.Who, p.Org, target)
	default:
		err = ui.UnknownButton()
	}
	if ui.Refused(err) {
		return s.renderRunTask(p, err)
	} else if err != nil {
		return err
	}
	return p.Redirect(p.Href(runTaskPath, "select", p.Value("select")))
}
