package runtask

import (
	"context"
	"errors"
	"slices"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/localscan"
)

// maxPartners bounds the other workspaces that are scanned from one run's archive.
const maxPartners = 200

// addPartners scans the other workspaces in the archive that bear on the verdict, since one commit may change both sides of a read.
func (a *archiveScan) addPartners(ctx context.Context, view *organization.View, ws *topology.Workspace, under *verdict.Case) error {
	if err := a.addCreated(ctx, view, ws, under); err != nil {
		return err
	}
	v, seen := a.checks.On(view, *under), map[string]bool{ws.ID: true}
	for _, partner := range slices.Concat(involved(view, v), declarers(view, v)) {
		if seen[partner.ID] || len(seen) > maxPartners || !a.archive.Holds(&ws.Settings, &partner.Settings) {
			continue
		}
		seen[partner.ID] = true
		found, _, err := a.scan(ctx, partner.Settings, "")
		if errors.Is(err, localscan.ErrNoCode) {
			continue
		} else if err != nil {
			return err
		}
		under.Scans = append(under.Scans, found)
		// With no other evidence on a workspace, the archive is all there is to show what it reads today.
		if partner.Scan == nil && !partner.ReadsKnown && !partner.NeverRan() {
			under.Unchanged = append(under.Unchanged, partner.Name)
		}
	}
	return nil
}

// addCreated scans the workspaces that the run's own code declares, and that do not exist yet.
func (a *archiveScan) addCreated(ctx context.Context, view *organization.View, ws *topology.Workspace, under *verdict.Case) error {
	var existing []topology.Settings
	for _, d := range under.Scans[0].Declares {
		if w, exists := view.Find(d.Name); exists {
			existing = append(existing, w.Settings)
		}
	}
	created := slices.DeleteFunc(localscan.Declared(existing, under.Scans).Created, func(w topology.Settings) bool { return !a.archive.Holds(&ws.Settings, &w) })
	for _, w := range created[:min(len(created), maxPartners)] {
		found, err := a.archive.Scan(ctx, a.target(w))
		if err == nil {
			under.Scans = append(under.Scans, found)
		} else if !errors.Is(err, localscan.ErrNoCode) {
			return err
		}
	}
	return nil
}

// involved lists the workspaces that the new problems name. Those of errors come first.
func involved(view *organization.View, v verdict.Verdict) (found []*topology.Workspace) {
	for _, p := range v.Problems {
		var names []string
		for _, ref := range []*topology.Ref{p.Producer, p.Consumer} {
			if ref != nil {
				names = append(names, ref.ID)
			}
		}
		for _, unseen := range p.Unseen {
			names = append(names, unseen.Name)
		}
		for _, name := range names {
			if w, known := view.Find(name); known && p.New {
				found = append(found, w)
			}
		}
	}
	return found
}

// declarers lists the workspaces whose code may declare an access or a workspace that is missing. Those known to declare any come first.
func declarers(view *organization.View, v verdict.Verdict) []*topology.Workspace {
	if !slices.ContainsFunc(v.Problems, verdict.Problem.MayBeDeclared) {
		return nil
	}
	var known, unscanned []*topology.Workspace
	for _, w := range view.Workspaces() {
		switch {
		case len(w.Owns) > 0 || w.Scan != nil && len(w.Scan.Declares)+len(w.Scan.Owns) > 0:
			known = append(known, w)
		case w.Scan == nil:
			unscanned = append(unscanned, w)
		}
	}
	return append(known, unscanned...)
}
