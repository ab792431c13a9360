package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// steps reads lines such as "grant net app" and "set net explicit [app,db]", in which "-" leaves the mode alone.
func steps(lines ...string) []plan.Step {
	var list []plan.Step
	for _, line := range lines {
		f := strings.Fields(line)
		if f[0] != "set" {
			list = append(list, plan.Step{Action: plan.Action(f[0]), Producer: f[1], Consumer: f[2]})
			continue
		}
		s := plan.Step{Action: plan.SetSharing, Producer: f[1], Sharing: topology.Sharing(strings.Trim(f[2], "-"))}
		if len(f) > 3 {
			s.Consumers = append([]string{}, strings.FieldsFunc(f[3], func(r rune) bool { return strings.ContainsRune("[,]", r) })...)
		}
		list = append(list, s)
	}
	return list
}

// lines is the reverse of steps, for steps in ids.
func lines(list []plan.Step) []string {
	var out []string
	for _, s := range list {
		line := string(s.Action) + " " + s.Producer + " " + s.Consumer
		if s.Action == plan.SetSharing {
			line = "set " + s.Producer + " " + string(s.Sharing)
			if s.Sharing == "" {
				line += "-"
			}
			if s.Consumers != nil {
				line += " [" + strings.Join(s.Consumers, ",") + "]"
			}
		}
		out = append(out, strings.ReplaceAll(line, "ws-", ""))
	}
	return out
}

// warned spells each warning as its code and the workspaces that it names.
func warned(p plan.Plan) []string {
	var out []string
	for _, w := range p.Warnings {
		line := w.Code
		for _, ref := range w.Workspaces {
			line += " " + ref.Name
		}
		out = append(out, line)
	}
	return out
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func noted(t *testing.T, p plan.Plan, text string) {
	t.Helper()
	if !slices.ContainsFunc(p.Notes, func(note string) bool { return strings.Contains(note, text) }) {
		t.Errorf("no note says %q: %q", text, p.Notes)
	}
}

func refused(t *testing.T, err error, kind problem.Kind, code, detail string) {
	t.Helper()
	if p, ok := errors.AsType[*problem.Error](err); !ok || p.Kind != kind || p.Code != code || !strings.Contains(p.Detail, detail) {
		t.Errorf("got %s %v, want %d %s saying %q", problem.Code(err), err, kind, code, detail)
	}
}

func check(t *testing.T, g *topology.Graph, list ...string) plan.Plan {
	t.Helper()
	p, err := plan.Validate(g, steps(list...), plan.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// forbid bars one consumer from every producer.
type forbid string

func (f forbid) Guards(*topology.Workspace) bool { return true }

func (f forbid) Forbids(_, consumer *topology.Workspace) (string, bool) {
	return "no-" + string(f), consumer.Name == string(f)
}

func (f forbid) Breaks(producer, consumer *topology.Workspace) (string, bool) {
	return f.Forbids(producer, consumer)
}

// estate has a producer in each mode, which "in" (in their project) and "out" (outside it) both read.
func estate() *tt.Builder {
	return tt.New().Add("global", tt.Global).Add("project", tt.ProjectShared).
		Add("out", tt.InProject("other")).Add("far", tt.InProject("other")).
		Grant("explicit", "in", "out", "idle").
		Read("global", "in", "out").Read("project", "in", "out").Read("explicit", "in", "out")
}
