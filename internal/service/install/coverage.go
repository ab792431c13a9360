package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// Coverage is what an admin sees of a callback. It rests on what Weir saw when it last installed or removed.
type Coverage struct {
	// Endpoint has its secret only for an admin of all organizations, as that signs for them all.
	Endpoint
	// Obstacle says why Install would be refused, or is empty.
	Obstacle string
	// Global is the run task on the whole organization. It has no Workspace.
	Global Item
	// Workspaces are the selected ones, by name. Covered of them call Weir, and Mandatory have a mandatory task of their own.
	Workspaces         []Item
	Covered, Mandatory int
	// Job is the organization's latest, whatever the selection.
	Job Progress
	// Notes are the limits that an admin should know before installing, as sentences.
	Notes []string
}

// Item is the coverage of one workspace.
type Item struct {
	Workspace *topology.Workspace
	Status    Status
	// Via says where the callback that covers it is installed. It is empty if there is none.
	Via store.Scope
	// Calls says that its runs reach Weir, as far as Weir knows. They still do after a removal that failed.
	Calls bool
	// Enforcement is that of the run task, and empty if its runs are not checked.
	Enforcement string
	// PrePlanOnly says that the server is too old to call the run task after the plan as well.
	PrePlanOnly bool
	// Error is why the latest request failed, or is being tried again.
	Error string
	// CheckedAt is when Weir last saw what upstream has, if it ever did.
	CheckedAt *time.Time
}

// Status is how one workspace stands.
type Status string

// The statuses of a workspace.
const (
	Covered   Status = "covered"
	Uncovered Status = "uncovered"
	// Outdated has the callback with another URL or secret. Installing again corrects it.
	Outdated   Status = "outdated"
	Installing Status = "installing"
	Removing   Status = "removing"
	Failed     Status = "failed"
)

// Statuses lists every status, in the order in which filters offer them.
func Statuses() []Status { return []Status{Covered, Uncovered, Outdated, Failed, Installing, Removing} }

// Selection picks the workspaces that a selector picks and, if Status is set, that have that status.
type Selection struct {
	Query  string
	Status Status
}

// Progress counts the subjects of a job. Done includes Failed. All are zero before the first job.
type Progress struct {
	Done, Failed, Total int
}

// Running reports whether some of the job remains.
func (p Progress) Running() bool { return p.Done < p.Total }

// Coverage tells an admin which of the selected workspaces have the callback. An empty selector selects all.
func (s *Service) Coverage(ctx context.Context, who rights.Principal, org string, callback Callback, sel Selection) (Coverage, error) {
	if err := who.RequireAdmin(org); err != nil {
		return Coverage{}, err
	}
	view, err := s.catalog.Open(ctx, who, org)
	if err != nil {
		return Coverage{}, err
	}
	picked, err := view.Select(sel.Query, nil)
	if err != nil {
		return Coverage{}, err
	}
	stored, err := s.store.Installations(ctx, view.Org.Name, callback)
	if err != nil {
		return Coverage{}, err
	}
	known := s.standing(callback, stored)
	c := Coverage{Endpoint: s.options.Endpoints[callback], Workspaces: known.items(picked, sel.Status), Job: known.progress()}
	if !who.CanAdmin(rights.AllOrgs) {
		c.Secret = ""
	}
	if err := s.obstacle(callback, store.WishInstall); err != nil {
		c.Obstacle = err.Error()
	}
	if callback == RunTask {
		c.Global = known.taskItem("")
	}
	for _, item := range c.Workspaces {
		if item.Calls {
			c.Covered++
		}
		if known.BySubject[item.Workspace.ID].Enforcement == Mandatory {
			c.Mandatory++
		}
	}
	c.Notes = notes(callback, c.Workspaces)
	return c, nil
}

func notes(callback Callback, items []Item) []string {
	if callback == RunTask {
		list := []string{noteFree, noteGlobal, noteTaskToken, noteRuns}
		if slices.ContainsFunc(items, func(item Item) bool { return item.PrePlanOnly }) {
			list = append(list, noteOneStage)
		}
		return list
	}
	list := []string{noteCap, noteWebhookToken}
	local := 0
	for _, item := range items {
		if item.Workspace.ExecutionMode == "local" {
			local++
		}
	}
	if local > 0 {
		list = append(list, fmt.Sprintf("Workspaces with local execution (%d of these) send no notifications, covered or not.", local))
	}
	return list
}

// standing is what is stored of one callback in one organization, beside the URL and secret that it should have.
type standing struct {
	store.Installations
	callback    Callback
	url, digest string
}

func (s *Service) standing(callback Callback, stored store.Installations) standing {
	endpoint := s.options.Endpoints[callback]
	return standing{stored, callback, endpoint.URL, endpoint.digest()}
}

// items keeps the workspaces that have a status, or all if that is empty.
func (s standing) items(workspaces []*topology.Workspace, status Status) (items []Item) {
	for _, w := range workspaces {
		var item Item
		if s.callback == RunTask {
			item = s.taskItem(w.ID)
		} else {
			item = s.webhookItem(s.BySubject[w.ID], s.BySubject[w.Project.ID])
		}
		if status == "" || item.Status == status {
			item.Workspace = w
			items = append(items, item)
		}
	}
	return items
}

func (s standing) progress() (p Progress) {
	for _, i := range s.BySubject {
		if !i.InJob {
			continue
		}
		p.Total++
		if !i.Pending {
			p.Done++
			if i.Error != "" {
				p.Failed++
			}
		}
	}
	return p
}

func installing(i store.Installation) bool { return i.Pending && i.Wish.Installs() }

func removing(i store.Installation) bool { return i.Pending && !i.Wish.Installs() }
