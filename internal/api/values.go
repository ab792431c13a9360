package api

import (
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

type refJSON struct {
	ID           *string `json:"id" doc:"Null for a read that resolves to no known workspace."`
	Name         string  `json:"name"`
	Host         string  `json:"host,omitempty" doc:"Only where id is null."`
	Organization string  `json:"organization,omitempty" doc:"Only where id is null."`
}

func newRef(r topology.Ref) refJSON {
	return refJSON{ID: orNull(r.ID), Name: r.Name, Host: r.Host, Organization: r.Organization}
}

func refOf(w *topology.Workspace) refJSON { return refJSON{ID: &w.ID, Name: w.Name} }

func optionalRef(r *topology.Ref) *refJSON {
	if r == nil {
		return nil
	}
	return new(newRef(*r))
}

func workspaceID(w *topology.Workspace) string { return w.ID }

// Subject is the workspace that an item of a list is about.
type Subject struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	Workspace refJSON `json:"workspace"`
}

func newSubject(w *topology.Workspace) Subject {
	return Subject{ID: w.ID, Name: w.Name, Workspace: refOf(w)}
}

// Coverage says whether an answer that rests on reads is whole.
type Coverage struct {
	Complete    bool     `json:"complete" doc:"False if the answer may lack something. An empty answer then proves nothing."`
	Uninspected int      `json:"uninspected" doc:"The number of workspaces whose reads are not fully known."`
	Notes       []string `json:"notes" doc:"The limits of the answer, as sentences."`
}

func newCoverage(c topology.Coverage, notes []string) Coverage {
	return Coverage{Complete: c.Complete, Uninspected: c.Uninspected, Notes: orEmpty(notes)}
}

// optionalTime is in UTC, so that replies do not depend on a replica's time zone.
func optionalTime(t *time.Time) *time.Time {
	if t == nil || t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
