package finding_test

import (
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/problem"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestFindingsComeWorstFirstWithIDsOfTheirOwn(t *testing.T) {
	g := tt.New().Add("net", tt.Global).Grant("db", "idle").Read("db", "app").Dangling("gone", "app").Dangling("GONE", "job").
		Read("net", "db").Read("app", "net").Grant("app", "net").Graph()
	found := finding.All(g, nil, tt.Now())
	expect(t, found, "high db app; high gone app; high GONE job; medium net; low app db net; low db idle")
	ids := map[string]bool{}
	for _, f := range found {
		ids[f.ID] = true
	}
	if len(ids) != len(found) {
		t.Errorf("%d ids for %d findings", len(ids), len(found))
	}
	involved := slices.DeleteFunc(found, func(f finding.Finding) bool { return !f.Involves(func(id string) bool { return id == "ws-net" }) })
	expect(t, involved, "medium net; low app db net")
}

func TestAnIDOutlastsARenameButNotAWorsening(t *testing.T) {
	b := tt.New().Add("app", tt.Local).Read("net", "app")
	id := func() string { return survey(t, b, finding.ReadWithoutGrant)[0].ID }
	mild := id()
	if b.Add("app", tt.RenamedTo("application")); id() != mild {
		t.Error("a rename changed the id, and so lost any dismissal")
	}
	if b.Workspace("app").ExecutionMode = "remote"; id() == mild {
		t.Error("a high finding has the id of a low one that may have been dismissed")
	}
}

func TestParseKinds(t *testing.T) {
	for list, want := range map[string][]finding.Kind{"": finding.Kinds(), "cycle, reverted,": {finding.Cycle, finding.Reverted}} {
		if got, err := finding.ParseKinds(list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", list, got, err)
		}
	}
	if _, err := finding.ParseKinds("cycle,loop"); problem.Code(err) != "invalid_kind" {
		t.Errorf("an unknown kind: %v", err)
	}
}

func BenchmarkAll(b *testing.B) {
	g := tt.Large(2000).Graph()
	for b.Loop() {
		finding.All(g, nil, tt.Now())
	}
}
