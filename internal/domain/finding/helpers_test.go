package finding_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

const devReadsProd = `
forbid "dev-reads-prod" {
  producers { tags = { env = "prod" } }
  consumers { tags = { env = "dev" } }
}
`

var prod, dev = tt.Tags("env=prod"), tt.Tags("env=dev")

func guard(t *testing.T, g *topology.Graph, source string) plan.Guard {
	t.Helper()
	file, err := rules.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return file.Guard(g)
}

// survey lists the findings of one kind under the rule dev-reads-prod.
func survey(t *testing.T, b *tt.Builder, kind finding.Kind) []finding.Finding {
	t.Helper()
	g := b.Graph()
	return slices.DeleteFunc(finding.All(g, guard(t, g, devReadsProd), tt.Now()), func(f finding.Finding) bool { return f.Kind != kind })
}

// expect compares findings spelt "severity producer consumer", and looks for each of texts in them.
func expect(t *testing.T, found []finding.Finding, want string, texts ...string) {
	t.Helper()
	var got, said []string
	for _, f := range found {
		words := []string{string(f.Severity)}
		for _, ref := range []*topology.Ref{f.Producer, f.Consumer} {
			if ref != nil {
				words = append(words, ref.Name)
			}
		}
		for _, member := range f.Members {
			words = append(words, member.Name)
		}
		got, said = append(got, strings.Join(words, " ")), append(said, f.Message, f.Advice, fmt.Sprint(f.Evidence))
		if f.Advice == "" || strings.Contains(f.Message+f.Advice, "unused") {
			t.Errorf("wording: %+v", f)
		}
	}
	if strings.Join(got, "; ") != want {
		t.Fatalf(" got %q\nwant %q", strings.Join(got, "; "), want)
	}
	for _, text := range texts {
		if all := strings.Join(said, "\n"); !strings.Contains(all, text) {
			t.Errorf("nothing says %q in:\n%s", text, all)
		}
	}
}

// fix plans a finding's fix, and spells its steps without the ids' prefix.
func fix(t *testing.T, b *tt.Builder, f finding.Finding) string {
	t.Helper()
	if f.Fix == nil {
		return "none"
	}
	g := b.Graph()
	policy := plan.Policy{Guard: guard(t, g, devReadsProd)}
	p, err := plan.Complete(g, f.Fix.Steps, nil, policy)
	if f.Fix.Intent != nil {
		p, err = plan.Build(g, *f.Fix.Intent, policy)
	}
	if err != nil {
		t.Fatalf("the fix %q cannot be planned: %v", f.Fix.Label, err)
	}
	var words []string
	for _, s := range p.Steps {
		words = slices.Concat(words, []string{string(s.Action), s.Producer, s.Consumer, string(s.Sharing)}, s.Consumers)
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.Join(words, " ")), " "), "ws-", "")
}

func expectFix(t *testing.T, b *tt.Builder, f finding.Finding, want string) {
	t.Helper()
	if got := fix(t, b, f); got != want {
		t.Errorf("the fix of %q is %q, want %q", f.Message, got, want)
	}
}
