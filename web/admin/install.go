package admin

import (
	"cmp"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/service/install"
	"github.com/weir/weir/web/ui"
)

// installTab is the page of one callback, and the words in which it differs from the other's.
type installTab struct {
	Callback          install.Callback
	Path, Title, Lead string
	// Noun is the callback in a sentence, Done what its workspaces are, and Subjects what a job of it counts.
	Noun, Done, Subjects string
}

var (
	webhookTab = installTab{
		Callback: install.Webhook, Path: "/webhooks", Title: "Webhooks", Noun: "the webhook", Done: "covered", Subjects: "projects and workspaces",
		Lead: "A workspace that is covered by a webhook tells Weir about each run, so a new read shows up within seconds instead of at the next sync.",
	}
	runTaskTab = installTab{
		Callback: install.RunTask, Path: "/webhooks/run-task", Title: "Run task", Noun: "the run task", Done: "checked", Subjects: "workspaces",
		Lead: "With the run task, Weir checks each run before and after its plan, and gives a new workspace its access first.",
	}
)

// installView is a callback and the workspaces that it covers.
type installView struct {
	installTab
	install.Coverage
	Rows   []install.Item
	Paging ui.PageOfList
	// Target is the search as a selector of what to change. It is empty for a search by bare words.
	Target         string
	SelectErr, Err error
}

func (v installView) isTask() bool { return v.Callback == install.RunTask }

// globalIsOn is also true while the global task's URL or secret is out of date.
func (v installView) globalIsOn() bool { return v.Global.Calls || v.Global.Status == install.Outdated }

// installer serves one tab.
type installer struct {
	*ui.Site
	tab installTab
}

func (s installer) show(p *ui.Page) error { return s.render(p, nil) }

func (s installer) render(p *ui.Page, refusal error) error {
	status, err := ui.Choice(p, "status", install.Statuses())
	if err != nil {
		return err
	}
	search := p.Value("select")
	v := installView{installTab: s.tab, Err: refusal, Target: targetOf(search)}
	v.Coverage, err = s.Install.Coverage(p.Ctx, p.Who, p.Org, s.tab.Callback, install.Selection{Query: search, Status: status})
	if ui.BadSearch(err) {
		v.SelectErr = err
		v.Coverage, err = s.Install.Coverage(p.Ctx, p.Who, p.Org, s.tab.Callback, install.Selection{})
	}
	if err != nil {
		return err
	}
	v.Rows, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, v.Workspaces)
	return p.RenderStatus(ui.StatusOf(cmp.Or(refusal, v.SelectErr)), installPage(p.Frame, v))
}

func targetOf(search string) string {
	target := cmp.Or(search, "name:*")
	if _, err := selector.ParseStrict(target); err != nil {
		return ""
	}
	return target
}

func (s installer) edit(p *ui.Page) error {
	status, err := ui.Choice(p, "status", install.Statuses())
	if err != nil {
		return err
	}
	request := install.Request{Callback: s.tab.Callback, Global: p.Value("global") != "", Enforcement: p.Value("enforcement")}
	if !request.Global {
		request.Selection = install.Selection{Query: p.Value("target"), Status: status}
	}
	switch p.Value("do") {
	case "install":
		err = s.Install.Install(p.Ctx, p.Who, p.Org, request)
	case "remove":
		err = s.Install.Remove(p.Ctx, p.Who, p.Org, request)
	default:
		err = ui.UnknownButton()
	}
	switch {
	case ui.Refused(err):
		return s.render(p, err)
	case err != nil:
		return err
	}
	return p.Redirect(p.Href(s.tab.Path, "select", p.Value("select")))
}

func statusTone(status install.Status) string {
	switch status {
	case install.Covered:
		return "ok"
	case install.Installing, install.Removing:
		return "info"
	case install.Outdated:
		return "warn"
	case install.Failed:
		return "danger"
	}
	return ""
}
