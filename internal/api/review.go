package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/reviews"
)

type reviewItemJSON struct {
	Producer  refJSON      `json:"producer"`
	Consumer  *refJSON     `json:"consumer" doc:"Null for global or project sharing."`
	Via       topology.Via `json:"via" enum:"grant,project,global"`
	Since     time.Time    `json:"since" doc:"When it began. Without an origin, it began at some time before this."`
	AgeDays   int          `json:"age_days"`
	ExpiresAt *time.Time   `json:"expires_at"`
	Rule      string       `json:"rule,omitempty" doc:"On a grant made by a rule: its name."`
	Origin    *eventJSON   `json:"origin" doc:"The event that began it, with its author, approver and reason. Null if it is older than Weir's history."`
	ReadSeen  *bool        `json:"read_seen" doc:"Null if unknown."`
	Evidence  string       `json:"evidence"`
	Losers    *crowdJSON   `json:"losers" doc:"Those who have no other way to the state. Null if Weir knows no teams."`
	Kept      *eventJSON   `json:"kept" doc:"The latest decision to keep it. Null if it has never been reviewed."`
}

type reviewListJSON struct {
	List[reviewItemJSON]
	Notes    []string `json:"notes" doc:"The limits of the review, as sentences."`
	TeamsURL string   `json:"teams_url" doc:"The upstream page on the teams that can read state too."`
}

type reviewRequestJSON struct {
	Keep   []review.Mark `json:"keep,omitempty" doc:"Each is recorded as an event. The caller must be an editor of its producer."`
	Revoke []review.Mark `json:"revoke,omitempty" doc:"These make up the plan. Broad sharing is narrowed to the known readers."`
	Reason string        `json:"reason,omitempty" doc:"Goes with the keeps."`
}

type reviewResultJSON struct {
	Kept int      `json:"kept" doc:"How many keeps were recorded."`
	Plan planJSON `json:"plan" doc:"Submit its steps as a change to revoke them."`
}

type reviewInput struct {
	OrgParams
	SelectParams
	PageParams
	NotReviewedSince string `query:"not_reviewed_since" doc:"Leave out what was kept at or after this time: RFC 3339, or a date, for the start of that day in UTC."`
	Format           string `query:"format" enum:"json,csv" default:"json" doc:"The CSV holds every item, not one page."`
}

type markReviewInput struct {
	OrgParams
	Body reviewRequestJSON
}

func (s *server) reviewRoutes() {
	tags := []string{tagAccess}
	register(s, huma.Operation{
		OperationID: "list-review", Method: http.MethodGet, Path: orgPath + "/review", Tags: tags,
		Summary: "List each grant and broad share of the selected producers, for an audit", Responses: formats[reviewListJSON](s, mediaCSV),
	}, s.listReview)
	register(s, huma.Operation{
		OperationID: "mark-review", Method: http.MethodPost, Path: orgPath + "/review", Tags: tags, Errors: []int{http.StatusConflict},
		Summary: "Record what to keep, and plan what to revoke", Description: "Writes nothing upstream. If one mark is refused, none is recorded.",
	}, s.markReview)
}

func (s *server) listReview(ctx context.Context, in *reviewInput) (*formatted, error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	r, err := s.Reviews.Review(ctx, view, in.Select, in.NotReviewedSince)
	if err != nil {
		return nil, err
	}
	if in.Format == "csv" {
		file, err := r.CSV(view)
		return download(mediaCSV, view.Org.Name+"-review.csv", file), err
	}
	key := func(item review.Item) string { return item.Mark().String() }
	page, err := cutPage(r.Items, in.PageParams, key)
	list := newList(page, func(item review.Item) reviewItemJSON { return newReviewItem(view.Graph, item) })
	for i, losers := range view.People.Losers(page.Items) {
		list.Items[i].Losers = new(newCrowd(losers))
	}
	return &formatted{Body: reviewListJSON{list, orEmpty(append(r.Gaps, view.AccessNotes()...)), view.Pages.TeamAccess(view.Org.Name, "")}}, err
}

func (s *server) markReview(ctx context.Context, in *markReviewInput) (*reply[reviewResultJSON], error) {
	kept, p, err := s.Reviews.MarkReview(ctx, auth.From(ctx), in.Org, reviews.Marks(in.Body))
	if err != nil {
		return nil, err
	}
	view, err := s.Catalog.OpenLatest(ctx, auth.From(ctx), in.Org)
	if err != nil {
		return nil, err
	}
	return &reply[reviewResultJSON]{reviewResultJSON{kept, newPlan(view, p)}}, nil
}

func newReviewItem(g *topology.Graph, item review.Item) reviewItemJSON {
	j := reviewItemJSON{
		Producer: refOf(item.Producer), Via: item.Via(), Since: item.Since.UTC(), AgeDays: item.AgeDays(time.Now()),
		Origin: optionalEvent(item.Origin), Kept: optionalEvent(item.Kept),
	}
	j.Evidence, j.ReadSeen = item.Evidence(g)
	if item.Grant != nil {
		j.Consumer, j.ExpiresAt, j.Rule = new(refOf(item.Consumer)), optionalTime(item.Grant.ExpiresAt), item.Grant.Rule
	}
	return j
}

func optionalEvent(e *topology.Event) *eventJSON {
	if e == nil {
		return nil
	}
	return new(newEvent(*e))
}
