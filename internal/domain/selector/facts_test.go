package selector_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/selector"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestReadersAndManaged(t *testing.T) {
	g := tt.New().Add("net", tt.Global).Add("db", tt.Global).Add("app").Add("idle", tt.Global).
		Read("net", "app", "db").Read("db", "app").Read("app", "idle").Owns("app", "net").Graph()
	g.Org.DeclaredManaged = map[string]bool{tt.ID("idle"): true}
	for source, want := range map[string]string{
		// The one read of app is denied, so it has no known reader.
		"readers:0":                "app idle",
		"sharing:global readers:0": "idle",
		"readers:>0":               "db net",
		"readers:>1":               "net",
		"readers:<2 -readers:0":    "db",
		"readers:0,2":              "app idle net",
		"managed:true":             "idle net",
		"Managed:FALSE":            "app db",
		"-managed:true readers:>0": "db",
	} {
		if got := strings.Join(pick(t, g, source, nil), " "); got != want {
			t.Errorf("%s picks %q, want %q", source, got, want)
		}
	}
}

func TestUnknownReadersAreNotNone(t *testing.T) {
	g := tt.New().Add("net", tt.ReadsUnknown).Add("app", tt.ReadsUnknown).Graph()
	if got := append(pick(t, g, "readers:0", nil), pick(t, g, "-readers:0", nil)...); len(got) > 0 {
		t.Errorf("before any state is read, it picks %q", got)
	}
	g.Org.ReadState = false
	s, _ := selector.Parse("readers:0")
	if _, err := s.Select(g, nil); err == nil || !strings.Contains(err.Error(), "WEIR_READ_STATE") {
		t.Errorf("with state reading off: got %v", err)
	}
}

func TestMistakesInReadersAndManaged(t *testing.T) {
	for source, want := range map[string]string{
		"readers:": "a number", "readers:-1": "a number", "readers:>=1": "a number", "readers:99999999999": "a number", "managed:yes": "true or false",
	} {
		if _, err := selector.Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", source, err)
		}
	}
	for _, source := range []string{"readers:0", "managed:false"} {
		if _, err := selector.ParseScope(source); err == nil {
			t.Errorf("%s passes as a scope", source)
		}
	}
}
