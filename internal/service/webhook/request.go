package webhook

import (
	"context"
	"net/netip"
	"net/url"
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
)

// Install starts a job that has the selected workspaces notify Weir. The selector is strict: name:* selects all.
func (s *Service) Install(ctx context.Context, who rights.Principal, org string, sel Selection) error {
	return s.request(ctx, who, org, sel, store.WebhookInstall)
}

// Remove starts a job that undoes Install for the selected workspaces, and for no others.
func (s *Service) Remove(ctx context.Context, who rights.Principal, org string, sel Selection) error {
	return s.request(ctx, who, org, sel, store.WebhookRemove)
}

func (s *Service) request(ctx context.Context, who rights.Principal, org string, sel Selection, action store.WebhookAction) error {
	if err := who.RequireAdmin(org); err != nil {
		return err
	}
	if err := s.obstacle(action); err != nil {
		return err
	}
	strict, err := selector.ParseStrict(sel.Query)
	if err != nil {
		return err
	}
	view, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return err
	}
	picked, err := strict.Select(view.Graph, nil)
	if err != nil {
		return err
	}
	if len(picked) == 0 {
		return problem.New(problem.Invalid, "nothing_selected", "The selector %q picks no workspace. Use name:* for all of them.", sel.Query)
	}
	return s.store.RequestWebhooks(ctx, org, who.Name, func(current map[string]store.Webhook) ([]store.WebhookRequest, error) {
		if picked = s.withStatus(picked, current, sel.Status); len(picked) == 0 {
			return nil, problem.New(problem.Invalid, "nothing_selected", "None of the selected workspaces has the status %s now.", sel.Status)
		}
		return requests(view.Graph, picked, current, action), nil
	})
}

func (s *Service) obstacle(action store.WebhookAction) error {
	return Obstacle(s.options.ReadOnly, action == store.WebhookInstall, s.url, s.options.UpstreamURL)
}

// Obstacle says why upstream cannot be told to call Weir at an address, or to stop. It is nil if it can.
func Obstacle(readOnly, installing bool, address, upstreamURL string) error {
	switch {
	case readOnly:
		return hcp.ErrReadOnly
	case installing && isLocal(address) && !isLocal(upstreamURL):
		return problem.New(problem.Conflict, "public_url_missing",
			"The upstream API cannot deliver to %s. Set WEIR_PUBLIC_URL to an address at which it can reach Weir.", address)
	}
	return nil
}

// isLocal reports whether the URL means something only on its own machine.
func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "" || u.Hostname() == "localhost" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// requests turns an action on workspaces into actions on projects and workspaces.
func requests(g *topology.Graph, picked []*topology.Workspace, current map[string]store.Webhook, action store.WebhookAction) []store.WebhookRequest {
	var list []store.WebhookRequest
	onWorkspace := func(w *topology.Workspace, action store.WebhookAction) {
		list = append(list, store.WebhookRequest{SubjectID: w.ID, SubjectName: w.Name, Action: action})
	}
	isPicked := map[string]bool{}
	for _, w := range picked {
		isPicked[w.ID] = true
	}

	byProject := map[string]bool{}
	for _, w := range picked {
		project := w.Project
		if _, decided := byProject[project.ID]; !decided && project.ID != "" {
			others := slices.DeleteFunc(slices.Clone(g.Members(project.ID)), func(m *topology.Workspace) bool { return isPicked[m.ID] })
			byProject[project.ID] = len(others) == 0 || covering(current[project.ID])
			if byProject[project.ID] {
				list = append(list, store.WebhookRequest{SubjectID: project.ID, SubjectName: project.Name, IsProject: true, Action: action})
			}
			if byProject[project.ID] && action == store.WebhookRemove {
				// Those that stay covered each need a configuration of their own.
				for _, other := range others {
					onWorkspace(other, store.WebhookInstall)
				}
			}
		}
		// Removal looks at every workspace, and so also finds what a lost database had installed.
		if action == store.WebhookRemove || !byProject[project.ID] || covering(current[w.ID]) {
			onWorkspace(w, action)
		}
	}
	if action == store.WebhookRemove && len(picked) == len(g.Workspaces()) {
		list = append(list, emptiedProjects(g, current)...)
	}
	return list
}

// emptiedProjects removes the configurations that no selector reaches, as their projects have no workspace left.
func emptiedProjects(g *topology.Graph, current map[string]store.Webhook) []store.WebhookRequest {
	var list []store.WebhookRequest
	for _, h := range current {
		if h.IsProject && covering(h) && len(g.Members(h.SubjectID)) == 0 {
			h.Action = store.WebhookRemove
			list = append(list, h.WebhookRequest)
		}
	}
	return list
}

// covering reports whether h is installed, or will be once its request is carried out.
func covering(h store.Webhook) bool {
	if h.Pending {
		return h.Action == store.WebhookInstall
	}
	return h.Installed()
}
