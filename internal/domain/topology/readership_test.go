package topology_test

import (
	"testing"

	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestReadershipKeepsDeniedReadsApart(t *testing.T) {
	g := tt.New().Add("net", tt.Global).Add("db", tt.ProjectShared).Add("far", tt.InProject("other")).
		Read("net", "app", "far").Read("db", "app", "far").Grant("keys", "app", "far").Read("keys", "db").Graph()
	for name, want := range map[string]string{
		"net":  "4 can read it · 2 known readers",
		"db":   "3 can read it · 1 known reader · 1 denied",
		"keys": "2 can read it · 0 known readers · 1 denied",
	} {
		if got := g.Readership(tt.Get(g, name)).String(); got != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}
