package rules_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rules"
)

// share puts attributes on line 2 of a share rule, and its producers' on line 4.
func share(attributes, producers string) string {
	return fmt.Sprintf("share \"a\" {\n%s\nproducers {\n%s\n}\nconsumers { names = [\"app\"] }\n}\n", attributes, producers)
}

func diagnostics(t *testing.T, source string) []rules.Diagnostic {
	t.Helper()
	_, err := rules.Parse(source)
	mistakes, ok := errors.AsType[*rules.Error](err)
	if !ok || problem.Code(err) != "invalid_rules" {
		t.Fatalf("%.200q: got %v", source, err)
	}
	return mistakes.Diagnostics
}

func TestEachMistakeGetsOneDiagnostic(t *testing.T) {
	const net = `names = ["net"]`
	for _, c := range []struct{ source, at, cause string }{
		{share("", `tags = "app"`), "4:8", `such as ["app"], or a map, such as { env = "prod" }. This is a string.`},
		{share("", `tags = { env = ["a", "b"] }`), "4:16", "This is a list. For one of several"},
		{share("", `tags = { env = null }`), "4:16", "This is null."},
		{share("", `tags = { env = prod }`), "4:16", "without quotes"},
		{share("", `tags = { env = "a", env = "b" }`), "4:21", "two values"},
		{share("", `tags = { a.b = "c" }`), "4:10", "A tag's key"},
		{share("", `tags = ["a", null]`), "4:14", "This item is null."},
		{share("", `tags { env = "prod" }`), "4:1", "is an attribute"},
		{share("", `tag = ["app"]`), "4:1", `Unknown attribute "tag". Did you mean "tags"?`},
		{share("", `names = "net"`), "4:9", "takes a list"},
		{share("", `names = ["net-*"]`), "4:10", `select = "name:net-*"`},
		{share("", `names = [for n in ["a"] : n]`), "4:9", "plain values"},
		{share("", `names = ["${1}-a"]`), "4:10", "plain values"},
		{share("", `project = ""`), "4:11", "an empty string"},
		{share("", `select = "tag:a projct:b"`), "4:17", `Did you mean "project"?`},
		{share("", `select = "net"`), "4:11", "bare word"},
		{share("", `select = ""`), "4:11", "expected a term"},
		{share("", ``), "3:1", "no condition"},
		{share("", "names = null\ntags = []"), "3:1", "no condition"},
		{share("", net+"\n"+net), "5:1", "already set at line 4"},
		{share(`apply = "atuo"`, net), "2:9", `Did you mean "auto"?`},
		{share(`exclusive = "yes"`, net), "2:13", "true or false"},
		{share(`same_tags = "env"`, net), "2:13", "a list of tag keys"},
		{share(`/* é */ sametags = []`, net), "2:9", `Did you mean "same_tags"?`},
		{share(`consumers { names = [] }`, net), "6:1", "one consumers block"},
		{share("", net) + strings.Replace(share("", net), "share", "forbid", 1), "8:8", "line 1 uses it already"},
		{strings.Replace(share(`exclusive = true`, net), "share", "forbid", 1), "2:1", "A forbid rule takes producers and consumers."},
		{strings.Replace(share("", net), "share", "shares", 1), "1:1", `Did you mean "share"?`},
		{strings.Replace(share("", net), "producers", "producer", 1), "3:1", `Did you mean "producers"?`},
		{strings.Replace(share("", net), "producers", "producers =", 1), "3:1", "without the ="},
		{strings.Replace(share("", net), `"a"`, "", 1), "1:1", "takes one name"},
		{strings.Replace(share("", net), `"a"`, `"a\u0000"`, 1), "1:7", "printable"},
		{"share \"a\" {\nproducers { names = [] }\n}", "1:1", "needs a consumers block"},
		{"share \"a\" {\n", "1:11", "Unclosed"},
		{"# caf\xe9\n", "1:6", "UTF-8"},
		{"# a\x00\n", "1:4", "NUL"},
		{share("\u00a0", net), "2:1", "invisible character here, U+00A0"},
		{share("\x1b[0m", net), "2:1", "invisible character here, U+001B"},
		{"a = " + strings.Repeat("[", 100_000), "1:21", "nested more than 16"},
		{"a = " + strings.Repeat("!", 100_000), "1:1005", "operators"},
		{strings.Repeat("#", rules.MaxSize+1), "1:1", "limit of 256 KiB"},
	} {
		for _, source := range []string{c.source, "\ufeff" + strings.ReplaceAll(c.source, "\n", "\r\n")} {
			got := diagnostics(t, source)
			if len(got) != 1 || fmt.Sprintf("%d:%d", got[0].Line, got[0].Column) != c.at || !strings.Contains(got[0].Message, c.cause) {
				t.Errorf("%.200q\n got %v\nwant %s %s", source, got, c.at, c.cause)
			}
		}
	}
}

func TestWhatEditorsAddChangesNoRule(t *testing.T) {
	const source = "# Größe, 日本\n" + networkRule + forbidRule
	for _, ending := range []string{"\r\n", "\r", " \t\n"} {
		if got := parse(t, "\ufeff"+strings.ReplaceAll(source, "\n", ending)).Differences(parse(t, source)); got != nil {
			t.Errorf("with lines that end in %q: %q", ending, got)
		}
	}
	expect(t, planFor(t, environments().Graph(), "# "+strings.ReplaceAll(networkRule, "\n", "\n# ")), "", "The file has no rules.")
}

func TestAllMistakesAreReportedInOrder(t *testing.T) {
	got := diagnostics(t, share("aply = 1", "tags = 1\nnmes = 2"))
	if len(got) != 3 || got[0].Line != 2 || got[1].Line != 4 || got[2].Line != 5 {
		t.Errorf("got %v", got)
	}
}

func TestTooManyRules(t *testing.T) {
	var source strings.Builder
	for i := range rules.MaxRules + 1 {
		source.WriteString(strings.Replace(share("", "names = []"), `"a"`, fmt.Sprintf(`"a%d"`, i), 1))
	}
	if got := diagnostics(t, source.String()); len(got) != 1 || !strings.Contains(got[0].Message, "at most 500 rules") {
		t.Errorf("got %v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(networkRule)
	f.Add(share("exclusive = true", "tags = { a = -1.0, \"b\" = true }\nselect = <<E\nupstream:net\nE"))
	g := environments().Graph()
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := rules.Parse(source); err == nil {
			planFor(t, g, source)
			return
		}
		for _, d := range diagnostics(t, source) {
			if d.Line < 1 || d.Column < 1 || d.Message == "" {
				t.Errorf("got %#v", d)
			}
		}
	})
}
