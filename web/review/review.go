package review

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/service/reviews"
	"github.com/weir/weir/web/ui"
)

// markField starts the name of an item's radio buttons.
const markField = "mark:"

type reviewView struct {
	Rows   []reviewRow
	Paging ui.PageOfList
	Gaps   []string
	// Kept is how many keeps were just recorded.
	Kept   int
	Reason string
	// SelectErr is about the search, and Err about the date or the marks.
	SelectErr, Err error
}

type reviewRow struct {
	review.Item
	Evidence string
	Seen     *bool
	MayEdit  bool
	// Marked is what the form held when it was refused.
	Marked string
}

func (v reviewView) mayMark() bool {
	return slices.ContainsFunc(v.Rows, func(r reviewRow) bool { return r.MayEdit })
}

func (s *server) showReview(p *ui.Page) error { return s.render(p, nil) }

func (s *server) render(p *ui.Page, refusal error) error {
	v := reviewView{Reason: p.Text("reason")}
	v.Kept, _ = strconv.Atoi(p.Take("kept"))
	r, err := s.Reviews.Review(p.Ctx, p.View, p.Value("select"), p.Value("not_reviewed_since"))
	switch {
	case ui.Failed(err) || ui.Failed(refusal):
		return cmp.Or(refusal, err)
	case ui.BadSearch(err):
		v.SelectErr, v.Err = err, refusal
	default:
		v.Err = cmp.Or(refusal, err)
	}
	items, pages := ui.Paginate(p.URL, "page", ui.PageSize, r.Items)
	v.Paging, v.Gaps = pages, r.Gaps
	for _, item := range items {
		row := reviewRow{Item: item, MayEdit: p.Who.CanEdit(p.Org, item.Producer), Marked: p.Value(markField + item.Mark().String())}
		row.Evidence, row.Seen = item.Evidence(p.View.Graph)
		v.Rows = append(v.Rows, row)
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(v.Err, v.SelectErr)), reviewPage(p.Frame, v))
}

// markReview records the keeps, and goes on to the plan of the revokes if there are any.
func (s *server) markReview(p *ui.Page) error {
	verdicts := reviews.Marks{Reason: p.Text("reason")}
	var revokes []string
	for _, name := range slices.Sorted(maps.Keys(p.R.Form)) {
		switch mark, isMark := strings.CutPrefix(name, markField); {
		case isMark && p.Value(name) == "keep":
			verdicts.Keep = append(verdicts.Keep, review.ParseMark(mark))
		case isMark && p.Value(name) == "revoke":
			verdicts.Revoke, revokes = append(verdicts.Revoke, review.ParseMark(mark)), append(revokes, "reviewed", mark)
		}
	}
	kept, _, err := s.Reviews.MarkReview(p.Ctx, p.Who, p.Org, verdicts)
	switch {
	case err != nil:
		return s.render(p, err)
	case len(revokes) > 0:
		return p.Redirect(p.PlanHref(revokes...))
	}
	return p.Redirect(ui.Relink(p.URL, "kept", strconv.Itoa(kept)))
}
