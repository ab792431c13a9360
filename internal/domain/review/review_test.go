package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// estate has db, with a grant that is used and one that is not, and net, which shares with everyone and has one reader.
func estate() *tt.Builder {
	b := tt.New().Grant("db", "app", "old").Read("db", "app").Read("net", "app")
	b.Workspace("net").Sharing = topology.SharingGlobal
	return b
}

func resolve(g *topology.Graph, texts ...string) ([]review.Item, error) {
	var marks []review.Mark
	for _, text := range texts {
		marks = append(marks, review.ParseMark(text))
	}
	return review.Resolve(g, marks)
}

func items(t *testing.T, g *topology.Graph, texts ...string) []review.Item {
	t.Helper()
	list, err := resolve(g, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestBroadSharingIsOneItemAndEachGrantAnother(t *testing.T) {
	g := estate().Graph()
	var got []string
	for _, item := range review.Items(g, g.Workspaces()) {
		_, seen := item.Evidence(g)
		got = append(got, fmt.Sprint(item.Mark(), " ", item.Via(), " ", *seen))
	}
	if want := []string{"ws-db/ws-app grant true", "ws-db/ws-old grant false", "ws-net/ global true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPromiseUnknownIsUnknownInAReview(t *testing.T) {
	b := estate()
	b.Workspace("old").ReadsKnown = false
	g := b.Graph()
	if text, seen := items(t, g, "db/old")[0].Evidence(g); seen != nil || !strings.Contains(text, "unknown") {
		t.Errorf("the evidence is %q", text)
	}
}

func TestAKeepCountsOnlyAfterTheAccessBegan(t *testing.T) {
	g := estate().Graph()
	began := &topology.Event{ID: 5, At: tt.Now().AddDate(0, 0, -10)}
	for name, c := range map[string]struct {
		origin, kept *topology.Event
		reviewed     bool
		days         int
	}{
		"never kept":               {began, nil, false, 10},
		"kept":                     {began, &topology.Event{ID: 6, At: tt.Now()}, true, 10},
		"kept, and given anew":     {began, &topology.Event{ID: 4, At: tt.Past()}, false, 10},
		"older than history":       {nil, &topology.Event{ID: 4, At: tt.Past()}, true, 30},
		"kept before the due date": {nil, &topology.Event{ID: 4, At: tt.Past().AddDate(0, 0, -1)}, false, 30},
	} {
		item := items(t, g, "net")[0]
		item.SetHistory(c.origin, c.kept, tt.Past())
		if item.ReviewedSince(tt.Past()) != c.reviewed || item.AgeDays(tt.Now()) != c.days {
			t.Errorf("%s: reviewed is %t, and the age %d days", name, item.ReviewedSince(tt.Past()), item.AgeDays(tt.Now()))
		}
	}
}

func TestMarksNameAccessThatExistsNowOneWay(t *testing.T) {
	g := estate().Graph()
	if got := items(t, g, "db/app", "ws-db/ws-app", "net", "net/"); len(got) != 2 {
		t.Errorf("marks by name and by id give %d items, want 2", len(got))
	}
	for text, want := range map[string]string{"db": "not_in_review", "db/net": "not_in_review", "db/nope": "workspace_not_found", "nope/app": "workspace_not_found"} {
		if _, err := resolve(g, text); problem.Code(err) != want {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
	if err := review.RequireOneMark(items(t, g, "db/app"), items(t, g, "db/old", "net")); err != nil {
		t.Error(err)
	}
	if review.RequireOneMark(items(t, g, "db/app"), items(t, g, "ws-db/app")) == nil {
		t.Error("a grant is both kept and revoked")
	}
}

func TestKeepingRecordsWhatWasKept(t *testing.T) {
	list := items(t, estate().Graph(), "db/app", "net")
	grant, broad := list[0].Keep("ci", "In use."), list[1].Keep("ci", "")
	if grant.Action != topology.AccessKept || grant.Consumer.Name != "app" || grant.Reason != "In use." || broad.Consumer != nil || broad.After != "global" {
		t.Errorf("the events are %+v and %+v", grant, broad)
	}
}

func TestRevokingBroadSharingKeepsItsReaders(t *testing.T) {
	g := estate().Graph()
	p, err := review.Plan(g, items(t, g, "db/old", "net"), plan.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range p.Steps {
		got = append(got, fmt.Sprintf("%s %s %s%s %v", s.Action, s.Producer, s.Consumer, s.Sharing, s.Consumers))
	}
	if want := []string{"revoke ws-db ws-old []", "set_sharing ws-net explicit [ws-app]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
