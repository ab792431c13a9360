package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func pairedBy(sameTags string) string {
	return "share \"a\" {\nproducers { select = \"name:net-*\" }\nconsumers { select = \"name:app-*\" }\nexclusive = true\nsame_tags = " + sameTags + "\n}\n"
}

func TestASetInSameTagsPairsWorkspacesThatCarryTheSameOne(t *testing.T) {
	g := tt.New().
		Add("net-p", tt.Tags("production", "shared")).Add("net-s", tt.Tags("staging")).
		Add("app-p", tt.Tags("production")).Add("app-s", tt.Tags("staging", "shared")).Add("app-s2", tt.Tags("staging")).
		Add("app-both", tt.Tags("staging", "production")).Add("app-none", tt.Tags("shared")).
		Grant("net-p", "app-s").Grant("net-s", "app-s2").Graph()
	p, err := parse(t, pairedBy(`[["staging", "production"]]`)).Plan(g, plan.Policy{})
	var steps []string
	for _, s := range p.Steps {
		steps = append(steps, fmt.Sprint(s.Action, " ", s.Producer, " ", s.Consumer))
	}
	if got, want := strings.Join(steps, ", "), "grant ws-net-p ws-app-p, grant ws-net-s ws-app-s, revoke ws-net-p ws-app-s"; err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
	if notes := strings.Join(p.Notes, " "); !strings.Contains(notes, "exactly one of the tags [production, staging]: app-both and app-none") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestTheOrderWithinASetNeverMatters(t *testing.T) {
	earlier := parse(t, pairedBy(`["env", ["a", "b"]]`))
	for sameTags, changes := range map[string]int{`[["b", "a", "a"], "env"]`: 0, `["env", "a", "b"]`: 1, `["env", ["a", "c"]]`: 1} {
		if got := parse(t, pairedBy(sameTags)).Differences(earlier); len(got) != changes {
			t.Errorf("%s: got %q", sameTags, got)
		}
	}
}

func TestMistakesInASet(t *testing.T) {
	for sameTags, want := range map[string]string{`[[]]`: "set is empty", `[["a", ""]]`: "an empty string", `[[["a"]]]`: "is a list", `[{}]`: "is a map"} {
		if _, err := rules.Parse(pairedBy(sameTags)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", sameTags, err)
		}
	}
}
