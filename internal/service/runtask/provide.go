package runtask

import (
	"context"
	"fmt"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/store"
)

// grantPatience is how long a run waits for the grants that automatic rules owe its workspace.
const grantPatience = 2 * time.Minute

// subject is a run's workspace as Weir knows it.
type subject struct {
	view      *organization.View
	workspace *topology.Workspace
	// provided says that the rules have been asked for its access, and notes says what they still wait for.
	provided bool
	notes    []string
}

// discover finds a run's workspace. One that is new is first given the access that rules owe it.
func (w *worker) discover(ctx context.Context, c store.OpenCheck) (s subject, err error) {
	if s.view, err = w.catalog.Latest(ctx, c.Org); err != nil {
		return s, err
	}
	ws, known := s.view.Find(c.Run.Workspace.ID)
	if known && (ws.State.ID != "" || s.view.Rules == nil) {
		s.workspace = ws
		return s, nil
	}
	s.provided = true
	if s.notes, err = w.provide(ctx, c); err != nil {
		return s, err
	}
	if s.view, err = w.catalog.Latest(ctx, c.Org); err != nil {
		return s, err
	}
	s.workspace, err = s.view.Workspace(c.Run.Workspace.ID)
	return s, err
}

func lacksAccess(p verdict.Problem) bool { return p.Code == verdict.AccessMissing }

// provide has the rules give the run's workspace its access, and says what it still waits for.
func (w *worker) provide(ctx context.Context, c store.OpenCheck) (notes []string, err error) {
	ensured, err := w.rules.Provide(ctx, c.Org, c.Run.Workspace.ID, grantPatience)
	if problem.Code(err) != "" && !mayPass(err) {
		return []string{"The rules gave this workspace no access: " + err.Error()}, nil
	}
	for _, o := range ensured.Grants {
		if o.Standing != reconcile.Granted && o.ChangeID != "" {
			notes = append(notes, fmt.Sprintf("Access to %s, which the rule %q asks for, %s: %s/changes/%s",
				o.Producer.Name, o.Rule, o.Standing.Words(), w.checks.Site(c.Org), o.ChangeID))
		}
	}
	return notes, err
}
