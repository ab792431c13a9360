package changes

import (
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	marks "github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/reviews"
	"github.com/weir/weir/web/ui"
)

// draftReviewed plans the revokes that were marked in a review.
func (s *server) draftReviewed(p *ui.Page, d *draft) error {
	d.Title, d.Lead = "Revoke what the review marked", "Any decisions to keep have been recorded. "+d.Lead
	var verdicts reviews.Marks
	for _, mark := range p.Values("reviewed") {
		verdicts.Revoke = append(verdicts.Revoke, marks.ParseMark(mark))
	}
	_, revokes, err := s.Reviews.MarkReview(p.Ctx, p.Who, p.Org, verdicts)
	return d.set(revokes, err)
}

// mayEnd reports whether the plan has grants that can be given an end date.
func (d *draft) mayEnd() bool {
	return d.Undo == "" && d.hasSteps() && slices.ContainsFunc(d.Plan.Steps, func(s plan.Step) bool { return s.Action == plan.Grant })
}

// dateDraft gives the plan's grants the end date in the address, if it has one.
func (s *server) dateDraft(p *ui.Page, d *draft) error {
	if p.Value("expires_at") == "" || !d.mayEnd() {
		return nil
	}
	end, err := past.ParseEnd(p.Value("expires_at"))
	if err == nil && end != nil {
		err = past.RequireAhead(*end, time.Now())
	}
	if err != nil || end == nil {
		// Without the date that was asked for, the plan must not be applied.
		d.Plan, d.BadEnd = nil, err
		return err
	}
	// Of the notes so far, keep those that the steps alone do not give. The rest depend on the date.
	undated, err := s.Changes.Preview(p.Ctx, p.Who, p.Org, d.Plan.Steps)
	if err != nil {
		return err
	}
	dated, err := s.Changes.Preview(p.Ctx, p.Who, p.Org, plan.Until(d.Plan.Steps, *end))
	dated.Notes = append(topology.Without(d.Plan.Notes, undated.Notes), dated.Notes...)
	return d.set(dated, err)
}
