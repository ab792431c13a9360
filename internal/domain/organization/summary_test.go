package organization_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/organization"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestSummarySaysWhatIsWorthKnowingFirst(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		estate    *tt.Builder
		headlines []string
		next      string
		unknown   []string
	}{
		"all from code": {
			estate: tt.New().Add("net", tt.Global, tt.Scanned()).Add("dns", tt.Global, tt.Scanned()).Add("db", tt.Scanned()).Add("app", tt.Scanned("net.id", "db.url")),
			headlines: []string{
				"acme: 4 workspaces, 2 reads, all from the code that they run",
				"2 share their state with everyone; 1 of those has no reader",
				"1 read is denied: app reads db",
			},
			next: "weir narrow sharing:global --patch .",
		},
		"an unknown workspace may be a reader": {
			estate: tt.New().Add("net", tt.ProjectShared).Add("app", tt.ReadsUnknown),
			headlines: []string{
				"acme: 2 workspaces, 0 reads; the reads of 1 workspace are unknown",
				"1 shares its state with a whole project, and has no known reader",
			},
			next: "weir narrow sharing:project --patch .", unknown: []string{"app"},
		},
		"missing producers": {
			estate:    tt.New().Dangling("old", "api").Dangling("old", "web"),
			headlines: []string{"acme: 2 workspaces, 0 reads", "2 reads find no workspace: api reads old, and 1 more"},
			next:      "weir findings --severity high",
		},
		"nothing to do": {
			estate:    tt.New().Grant("net", "app").Read("net", "app"),
			headlines: []string{"acme: 2 workspaces, 1 read"},
		},
	}
	for name, test := range tests {
		view := &organization.View{Graph: test.estate.Graph()}
		got := view.Summary(view.Findings())
		var unknown []string
		for _, gap := range got.Gaps {
			unknown = append(unknown, tt.Names(gap.Workspaces)...)
		}
		if !slices.Equal(got.Headlines, test.headlines) || got.Next != test.next || !slices.Equal(unknown, test.unknown) {
			t.Errorf("%s: got %q, next %q, unknown %q", name, got.Headlines, got.Next, unknown)
		}
	}
}

func TestSummarySaysWhereToPatch(t *testing.T) {
	t.Parallel()
	estate := tt.New().Add("net", tt.Global).Add("dns", tt.Global).Add("kms", tt.Global).Add("db")
	wantPlace := func(want string) {
		t.Helper()
		if got := (&organization.View{Graph: estate.Graph()}).Summary(nil).NextPlace; !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	wantPlace("which Weir has not seen")
	estate.Owns("bootstrap", "dns").Owns("bootstrap", "db")
	wantPlace("the code of the workspace bootstrap, which declares 1 of")
	estate.Owns("platform", "net").Owns("platform", "kms").Workspace("platform").Repository = "acme/infra"
	wantPlace("a checkout of acme/infra, which declares 2 of")
}
