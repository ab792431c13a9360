package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
)

// About makes a past view quick to load, by leaving out tags and all that a question does not need. The zero value asks for everything.
type About struct {
	// Names are the workspaces in the question, by name or id. The view has their grants, and all that they could read.
	Names []string
	// Audience adds all that could read them through broad sharing.
	Audience bool
	// People adds the teams.
	People bool
}

// At returns the view of the moment that text names, or v itself for no text.
func (s *Service) At(ctx context.Context, v *organization.View, text string, about About) (*organization.View, error) {
	if strings.TrimSpace(text) == "" {
		return v, nil
	}
	org := v.Org
	since, now, err := s.store.RecordedSince(ctx, org.Name)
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
	workspaces, grants, err := s.loadPast(ctx, v, at, about)
	if err != nil {
		return nil, fmt.Errorf("load the past of %s: %w", org.Name, err)
	}
	for _, w := range workspaces {
		w.Grants = grants[w.ID]
	}
	var teams people.Facts
	if about.People {
		if teams, err = s.store.TeamsAt(ctx, org.Name, at, teamSubjects(about, workspaces)); err != nil {
			return nil, fmt.Errorf("load the past teams of %s: %w", org.Name, err)
		}
	}
	return v.Earlier(at, *since, workspaces, teams), nil
}

// teamSubjects lists the ids of the workspaces that were loaded. It is nil, for all, if the question names none.
func teamSubjects(about About, workspaces []*topology.Workspace) []string {
	if about.Names == nil {
		return nil
	}
	ids := make([]string, len(workspaces))
	for i, w := range workspaces {
		ids[i] = w.ID
	}
	return ids
}

// loadPast loads the workspaces of a moment, and their grants by producer.
func (s *Service) loadPast(ctx context.Context, v *organization.View, at time.Time, about About) ([]*topology.Workspace, map[string][]topology.Grant, error) {
	org := v.Org.Name
	if about.Names == nil {
		workspaces, err := s.store.WorkspacesAt(ctx, org, at, true)
		grants, grantsErr := s.store.GrantsAt(ctx, org, at, nil)
		return workspaces, grants, cmp.Or(err, grantsErr)
	}

	// A name may mean the workspace that had it then, or the one that has it now.
	names := slices.Clone(about.Names)
	for _, name := range about.Names {
		if w, ok := v.Find(name); ok {
			names = append(names, w.ID)
		}
	}
	named, err := s.store.NamedAt(ctx, org, at, names)
	if err != nil || len(named) == 0 {
		return nil, nil, err
	}
	var ids []string
	for _, w := range named {
		ids = append(ids, w.ID)
	}
	grants, err := s.store.GrantsAt(ctx, org, at, ids)
	if err != nil {
		return nil, nil, err
	}

	if about.Audience && slices.ContainsFunc(named, func(w *topology.Workspace) bool { return w.Sharing.Broad() }) {
		workspaces, err := s.store.WorkspacesAt(ctx, org, at, false)
		return workspaces, grants, err
	}
	for producer, list := range grants {
		ids = append(ids, producer)
		for _, grant := range list {
			ids = append(ids, grant.ConsumerID)
		}
	}
	workspaces, err := s.store.PeersAt(ctx, org, at, ids)
	return workspaces, grants, err
}

// Exposure lists the days on which the organization's exposure moved, and ends with v's own.
func (s *Service) Exposure(ctx context.Context, v *organization.View) ([]past.Exposure, error) {
	days, err := s.store.Exposure(ctx, v.Org.Name)
	today := past.ExposureOf(v.Graph, time.Now())
	return append(slices.DeleteFunc(days, func(e past.Exposure) bool { return !e.Day.Before(today.Day) }), today), err
}
