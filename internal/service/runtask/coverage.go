package runtask

import (
	"cmp"
	"context"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/internal/store"
)

const (
	noteFree   = "HCP Terraform's Free edition allows one run task, on at most ten workspaces."
	noteGlobal = "Only a global run task covers a workspace from the moment it is created. That needs an edition with global run tasks."
	noteToken  = "Weir's token needs the permission to manage the organization's run tasks, and those of each workspace."
	noteRuns   = "Run tasks need Terraform 1.1.9 or later, and do not run under local execution."
)

// Coverage is what an admin sees of the run task. It rests on what Weir saw when it last installed or removed.
type Coverage struct {
	// Secret is only for an admin of all organizations, as it signs for them all.
	URL, Secret string
	Strict      bool
	// Obstacle says why Install would be refused, or is empty.
	Obstacle string
	// Global is the task on the whole organization. It has no Workspace.
	Global Item
	// Workspaces are the selected ones, by name. The runs of Covered of them are checked.
	Workspaces []Item
	Covered    int
	// Job is the organization's latest, whatever the selection.
	Job webhook.Progress
	// Notes are the limits that an admin should know before installing, as sentences.
	Notes []string
}

// Item is the coverage of one workspace.
type Item struct {
	Workspace *topology.Workspace
	Status    webhook.Status
	// Enforcement is empty if its runs are not checked. Via is then too, and otherwise "workspace" or "organization".
	Enforcement, Via string
	// Error is why the latest request failed, or is being tried again.
	Error     string
	CheckedAt *time.Time
}

// installed is what is known of the task in one organization.
type installed struct {
	task        store.RunTask
	current     bool
	attachments map[string]store.Attachment
}

func (s *Service) installed(ctx context.Context, org string) (in installed, err error) {
	// The task is stored before any attachment of it is, so this order never shows one without the other.
	if in.attachments, err = s.store.Attachments(ctx, org); err == nil {
		in.task, err = s.store.RunTask(ctx, org)
	}
	in.current = s.current(in.task)
	return in, err
}

// current reports whether the task has today's URL and secret.
func (s *Service) current(t store.RunTask) bool { return t.URL == s.url && t.SecretDigest == s.digest }

// item takes the empty id for the organization.
func (in installed) item(id string) Item {
	a := in.attachments[id]
	item := Item{Status: webhook.Uncovered, Error: a.Error, CheckedAt: a.CheckedAt}
	if id != "" && a.TaskID != "" && a.TaskID == in.task.TaskID {
		item.Enforcement, item.Via = a.Enforcement, "workspace"
	}
	// The stricter of the two holds.
	if global := in.task.Global; global != "" && item.Enforcement != global && item.Enforcement != Mandatory {
		item.Enforcement, item.Via, item.CheckedAt = global, "organization", cmp.Or(in.attachments[""].CheckedAt, a.CheckedAt)
	}
	switch {
	case a.Pending && a.Installs():
		item.Status = webhook.Installing
	case a.Pending:
		item.Status = webhook.Removing
	case a.Error != "":
		item.Status = webhook.Failed
	case item.Via != "" && in.current:
		item.Status = webhook.Covered
	case item.Via != "":
		item.Status = webhook.Outdated
	}
	if !in.current {
		item.Enforcement, item.Via = "", ""
	}
	return item
}

// progress counts the oldest request that is still running and all after it, or else the latest.
func (in installed) progress() (p webhook.Progress) {
	var running, latest store.Ticket
	for _, a := range in.attachments {
		if latest = max(latest, a.Ticket); a.Pending && (running == 0 || a.Ticket < running) {
			running = a.Ticket
		}
	}
	for _, a := range in.attachments {
		if a.Ticket < cmp.Or(running, latest) {
			continue
		}
		if p.Total++; !a.Pending {
			if p.Done++; a.Error != "" {
				p.Failed++
			}
		}
	}
	return p
}

