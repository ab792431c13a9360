package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// EventFilter narrows the history. Zero fields add no condition.
type EventFilter struct {
	// Select and Workspace, an id, keep the events with such a workspace at either end. It may be gone.
	Select, Workspace string
	Action            topology.EventAction
	Source            topology.Source
	Since, Until      time.Time
}

// Events lists an organization's history, newest first.
func (c *Catalog) Events(ctx context.Context, who rights.Principal, org string, f EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	v, err := c.Open(ctx, who, org)
	if err != nil {
		return ledger.List[topology.Event]{}, err
	}
	ids, err := v.selectIDs(f.Select)
	if err != nil {
		return ledger.List[topology.Event]{}, err
	}
	return c.events(ctx, v.Org.Name, topology.OrgActions(), f.stored(ids), page)
}

// AdminEvents lists the history of tokens and bindings, newest first.
func (c *Catalog) AdminEvents(ctx context.Context, who rights.Principal, f EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return ledger.List[topology.Event]{}, err
	}
	return c.events(ctx, "", topology.AdminActions(), f.stored(nil), page)
}

func (c *Catalog) events(ctx context.Context, org string, actions []topology.EventAction, f store.EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	var err error
	if f.Action, err = problem.OneOf("action", string(f.Action), actions); err != nil {
		return ledger.List[topology.Event]{}, err
	}
	return c.store.Events(ctx, org, f, page)
}

func (f EventFilter) stored(ids []string) store.EventFilter {
	if ids != nil && f.Workspace != "" {
		ids = slices.DeleteFunc(ids, func(id string) bool { return id != f.Workspace })
	} else if f.Workspace != "" {
		ids = []string{f.Workspace}
	}
	return store.EventFilter{Workspaces: ids, Action: f.Action, Source: f.Source, Since: f.Since, Until: f.Until}
}
