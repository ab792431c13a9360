package install

import (
	"cmp"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// The levels of a run task's enforcement.
const (
	Advisory  = "advisory"
	Mandatory = "mandatory"
)

const (
	noteFree      = "HCP Terraform's Free edition allows one run task, on at most ten workspaces."
	noteGlobal    = "Only a global run task covers a workspace from the moment it is created. That needs an edition with global run tasks."
	noteTaskToken = "Weir's token needs the permission to manage the organization's run tasks, and those of each workspace."
	noteRuns      = "Run tasks need Terraform 1.1.9 or later, and do not run under local execution."
	noteOneStage  = "This server calls a task at one stage only, so Weir checks the code before the plan, and not the plan itself. " +
		"Terraform Enterprise v202404-1 and later can do both: install again once you have upgraded."
)

// taskItem takes the empty id for the organization.
func (s standing) taskItem(id string) Item {
	own := s.BySubject[id]
	item := Item{Status: Uncovered, Error: own.Error, CheckedAt: own.CheckedAt}
	if id != "" && own.Exists() && own.UpstreamID == s.Task.ID {
		item.Enforcement, item.Via, item.PrePlanOnly = own.Enforcement, store.OnWorkspace, own.PrePlanOnly
	}
	// The stricter of the two holds.
	if global := s.Task.Global; global != "" && item.Enforcement != global && item.Enforcement != Mandatory {
		item.Enforcement, item.Via, item.CheckedAt = global, store.OnOrganization, cmp.Or(s.BySubject[""].CheckedAt, own.CheckedAt)
	}
	item.Calls = item.Via != "" && s.Task.URL == s.url && s.Task.SecretDigest == s.digest
	switch {
	case installing(own):
		item.Status = Installing
	case removing(own):
		item.Status = Removing
	case own.Error != "":
		item.Status = Failed
	case item.Calls:
		item.Status = Covered
	case item.Via != "":
		item.Status = Outdated
	}
	if !item.Calls {
		item.Enforcement, item.Via = "", ""
	}
	return item
}

func (s standing) taskRequests(g *topology.Graph, picked []*topology.Workspace, wish store.Wish) (list []store.InstallRequest) {
	for _, w := range picked {
		list = append(list, onWorkspace(w, taskWish(s.BySubject[w.ID], wish)))
	}
	global := s.Task.Global != "" || installing(s.BySubject[""])
	if wish == store.WishRemove && len(picked) == len(g.Workspaces()) && !global {
		list = append(list, store.InstallRequest{Scope: store.OnOrganization, Wish: store.WishDelete})
	}
	return list
}

// taskWish lets a request that names no enforcement keep the one that is still being installed.
func taskWish(latest store.Installation, wish store.Wish) store.Wish {
	if wish == store.WishInstall && installing(latest) {
		return latest.Wish
	}
	return wish
}

// enforcementFor is the level that a wish to install comes to, given the one that upstream has now.
func enforcementFor(wish store.Wish, present string) string {
	if wish == store.WishInstall {
		return cmp.Or(present, Advisory)
	}
	return string(wish)
}
