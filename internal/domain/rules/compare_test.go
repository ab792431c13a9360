package rules_test

import (
	"strings"
	"testing"
)

func TestDifferences(t *testing.T) {
	const net = `names = ["net", "db"]`
	earlier := parse(t, share(`same_tags = ["env", "team"]`, net)+forbidRule)
	for source, want := range map[string]string{
		"# Tidied.\n" + forbidRule + share(`same_tags = ["team", "env", "env"]`, `names = ["DB", "net"]`): "",

		share(`same_tags = ["env"]`, net) + forbidRule:                               `share "a" is changed`,
		share(`same_tags = ["env", "team"]`, net+"\nproject = []") + forbidRule:      `share "a" is changed`,
		share(`same_tags = ["env", "team"]`, net+"\ntags = [\"x\"]") + forbidRule:    `share "a" is changed`,
		share("same_tags = [\"env\", \"team\"]\napply = \"auto\"", net) + forbidRule: `share "a" is changed`,
		share("same_tags = [\"env\", \"team\"]\nexclusive = true", net) + forbidRule: `share "a" is changed`,
		networkRule + strings.Replace(forbidRule, "tag:env=prod", "tag:env=live", 1): `forbid "dev-reads-prod" is changed; share "a" is removed; share "network" is new`,
	} {
		if got := strings.Join(parse(t, source).Differences(earlier), "; "); got != want {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
	if got := earlier.Differences(nil); len(got) != 2 {
		t.Errorf("against no file: %q", got)
	}
}
