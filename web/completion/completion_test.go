package completion_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
	"github.com/weir/weir/web/completion"
)

func estate() *topology.Graph {
	return tt.New().
		Add("net-prod", tt.InProject("Core Infra"), tt.Tags("env=prod", "team:net")).
		Add("app-net", tt.InProject(`a,"b"`), tt.Tags("env=qa", "owner=data team"), tt.Global).
		Graph()
}

func texts(suggestions []completion.Suggestion) []string {
	var all []string
	for _, s := range suggestions {
		all = append(all, s.Text)
	}
	return all
}

func TestSelectorCompletesTheLastTerm(t *testing.T) {
	for typed, want := range map[string][]string{
		"sh":                       {"sharing:"},
		"net":                      {"tag:team:net", "name:net-prod", "name:app-net"},
		"tag:env=qa -proj":         {"tag:env=qa -project:"},
		"project:co":               {`project:"Core Infra"`},
		`project:"Core I`:          {`project:"Core Infra"`},
		`project:"a,\"`:            {`project:"a,\"b\""`},
		"TAG:ENV":                  {"TAG:env=prod", "TAG:env=qa"},
		"tag:team:":                {"tag:team:net"},
		"sharing:global,p":         {"sharing:global,project", "sharing:global,explicit"},
		"readers:>":                {"readers:>0", "readers:>10"},
		"managed:t":                {"managed:true"},
		"sharing:global around:ap": {"sharing:global around:app-net"},
		"nonsense:":                nil,
	} {
		if got := texts(completion.Selector(estate(), typed)); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestEverySuggestedValuePicksSomething(t *testing.T) {
	g := estate()
	keys := completion.Selector(g, "")
	if len(keys) != len(selector.Keys()) {
		t.Fatalf("an empty box offers %q, want every key", texts(keys))
	}
	// These offer the same values in any organization.
	fixed := []string{"sharing:", "readers:", "managed:", "secrets:"}
	for _, key := range keys {
		if key.Hint == "" || !key.More {
			t.Errorf("%+v should have a hint and ask for a value", key)
		}
		for _, text := range texts(completion.Selector(g, key.Text)) {
			s, err := selector.Parse(text)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			if picked, _ := s.Select(g, nil); len(picked) == 0 && !slices.Contains(fixed, key.Text) {
				t.Errorf("%s picks nothing", text)
			}
		}
	}
}

func TestWorkspaceListsAFewWithPrefixesFirst(t *testing.T) {
	b := tt.New().Add("db")
	for i := range 50 {
		b.Add(fmt.Sprintf("app-%02d-db", i))
	}
	got := texts(completion.Workspace(b.Graph(), " DB"))
	if len(got) != 10 || got[0] != "db" || got[1] != "app-00-db" {
		t.Errorf("got %q", got)
	}
	if completion.Workspace(b.Graph(), "zzz") == nil {
		t.Error("no suggestion must be an empty list, which the browser can walk")
	}
}
