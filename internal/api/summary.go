package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/service/triage"
)

type summaryJSON struct {
	Headlines []string    `json:"headlines" doc:"The organization's size, and then what is worth knowing first, as lines of text."`
	Stakes    []stakeJSON `json:"stakes" doc:"The few states that matter most: of those that likely hold secrets, the ones that sharing opens to the most people."`
	Gaps      []gapJSON   `json:"gaps" doc:"The workspaces whose reads are unknown, by the reason, the most common first."`
	Next      *string     `json:"next" doc:"The command to run next. Null if nothing needs doing."`
	NextPlace string      `json:"next_place,omitempty" doc:"Where to run it, if that matters."`
	Coverage
}

type gapJSON struct {
	Reason     string    `json:"reason"`
	Workspaces []refJSON `json:"workspaces"`
}

func (s *server) summaryRoute() {
	register(s, huma.Operation{
		OperationID: "get-summary", Method: http.MethodGet, Path: orgPath + "/summary", Tags: []string{tagFindings},
		Summary: "Sum up the organization, as a report does",
	}, s.getSummary)
}

func (s *server) getSummary(ctx context.Context, in *OrgParams) (*reply[summaryJSON], error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	open, err := s.Triage.Findings(ctx, view, triage.FindingFilter{})
	if err != nil {
		return nil, err
	}
	summary := view.Summary(triage.Plain(open))
	gaps := convert(summary.Gaps, func(gap organization.Gap) gapJSON { return gapJSON{gap.Reason, convert(gap.Workspaces, refOf)} })
	coverage := readCoverage(view.Graph)
	if view.SeesReads() {
		// The headlines and the gaps already say whose reads are unknown.
		_, notes := view.CoverageOf(nil)
		coverage = newCoverage(view.Coverage(), notes)
	}
	coverage.Notes = append(coverage.Notes, view.People.StakeGaps()...)
	return &reply[summaryJSON]{summaryJSON{summary.Headlines, convert(view.People.Stakes(), newStake), gaps, orNull(summary.Next), summary.NextPlace, coverage}}, nil
}
