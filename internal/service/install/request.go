package install

import (
	"cmp"
	"context"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// Request says which callback to install or remove, and where.
type Request struct {
	Callback Callback
	// Selection has a strict selector: name:* selects all.
	Selection
	// Global, in place of a selection, is the run task on the whole organization.
	Global bool
	// Enforcement is for installing the run task. Left empty, a task that is there keeps its own, and a new one is advisory.
	Enforcement string
}

// Install starts a job that has the workspaces call Weir.
func (s *Service) Install(ctx context.Context, who rights.Principal, org string, r Request) error {
	return s.request(ctx, who, org, r, cmp.Or(store.Wish(r.Enforcement), store.WishInstall))
}

// Remove starts a job that undoes Install for these workspaces, and for no others.
// A run task that is removed from all of them is also deleted from the organization, unless it is global.
func (s *Service) Remove(ctx context.Context, who rights.Principal, org string, r Request) error {
	return s.request(ctx, who, org, r, store.WishRemove)
}

func (r Request) validate() error {
	switch {
	case r.Callback != RunTask && (r.Global || r.Enforcement != ""):
		return problem.New(problem.Invalid, "invalid_request", "Only the run task can be global, or have an enforcement.")
	case r.Enforcement != "" && r.Enforcement != Advisory && r.Enforcement != Mandatory:
		return problem.New(problem.Invalid, "invalid_request", "The enforcement must be advisory or mandatory.")
	case r.Global && r.Selection != (Selection{}):
		return problem.New(problem.Invalid, "invalid_request", "A global run task covers every workspace, so give global or a selection, and not both.")
	}
	return nil
}

func (s *Service) request(ctx context.Context, who rights.Principal, org string, r Request, wish store.Wish) error {
	if err := cmp.Or(who.RequireAdmin(org), r.validate(), s.obstacle(r.Callback, wish)); err != nil {
		return err
	}
	if r.Global {
		return s.store.RequestInstallations(ctx, org, r.Callback, who.Name, func(stored store.Installations) ([]store.InstallRequest, error) {
			return []store.InstallRequest{{Scope: store.OnOrganization, Wish: taskWish(stored.BySubject[""], wish)}}, nil
		})
	}
	strict, err := selector.ParseStrict(r.Query)
	if err != nil {
		return err
	}
	view, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return err
	}
	selected, err := strict.Select(view.Graph, nil)
	if err != nil {
		return err
	}
	if len(selected) == 0 {
		return problem.New(problem.Invalid, "nothing_selected", "The selector %q picks no workspace. Use name:* for all of them.", r.Query)
	}
	return s.store.RequestInstallations(ctx, org, r.Callback, who.Name, func(stored store.Installations) ([]store.InstallRequest, error) {
		known := s.standing(r.Callback, stored)
		var picked []*topology.Workspace
		for _, item := range known.items(selected, r.Status) {
			picked = append(picked, item.Workspace)
		}
		switch {
		case len(picked) == 0:
			return nil, problem.New(problem.Invalid, "nothing_selected", "None of the selected workspaces has the status %s now.", r.Status)
		case r.Callback == RunTask:
			return known.taskRequests(view.Graph, picked, wish), nil
		}
		return known.webhookRequests(view.Graph, picked, wish), nil
	})
}

func onWorkspace(w *topology.Workspace, wish store.Wish) store.InstallRequest {
	return store.InstallRequest{Scope: store.OnWorkspace, SubjectID: w.ID, SubjectName: w.Name, Wish: wish}
}
