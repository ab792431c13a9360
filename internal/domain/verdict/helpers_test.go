package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/verdict"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

const site = "https://weir.example.com/orgs/acme"

var everything = verdict.Display{Repository: "acme/infra", All: true}

// estate has net, whose outputs app and db use, and vault, which only db may read and a rule keeps from sandbox.
func estate() *tt.Builder {
	return tt.New().
		Add("net", tt.Scanned("output vpc", "output gateway", "output spare")).
		Add("app", tt.Scanned("net.vpc", "net.gateway")).
		Add("db", tt.Scanned("net.vpc", "output url")).
		Add("vault", tt.Scanned("output address")).
		Add("sandbox", tt.Scanned()).
		Grant("net", "app", "db").Grant("vault", "db")
}

// code takes "name: fact, fact" for each workspace, with the facts of topologytest.Code.
func code(workspaces ...string) (scans []scan.Scan) {
	for _, line := range workspaces {
		name, facts, _ := strings.Cut(line, ":")
		s := tt.Code(strings.FieldsFunc(strings.ReplaceAll(strings.TrimSpace(facts), ", ", ","), func(r rune) bool { return r == ',' })...)
		s.Workspace = name
		scans = append(scans, s)
	}
	return scans
}

func judge(t testing.TB, b *tt.Builder, c verdict.Case) verdict.Verdict {
	t.Helper()
	file, err := rules.Parse(`forbid "no-sandbox" {
  producers { select = "name:vault" }
  consumers { select = "name:sandbox" }
}
forbid "no-toys" {
  producers { select = "name:vault" }
  consumers { tags = { kind = "toy" } }
}`)
	if err == nil {
		err = c.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	g := b.Graph()
	return verdict.Judge(verdict.Setting{Graph: g, Guard: file.Guard(g), Site: site}, c)
}

// want takes each problem as "severity code producer>consumer.output", with "old" for the severity of one that is not new.
func want(t testing.TB, v verdict.Verdict, problems ...string) {
	t.Helper()
	var got []string
	for _, p := range v.Problems {
		line := fmt.Sprint(p.Severity, " ", p.Code, " ")
		if !p.New {
			line = strings.Replace(line, "warning", "old", 1)
		}
		if p.Producer != nil {
			line += p.Producer.Name
		}
		if line += ">"; p.Consumer != nil {
			line += p.Consumer.Name
		}
		got = append(got, strings.TrimSuffix(line+"."+p.Output, "."))
		if p.Message == "" || p.Fix == "" || strings.Contains(p.Message+p.Fix, "%!") {
			t.Errorf("%s has the message %q and the fix %q", line, p.Message, p.Fix)
		}
	}
	if diff := cmp.Diff(problems, got); diff != "" {
		t.Errorf("(-want +got):\n%s\n%s", diff, v.Markdown(everything))
	}
	if failed := strings.Contains(strings.Join(problems, "\n"), "error "); v.Passed == failed {
		t.Errorf("passed is %v", v.Passed)
	}
}

func says(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
