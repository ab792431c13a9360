package selector_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func estate() *topology.Graph {
	b := tt.New().
		Add("Net-Prod", tt.InProject("Core Infra"), tt.Global, tt.Tags("env=prod")).
		Add("net-dev", tt.InProject("Core Infra"), tt.ProjectShared, tt.Tags("env=dev")).
		Add("app", tt.InProject("services"), tt.Tags("env:prod", "service")).
		Add("db", tt.InProject("data")).
		Add("old", tt.Tags("service"), tt.BindingsUnknown).
		Read("Net-Prod", "db").Trigger("db", "app").Grant("app", "old")
	b.Workspace("db").Tags = []topology.Tag{
		{Key: "a=b", Value: "c", Source: topology.TagDirect},
		{Key: "env", Value: "prod", Source: topology.TagInherited},
		{Key: "pii", Source: topology.TagDirect},
	}
	return b.Graph()
}

func pick(t testing.TB, g *topology.Graph, source string, kinds topology.Kinds) []string {
	t.Helper()
	s, err := selector.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	picked, err := s.Select(g, kinds)
	if err != nil {
		t.Fatal(err)
	}
	return tt.Names(picked)
}

func TestSelect(t *testing.T) {
	g := estate()
	for source, want := range map[string]string{
		"":                               "app db net-dev Net-Prod old",
		" \t\n":                          "app db net-dev Net-Prod old",
		"NET":                            "net-dev Net-Prod",
		"net prod":                       "Net-Prod",
		"app,db":                         "app db",
		"-net":                           "app db old",
		`"-prod"`:                        "Net-Prod",
		"t-*d":                           "net-dev Net-Prod",
		"name:net":                       "",
		"Name:net-prod":                  "Net-Prod",
		"name:NET-*":                     "net-dev Net-Prod",
		`name:"net-*"`:                   "",
		"name:?b,*p":                     "app db",
		"-name:app,db":                   "net-dev Net-Prod old",
		`project:"core infra",DATA`:      "db net-dev Net-Prod",
		"project:core*":                  "net-dev Net-Prod",
		"tag:env":                        "db net-dev Net-Prod",
		"tag:env=prod":                   "db Net-Prod",
		"tag:env=PROD":                   "",
		"tag:env:prod":                   "app",
		"tag:env=prod,env=dev":           "db net-dev Net-Prod",
		"tag:env=dev,service":            "app net-dev old",
		`tag:"a=b"=c`:                    "db",
		`tag:pii=""`:                     "db",
		`tag:service=""`:                 "",
		"-tag:env=prod":                  "app net-dev",
		"-tag:service":                   "db net-dev Net-Prod",
		"sharing:global,project":         "net-dev Net-Prod",
		"sharing:explicit tag:env":       "db",
		"downstream:net-prod":            "app db Net-Prod old",
		"downstream:net-prod@2":          "app db Net-Prod",
		"upstream:app":                   "app db Net-Prod",
		"upstream:ws-app@1,net-dev":      "app db net-dev",
		"around:db@1":                    "app db Net-Prod",
		"-around:db":                     "net-dev",
		"downstream:db -name:db -name:x": "app old",
	} {
		if got := strings.Join(pick(t, g, source, nil), " "); got != want {
			t.Errorf("%q picks %q, want %q", source, got, want)
		}
	}
}

func TestGraphTermsFollowTheKindsAskedFor(t *testing.T) {
	got := pick(t, estate(), "downstream:net-prod", topology.Kinds{topology.KindRead})
	if strings.Join(got, " ") != "db Net-Prod" {
		t.Errorf("picked %v", got)
	}
}

func TestUnknownIsNeitherPickedNorItsOpposite(t *testing.T) {
	w := tt.Get(estate(), "old")
	nameless := &topology.Workspace{Settings: topology.Settings{Project: topology.Project{ID: "prj-1"}}}
	for source, w := range map[string]*topology.Workspace{"tag:env": w, "project:x": nameless, "upstream:app": w} {
		for _, sign := range []string{"", "-"} {
			s, _ := selector.Parse(sign + source)
			if s.Match(w) || s.Test(w) != selector.Unknown {
				t.Errorf("%s%s answers %v", sign, source, s.Test(w))
			}
		}
	}
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	parse, strict, scope := selector.Parse, selector.ParseStrict, selector.ParseScope
	anchored := func(source string) (selector.Selector, error) {
		s, _ := selector.Parse(source)
		return s.Bind(estate(), nil)
	}
	for _, c := range []struct {
		parse    func(string) (selector.Selector, error)
		source   string
		position int
		cause    string
	}{
		{parse, "name:", 6, "a workspace name"},
		{parse, `name:""`, 6, "a workspace name"},
		{parse, "name:a,", 8, "a workspace name"},
		{parse, "name:a,,b", 8, "a workspace name"},
		{parse, "name:a,name:b", 12, "found a colon"},
		{parse, "é -", 4, "a word"},
		{parse, `project:"Core Infra`, 9, "closing quote"},
		{parse, "net projcet:x", 5, `Did you mean "project"?`},
		{parse, "env:prod", 1, "write tag:env:prod"},
		{parse, "tag:=x", 5, "a tag key"},
		{parse, "tag:env=", 9, "a tag value"},
		{parse, "sharing:globl", 9, `Did you mean "global"?`},
		{parse, "upstream:@2", 10, "a workspace name"},
		{parse, "upstream:a@0", 12, "a depth"},
		{parse, "upstream:a@99999999999999999999", 12, "a depth"},
		{parse, "a\x00", 2, "printable"},
		{parse, "a\xff", 2, "UTF-8"},
		{parse, strings.Repeat("a", selector.MaxLength+1), selector.MaxLength + 1, "at most 16384 bytes"},
		{parse, strings.Repeat("a ", selector.MaxConditions+1), 2*selector.MaxConditions + 1, "at most 200 conditions"},
		{strict, " ", 1, "name:*"},
		{strict, "tag:a net", 7, "bare word"},
		{scope, "tag:a -sharing:global", 7, "cannot use sharing:"},
		{scope, "around:app", 1, "cannot use around:"},
		{anchored, "upstream:app,nope", 14, `none named "nope"`},
	} {
		_, err := c.parse(c.source)
		got, ok := errors.AsType[*selector.Error](err)
		if !ok || got.Position != c.position || !strings.Contains(got.Cause, c.cause) || problem.Code(err) != "invalid_selector" {
			t.Errorf("%.30q: got %v, want position %d and %q", c.source, err, c.position, c.cause)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	g := tt.Large(10_000).Graph()
	for _, source := range []string{"12", "name:*-1*2 tag:env=prod -sharing:global"} {
		b.Run(source, func(b *testing.B) {
			for b.Loop() {
				pick(b, g, source, nil)
			}
		})
	}
}
