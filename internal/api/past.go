package api

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/history"
)

// AtParams asks about the past.
type AtParams struct {
	At string `query:"at" doc:"Answer for this moment: RFC 3339, or a date, for the end of that day in UTC. Before recorded_since the reply is 422 before_records."`
}

// Moment says which past an answer is about.
type Moment struct {
	At            *time.Time `json:"at,omitempty" doc:"Only with the parameter at: the moment that was answered for."`
	RecordedSince *time.Time `json:"recorded_since,omitempty" doc:"Only with the parameter at: the earliest moment that Weir can answer for."`
}

func newMoment(v *organization.View) Moment {
	if v.Past == nil {
		return Moment{}
	}
	return Moment{&v.Past.At, &v.Past.RecordedSince}
}

// AccessLimits goes with every answer about who can read.
type AccessLimits struct {
	Moment
	Notes    []string `json:"notes" doc:"The limits of the answer, as sentences."`
	TeamsURL string   `json:"teams_url" doc:"The upstream page on the teams that can read the state too."`
}

// newAccessLimits takes an empty name for an answer about many producers.
func newAccessLimits(v *organization.View, producer string) AccessLimits {
	return AccessLimits{newMoment(v), v.AccessNotes(), v.Pages.TeamAccess(v.Org.Name, producer)}
}

// openWorkspaceAt is openWorkspace at a moment, or now for none. It adds the workspace to what the question is about.
func (s *server) openWorkspaceAt(ctx context.Context, in WorkspaceParams, at AtParams, about history.About) (*organization.View, *topology.Workspace, error) {
	view, err := s.open(ctx, in.Org)
	if err == nil {
		about.Names = append(about.Names, in.Workspace)
		view, err = s.History.At(ctx, view, at.At, about)
	}
	if err != nil {
		return nil, nil, err
	}
	w, err := view.Workspace(in.Workspace)
	return view, w, err
}

// openSelectionAt is openSelection at a moment, or now for none.
func (s *server) openSelectionAt(ctx context.Context, org, query string, kindList []string, at AtParams) (selection, error) {
	if at.At == "" {
		return s.openSelection(ctx, org, query, kindList)
	}
	sel, err := s.openSelection(ctx, org, "", kindList)
	if err != nil {
		return sel, err
	}
	if sel.kinds.Has(topology.KindRead) || sel.kinds.Has(topology.KindTrigger) {
		return sel, invalidRequest("Weir keeps the past of grants, and not of reads or run triggers. Add kind=grant, or leave out at.")
	}
	if sel.View, err = s.History.At(ctx, sel.View, at.At, history.About{}); err == nil {
		sel.picked, err = sel.Select(query, sel.kinds)
	}
	return sel, err
}

// pastCoverage is that of a list of past grants, which rests on consumer lists and not on reads.
func pastCoverage(v *organization.View) Coverage {
	unknown, notes := v.Exposure(v.Workspaces()).GrantsUnknown, v.AccessNotes()
	if unknown > 0 {
		notes = append(notes, "This leaves out "+prose.Count(unknown, "consumer list")+" that Weir had not fetched.")
	}
	return Coverage{Complete: unknown == 0 && v.Org.FullyVisible, Notes: notes}
}
