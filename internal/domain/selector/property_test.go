package selector_test

import (
	"errors"
	"path"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

func matches(t *rapid.T, source string, settings topology.Settings) bool {
	s, err := selector.Parse(source)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	settings.BindingsKnown = true
	return s.Match(&topology.Workspace{Settings: settings})
}

func TestQuotedTextPicksItselfAlone(t *testing.T) {
	text := rapid.StringMatching(`[-ab "\\,:=@*?é]{1,6}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		if got := matches(t, "project:"+selector.Quote(a), topology.Settings{Project: topology.Project{ID: "p", Name: b}}); got != (a == b) {
			t.Errorf("project %q against %q: %v", a, b, got)
		}
		tag := topology.Tag{Key: a, Value: b, Source: topology.TagDirect}
		if !matches(t, selector.TagTerm(tag), topology.Settings{Tags: []topology.Tag{tag}}) {
			t.Errorf("%s misses its own tag", selector.TagTerm(tag))
		}
		if !matches(t, selector.Quote(a), topology.Settings{Name: b + a + b}) {
			t.Errorf("the word %q is not found", a)
		}
	})
}

func TestGlobsAgreeWithPathMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		glob, name := rapid.StringMatching(`[ab*?]{1,6}`).Draw(t, "glob"), rapid.StringMatching(`[ab]{1,6}`).Draw(t, "name")
		want, _ := path.Match(glob, name)
		if got := matches(t, "name:"+glob, topology.Settings{Name: name}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestTermsCombineAsLogic(t *testing.T) {
	value := rapid.SampledFrom([]string{"env", "env=prod", "env=dev", "service", "env:prod", "p*"})
	g := estate()
	rapid.Check(t, func(t *rapid.T) {
		a, b := value.Draw(t, "a"), value.Draw(t, "b")
		w := rapid.SampledFrom(g.Workspaces()).Draw(t, "w")
		test := func(source string) selector.Truth {
			s, _ := selector.Parse(source)
			return s.Test(w)
		}
		x, y := test("tag:"+a), test("tag:"+b)
		if test("tag:"+a+" tag:"+b) != min(x, y) || test("tag:"+a+","+b) != max(x, y) || test("-tag:"+a) != selector.Yes-x {
			t.Error("and, or or not is broken")
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`project:"Core Infra",data -tag:env=prod`, "around:app@2 net*", `tag:"a\"b"=""`, `-""`, "sharing:global"} {
		f.Add(seed)
	}
	g := estate()
	f.Fuzz(func(t *testing.T, source string) {
		s, err := selector.Parse(source)
		if err == nil {
			if _, again := selector.Parse(s.String()); again != nil {
				t.Fatalf("its own spelling does not parse: %v", again)
			}
			_, err = s.Select(g, nil)
		}
		if mistake, ok := errors.AsType[*selector.Error](err); err != nil &&
			(!ok || mistake.Position < 1 || mistake.Position > utf8.RuneCountInString(source)+1) {
			t.Fatalf("an error with no position in the text: %v", err)
		}
	})
}
