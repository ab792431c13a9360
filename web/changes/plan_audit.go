package changes

import (
	marks "github.com/weir/weir/internal/domain/review"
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
