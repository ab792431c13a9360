package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Past says which earlier moment a view shows. Such a view holds workspaces, sharing and grants, and no reads or triggers.
type Past struct {
	At, RecordedSince time.Time
	// present finds a workspace by a name that it took later.
	present *View
}

// About makes a past view quick to load, by leaving out tags and all that a question does not need. The zero value asks for everything.
type About struct {
	// Names are the workspaces in the question, by name or id. The view has their grants, and all that they could read.
	Names []string
	// Audience adds all that could read them through broad sharing.
	Audience bool
}

// At returns the view of the moment that text names, or v itself for no text.
func (c *Catalog) At(ctx context.Context, v *View, text string, about About) (*View, error) {
	if strings.TrimSpace(text) == "" {
		return v, nil
	}
	org := v.Org
	since, now, err := c.store.RecordedSince(ctx, org.Name)
	if err != nil {
		return nil, err
	}
	at, err := past.ParseMoment(text, now)
	if err == nil {
		err = past.RequireRecorded(org.Name, at, since)
	}
	if err != nil {
		return nil, err
	}
	workspaces, grants, err := c.loadPast(ctx, v, at, about)
	if err != nil {
		return nil, fmt.Errorf("load the past of %s: %w", org.Name, err)
	}
	for _, w := range workspaces {
		w.Grants = grants[w.ID]
	}
	org.ReadState, org.ReadTriggers, org.DeclaredManaged, org.Projects = false, false, nil, nil
	return &View{Graph: topology.NewGraph(org, workspaces), Pages: v.Pages, Past: &Past{At: at, RecordedSince: since.UTC(), present: v}}, nil
}

// loadPast loads the workspaces of a moment, and their grants by producer.
func (c *Catalog) loadPast(ctx context.Context, v *View, at time.Time, about About) ([]*topology.Workspace, map[string][]topology.Grant, error) {
	org := v.Org.Name
	if about.Names == nil {
		workspaces, err := c.store.WorkspacesAt(ctx, org, at, true)
		grants, grantsErr := c.store.GrantsAt(ctx, org, at, nil)
		return workspaces, grants, cmp.Or(err, grantsErr)
	}

	// A name may mean the workspace that had it then, or the one that has it now.
	names := slices.Clone(about.Names)
	for _, name := range about.Names {
		if w, ok := v.Find(name); ok {
			names = append(names, w.ID)
		}
	}
	named, err := c.store.NamedAt(ctx, org, at, names)
	if err != nil || len(named) == 0 {
		return nil, nil, err
	}
	var ids []string
	for _, w := range named {
		ids = append(ids, w.ID)
	}
	grants, err := c.store.GrantsAt(ctx, org, at, ids)
	if err != nil {
		return nil, nil, err
	}

	if about.Audience && slices.ContainsFunc(named, func(w *topology.Workspace) bool { return w.Sharing.Broad() }) {
		workspaces, err := c.store.WorkspacesAt(ctx, org, at, false)
		return workspaces, grants, err
	}
	for producer, list := range grants {
		ids = append(ids, producer)
		for _, grant := range list {
			ids = append(ids, grant.ConsumerID)
		}
	}
	workspaces, err := c.store.PeersAt(ctx, org, at, ids)
	return workspaces, grants, err
}

// Workspace finds a workspace by id or name. In the past that is the one which had the name then, or else the one that has it now.
func (v *View) Workspace(nameOrID string) (*topology.Workspace, error) {
	w, err := v.Graph.Workspace(nameOrID)
	if err == nil || v.Past == nil {
		return w, err
	}
	if today, ok := v.Past.present.Find(nameOrID); ok {
		if w, ok := v.Find(today.ID); ok {
			return w, nil
		}
		nameOrID = today.Name
	}
	return nil, problem.New(problem.NotFound, "workspace_not_found", "Weir knew no workspace %q in %s on %s.", nameOrID, v.Org.Name, past.Format(v.Past.At))
}

// AccessNotes gives the limits of any answer to "who can read this?".
func (v *View) AccessNotes() []string {
	if v.Past != nil {
		return []string{past.Note, topology.TeamsAlsoRead}
	}
	return []string{topology.TeamsAlsoRead}
}

// Exposure lists the days on which the organization's exposure moved, and ends with v's own.
func (c *Catalog) Exposure(ctx context.Context, v *View) ([]past.Exposure, error) {
	days, err := c.store.Exposure(ctx, v.Org.Name)
	today := past.ExposureOf(v.Graph, time.Now())
	return append(slices.DeleteFunc(days, func(e past.Exposure) bool { return !e.Day.Before(today.Day) }), today), err
}

// Compare returns what differs between two views, among the workspaces that a selector picks in either.
func Compare(before, after *View, query string) (past.Difference, error) {
	picked := map[string]bool{}
	var failures []error
	for _, v := range []*View{after, before} {
		workspaces, err := v.Select(query, topology.Kinds{topology.KindGrant})
		// A workspace that the selector names need exist at only one of the two moments.
		if failures = append(failures, err); err != nil && problem.Code(err) != "workspace_not_found" {
			return past.Difference{}, err
		}
		for _, w := range workspaces {
			picked[w.ID] = true
		}
	}
	if !slices.Contains(failures, nil) {
		return past.Difference{}, failures[0]
	}
	return past.Compare(before.Graph, after.Graph, func(id string) bool { return picked[id] }), nil
}
