package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/service/reviews"
	"github.com/weir/weir/web/ui"
)

// markField starts the name of an item's radio buttons.
const markField = "mark:"

// maxRevokes keeps the address of their plan within what a request's headers may hold.
const maxRevokes = 500

type reviewView struct {
	Rows []reviewRow
	// Elsewhere holds the marks that were made on other pages, which the form carries along.
	Elsewhere []reviewRow
	Paging    ui.PageOfList
	Gaps      []string
	// Kept is how many keeps were just recorded.
	Kept   int
	Reason string
	// SelectErr is about the search, and Err about the date or the marks.
	SelectErr, Err error
}

type reviewRow struct {
	review.Item
	Evidence string
	// Losers is zero if Weir knows no teams.
	Losers  people.Crowd
	Seen    *bool
	MayEdit bool
	// Marked is what the form held when it was refused, or its page turned.
	Marked string
}

func (v reviewView) mayMark() bool {
	return len(v.Elsewhere) > 0 || slices.ContainsFunc(v.Rows, func(r reviewRow) bool { return r.MayEdit })
}

func (s *server) showReview(p *ui.Page) error { return s.render(p, nil) }

func (s *server) render(p *ui.Page, refusal error) error {
	v := reviewView{Reason: p.Text("reason")}
	if p.Take("kept") != "" {
		var err error
		if v.Kept, err = s.Reviews.JustKept(p.Ctx, p.Who, p.View); err != nil {
			return err
		}
	}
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
	for i, item := range r.Items {
		onPage := i >= pages.First-1 && i < pages.Last
		if marked := p.Value(markField + item.Mark().String()); marked != "" && !onPage {
			v.Elsewhere = append(v.Elsewhere, reviewRow{Item: item, Marked: marked})
		}
	}
	losers := p.View.People.Losers(items)
	for i, item := range items {
		row := reviewRow{Item: item, MayEdit: p.Who.CanEdit(p.Org, item.Producer), Marked: p.Value(markField + item.Mark().String())}
		row.Evidence, row.Seen = item.Evidence(p.View.Graph)
		if losers != nil {
			row.Losers = losers[i]
		}
		v.Rows = append(v.Rows, row)
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(v.Err, v.SelectErr)), reviewPage(p.Frame, v))
}

// markReview records the keeps, and goes on to the plan of the revokes if there are any.
func (s *server) markReview(p *ui.Page) error {
	if p.Value("do") == "turn" {
		return s.render(p, nil)
	}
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
	if n := len(verdicts.Revoke); n > maxRevokes {
		return s.render(p, problem.New(problem.Invalid, "too_many_steps",
			"Nothing was saved: you marked %s, and one plan from here holds at most %d. Skip some for now.", ui.Count(n, "revoke"), maxRevokes))
	}
	kept, _, err := s.Reviews.MarkReview(p.Ctx, p.Who, p.Org, verdicts)
	switch {
	case err != nil:
		return s.render(p, err)
	case len(revokes) > 0:
		return p.Redirect(p.PlanHref(append(revokes, "reason", verdicts.Reason)...))
	case kept == 0:
		return p.Redirect(p.URL.RequestURI())
	}
	return p.Redirect(ui.Relink(p.URL, "kept", "1"))
}
