package past_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func words(d past.Difference) string {
	var lines []string
	for _, e := range d.Changes {
		line := fmt.Sprint(e.Action, " ", e.Producer.Name, " ", e.Before, " ", e.After)
		if e.Consumer != nil {
			line += " " + e.Consumer.Name
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "; ")
}

func everything(string) bool { return true }

func TestCompareGivesTheNetEffect(t *testing.T) {
	before := tt.New().Grant("db", "app", "old").Grant("net", "app").Graph()
	b := tt.New().Grant("db", "app", "new").Add("net")
	b.Workspace("net").Sharing, b.Workspace("app").Name = topology.SharingGlobal, "api"
	after := b.Graph()

	// net's grant is not listed as removed, as app can still read it.
	const want = "workspace_renamed api app api; grant_removed db old; grant_added db new; sharing_changed net explicit global; " +
		"workspace_added new explicit; workspace_gone old explicit"
	if got := words(past.Compare(before, after, everything)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	onlyNew := func(id string) bool { return id == tt.ID("new") }
	if got := words(past.Compare(before, after, onlyNew)); got != "grant_added db new; workspace_added new explicit" {
		t.Errorf("about new: %s", got)
	}
	if got := words(past.Compare(after, after, everything)); got != "" {
		t.Errorf("a moment differs from itself: %s", got)
	}
}

func TestPromiseUnknownIsUnknownInThePast(t *testing.T) {
	b := tt.New().Add("db").Add("app")
	b.Workspace("db").GrantsKnown = false
	before := b.Graph()

	if d := past.Compare(before, tt.New().Grant("db", "app").Graph(), everything); d.Unknown != 1 || len(d.Changes) > 0 {
		t.Errorf("a list that had not been fetched gives %d unknown and %s", d.Unknown, words(d))
	}
	if a := past.Access(before, tt.Past(), tt.Get(before, "db"), tt.Get(before, "app")); !strings.Contains(a.Explanation, "is unknown") {
		t.Errorf("the answer is %q", a.Explanation)
	}
}

func TestAPastAnswerSaysWhoCouldReadAndNeverWhoDid(t *testing.T) {
	b := tt.New().Grant("db", "app").Read("db", "app").Add("net").Add("vault")
	b.Workspace("net").Sharing = topology.SharingGlobal
	g := b.Graph()
	for producer, want := range map[string]string{
		"db":    "On 2026-03-01 at 12:00 UTC, app could read db: it was on the consumer list.",
		"net":   "On 2026-03-01 at 12:00 UTC, app could read net, which was shared with the whole organization.",
		"vault": "On 2026-03-01 at 12:00 UTC, app could not read vault: it was not on the consumer list.",
	} {
		if a := past.Access(g, tt.Past(), tt.Get(g, producer), tt.Get(g, "app")); a.Explanation != want || a.ReadSeen != nil {
			t.Errorf("%s: %+v", producer, a)
		}
	}
}

func TestShiftsListLossesThenGainsThenOtherWays(t *testing.T) {
	g := tt.New().Add("gains").Add("loses").Add("moves").Add("stays").Graph()
	peer := func(name string, via topology.Via) topology.Peer {
		return topology.Peer{Workspace: tt.Get(g, name), Via: via}
	}
	var got []string
	for _, s := range past.Shifts(
		[]topology.Peer{peer("stays", topology.ViaGrant), peer("moves", topology.ViaGlobal), peer("loses", topology.ViaGlobal)},
		[]topology.Peer{peer("stays", topology.ViaGrant), peer("moves", topology.ViaGrant), peer("gains", topology.ViaGrant)},
	) {
		got = append(got, fmt.Sprintf("%s %s>%s", s.Workspace.Name, s.Before, s.After))
	}
	if want := []string{"loses global>", "gains >grant", "moves global>grant"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExposureCountsThePairsOfADay(t *testing.T) {
	e := past.ExposureOf(tt.New().Grant("db", "app", "old").Read("db", "app").Graph(), tt.Now())
	if past.Format(e.Day) != "2026-03-31 at 00:00 UTC" || e.Allowed != 2 || e.Seen == nil || *e.Seen != 1 {
		t.Errorf("got %+v", e)
	}
}
