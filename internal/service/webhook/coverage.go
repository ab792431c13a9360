package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

const (
	noteCap   = "A workspace can have at most 20 notification configurations, and Weir's takes one of them unless its project is covered."
	noteToken = "Installing takes a user or team token with admin rights on the workspaces. Organization tokens cannot manage notifications."
)

// Coverage tells an admin which of the selected workspaces notify Weir. An empty selector selects all.
func (s *Service) Coverage(ctx context.Context, who rights.Principal, org string, sel Selection) (Coverage, error) {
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
	webhooks, err := s.store.Webhooks(ctx, org)
	if err != nil {
		return Coverage{}, err
	}

	c := Coverage{URL: s.url, Job: progress(webhooks), Notes: []string{noteCap, noteToken}}
	if who.CanAdmin(rights.AllOrgs) {
		c.Secret = s.secret
	}
	if err := s.obstacle(store.WebhookInstall); err != nil {
		c.Obstacle = err.Error()
	}
	local := 0
	for _, w := range s.withStatus(picked, webhooks, sel.Status) {
		item := s.item(w, webhooks[w.ID], webhooks[w.Project.ID])
		c.Workspaces = append(c.Workspaces, item)
		if item.Notifies {
			c.Covered++
		}
		if w.ExecutionMode == "local" {
			local++
		}
	}
	if local > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Workspaces with local execution (%d of these) send no notifications, covered or not.", local))
	}
	return c, nil
}

// withStatus keeps the workspaces that have this status, or all if it is empty.
func (s *Service) withStatus(list []*topology.Workspace, webhooks map[string]store.Webhook, status Status) []*topology.Workspace {
	return slices.DeleteFunc(slices.Clone(list), func(w *topology.Workspace) bool {
		return status != "" && s.item(w, webhooks[w.ID], webhooks[w.Project.ID]).Status != status
	})
}

// item joins a workspace's own webhook and its project's. Either may be zero.
func (s *Service) item(w *topology.Workspace, own, project store.Webhook) Item {
	item := Item{
		Workspace: w, Status: Uncovered, CheckedAt: cmp.Or(own.CheckedAt, project.CheckedAt),
		Error: cmp.Or(s.trouble(own, project), s.trouble(project, own)), Notifies: s.works(own) || s.works(project),
	}
	switch {
	case s.current(project):
		item.Status, item.Via, item.CheckedAt = Covered, "project", project.CheckedAt
	case s.current(own):
		item.Status, item.Via = Covered, "workspace"
	case own.Installed() || project.Installed():
		item.Status = Outdated
	}
	switch {
	case awaits(own, store.WebhookInstall) || awaits(project, store.WebhookInstall):
		item.Status = Installing
	case awaits(own, store.WebhookRemove) || awaits(project, store.WebhookRemove) && !s.current(own):
		item.Status = Removing
	case item.Error != "":
		item.Status = Failed
	}
	return item
}

// trouble is h's error, unless it failed to install where other does the same job,
// or is a project's that was not removed while this workspace was meant to stay covered.
func (s *Service) trouble(h, other store.Webhook) string {
	spare := h.Action == store.WebhookInstall && s.current(other) && other.Error == ""
	if spare || h.IsProject && h.Action == store.WebhookRemove && other.Action == store.WebhookInstall {
		return ""
	}
	return h.Error
}

// works reports whether h is current, and no later attempt to install it has failed.
func (s *Service) works(h store.Webhook) bool {
	return s.current(h) && (h.Error == "" || h.Action == store.WebhookRemove)
}

// current reports whether h is installed with today's URL and secret.
func (s *Service) current(h store.Webhook) bool {
	return h.Installed() && h.URL == s.url && h.SecretDigest == s.digest
}

func awaits(h store.Webhook, action store.WebhookAction) bool { return h.Pending && h.Action == action }

func progress(webhooks map[string]store.Webhook) Progress {
	var p Progress
	for _, h := range webhooks {
		if !h.InJob {
			continue
		}
		p.Total++
		if !h.Pending {
			p.Done++
			if h.Error != "" {
				p.Failed++
			}
		}
	}
	return p
}
