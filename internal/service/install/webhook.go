package install

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

const (
	noteCap          = "A workspace can have at most 20 notification configurations, and Weir's takes one of them unless its project is covered."
	noteWebhookToken = "Installing takes a user or team token with admin rights on the workspaces. Organization tokens cannot manage notifications."
)

// webhookItem joins a workspace's own webhook and its project's. Either may be zero.
func (s standing) webhookItem(own, project store.Installation) Item {
	item := Item{
		Status: Uncovered, CheckedAt: cmp.Or(own.CheckedAt, project.CheckedAt),
		Error: cmp.Or(s.trouble(own, project), s.trouble(project, own)), Calls: s.works(own) || s.works(project),
	}
	switch {
	case s.current(project):
		item.Status, item.Via, item.CheckedAt = Covered, store.OnProject, project.CheckedAt
	case s.current(own):
		item.Status, item.Via = Covered, store.OnWorkspace
	case own.Exists() || project.Exists():
		item.Status = Outdated
	}
	switch {
	case installing(own) || installing(project):
		item.Status = Installing
	case removing(own) || removing(project) && !s.current(own):
		item.Status = Removing
	case item.Error != "":
		item.Status = Failed
	}
	return item
}

// trouble returns the error of one of a workspace's two webhooks, unless the other makes it irrelevant.
func (s standing) trouble(hook, other store.Installation) string {
	otherCovers := hook.Wish.Installs() && s.current(other) && other.Error == ""
	// A project that could not lose its webhook is no trouble for a workspace that was to stay covered anyway.
	meantToStay := hook.Scope == store.OnProject && hook.Wish == store.WishRemove && other.Wish.Installs()
	if otherCovers || meantToStay {
		return ""
	}
	return hook.Error
}

// works reports whether a webhook is current, and no later attempt to install it has failed.
func (s standing) works(hook store.Installation) bool {
	return s.current(hook) && (hook.Error == "" || hook.Wish == store.WishRemove)
}

// current reports whether a webhook is installed with today's URL and secret.
func (s standing) current(hook store.Installation) bool {
	return hook.Exists() && hook.URL == s.url && hook.SecretDigest == s.digest
}

// webhookRequests turns a wish for workspaces into requests for whole projects where it can, and for workspaces elsewhere.
func (s standing) webhookRequests(g *topology.Graph, picked []*topology.Workspace, wish store.Wish) (list []store.InstallRequest) {
	isPicked := map[string]bool{}
	for _, w := range picked {
		isPicked[w.ID] = true
	}
	byProject := map[string]bool{}
	for _, w := range picked {
		project := w.Project
		if _, decided := byProject[project.ID]; !decided && project.ID != "" {
			others := slices.DeleteFunc(slices.Clone(g.Members(project.ID)), func(m *topology.Workspace) bool { return isPicked[m.ID] })
			byProject[project.ID] = len(others) == 0 || covering(s.BySubject[project.ID])
			if byProject[project.ID] {
				list = append(list, store.InstallRequest{Scope: store.OnProject, SubjectID: project.ID, SubjectName: project.Name, Wish: wish})
			}
			if byProject[project.ID] && wish == store.WishRemove {
				// Those that stay covered each need a configuration of their own.
				for _, other := range others {
					list = append(list, onWorkspace(other, store.WishInstall))
				}
			}
		}
		// Removal looks at every workspace, and so also finds what a lost database had installed.
		if wish == store.WishRemove || !byProject[project.ID] || covering(s.BySubject[w.ID]) {
			list = append(list, onWorkspace(w, wish))
		}
	}
	if wish == store.WishRemove && len(picked) == len(g.Workspaces()) {
		list = append(list, s.emptiedProjects(g)...)
	}
	return list
}

// emptiedProjects removes the configurations that no selector reaches, as their projects have no workspace left.
func (s standing) emptiedProjects(g *topology.Graph) (list []store.InstallRequest) {
	for _, hook := range s.BySubject {
		if hook.Scope == store.OnProject && covering(hook) && len(g.Members(hook.SubjectID)) == 0 {
			hook.Wish = store.WishRemove
			list = append(list, hook.InstallRequest)
		}
	}
	return list
}

// covering reports whether a callback is installed, or will be once its request is carried out.
func covering(i store.Installation) bool {
	if i.Pending {
		return i.Wish.Installs()
	}
	return i.Exists()
}