// Coverage tells an admin which of the selected workspaces have their runs checked. An empty selector selects all.
func (s *Service) Coverage(ctx context.Context, who rights.Principal, org string, sel webhook.Selection) (Coverage, error) {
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
	in, err := s.installed(ctx, view.Org.Name)
	if err != nil {
		return Coverage{}, err
	}
	c := Coverage{URL: s.url, Strict: s.options.Strict, Global: in.item(""), Job: in.progress(), Notes: []string{noteFree, noteGlobal, noteToken, noteRuns}}
	if who.CanAdmin(rights.AllOrgs) {
		c.Secret = s.secret
	}
	if err := s.obstacle(true); err != nil {
		c.Obstacle = err.Error()
	}
	c.Workspaces = in.items(picked, sel.Status)
	for _, item := range c.Workspaces {
		if item.Via != "" {
			c.Covered++
		}
	}
	return c, nil
}

// items keeps the workspaces that have a status, or all if that is empty.
func (in installed) items(workspaces []*topology.Workspace, status webhook.Status) (items []Item) {
	for _, w := range workspaces {
		if item := in.item(w.ID); status == "" || item.Status == status {
			item.Workspace = w
			items = append(items, item)
		}
	}
	return items
}

// Target is where to install or remove: on the selected workspaces, or globally. The selector is strict.
type Target struct {
	webhook.Selection
	Global bool
}

// Install starts a job that has the target's runs checked. The enforcement is advisory unless it is given.
func (s *Service) Install(ctx context.Context, who rights.Principal, org string, target Target, enforcement string) error {
	if err := who.RequireAdmin(org); err != nil {
		return err
	}
	if enforcement = cmp.Or(enforcement, Advisory); enforcement != Advisory && enforcement != Mandatory {
		return problem.New(problem.Invalid, "invalid_request", "The enforcement must be advisory or mandatory.")
	}
	return s.request(ctx, who, org, target, store.AttachmentRequest{Wanted: enforcement})
}

// Remove starts a job that undoes Install. Removing the task from every workspace also deletes it from the organization.
func (s *Service) Remove(ctx context.Context, who rights.Principal, org string, target Target) error {
	if err := who.RequireAdmin(org); err != nil {
		return err
	}
	return s.request(ctx, who, org, target, store.AttachmentRequest{Wanted: store.WantRemoved})
}

func (s *Service) request(ctx context.Context, who rights.Principal, org string, target Target, wish store.AttachmentRequest) error {
	if err := s.obstacle(wish.Installs()); err != nil {
		return err
	}
	if target.Global && target.Selection != (webhook.Selection{}) {
		return problem.New(problem.Invalid, "invalid_request", "A global run task covers every workspace, so give global or a selection, and not both.")
	} else if target.Global {
		return s.store.RequestAttachments(ctx, org, who.Name, []store.AttachmentRequest{wish})
	}
	if _, err := selector.ParseStrict(target.Query); err != nil {
		return err
	}
	view, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return err
	}
	picked, err := view.Select(target.Query, nil)
	if err != nil {
		return err
	}
	in, err := s.installed(ctx, view.Org.Name)
	if err != nil {
		return err
	}
	var requests []store.AttachmentRequest
	for _, item := range in.items(picked, target.Status) {
		requests = append(requests, store.AttachmentRequest{WorkspaceID: item.Workspace.ID, WorkspaceName: item.Workspace.Name, Wanted: wish.Wanted})
	}
	if requests == nil {
		return problem.New(problem.Invalid, "nothing_selected", "The selection holds no workspace. Use name:* for all of them.")
	}
	if !wish.Installs() && len(requests) == len(view.Workspaces()) {
		requests = append(requests, store.AttachmentRequest{Wanted: store.WantDeleted})
	}
	return s.store.RequestAttachments(ctx, org, who.Name, requests)
}

func (s *Service) obstacle(installing bool) error {
	return webhook.Obstacle(s.options.ReadOnly, installing, s.url, s.options.UpstreamURL)
}
