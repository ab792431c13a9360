package topology_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestAccess(t *testing.T) {
	g := tt.New().Grant("net", "app").Read("net", "app", "denied").
		Add("dns", tt.Global).Add("team", tt.ProjectShared).Add("far", tt.InProject("other")).Graph()
	yes, no := new(true), new(false)
	for pair, want := range map[[2]string]topology.Answer{
		{"net", "net"}: {yes, topology.ViaSelf, nil, "A workspace may always read its own state."},
		{"net", "app"}: {yes, topology.ViaGrant, yes,
			"app may read net: it is on the consumer list. Its state shows a read at data.terraform_remote_state.net."},
		{"net", "denied"}: {no, "", yes,
			"denied may not read net: it is not on the consumer list. Its state shows a read at data.terraform_remote_state.net."},
		{"dns", "far"}:  {yes, topology.ViaGlobal, no, "far may read dns, which is shared with the whole organization. No read seen."},
		{"team", "app"}: {yes, topology.ViaProject, no, "app may read team, which is shared with their project, default. No read seen."},
		{"team", "far"}: {no, "", no, "far may not read team, which is shared only with the project default. No read seen."},
	} {
		equal(t, fmt.Sprint(pair), g.Access(tt.Get(g, pair[0]), tt.Get(g, pair[1])), want)
	}
}

func TestPromiseUnknownIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		spoil       func(*tt.Builder)
		uninspected int
		note        string
	}{
		"state not read":    {func(b *tt.Builder) { b.Add("app", tt.ReadsUnknown) }, 1, "reads of 1 workspace"},
		"opaque read":       {func(b *tt.Builder) { b.Add("app", tt.OpaqueRead) }, 1, "reads of 1 workspace"},
		"state reading off": {func(b *tt.Builder) { b.Add("app", tt.ReadsUnknown).Org.ReadState = false }, 1, "WEIR_READ_STATE"},
		"still listing":     {func(b *tt.Builder) { b.Org.Listed = false }, 0, "still being listed"},
		"restricted token":  {func(b *tt.Builder) { b.Org.FullyVisible = false }, 0, "may not see"},
		"triggers not read": {func(b *tt.Builder) { b.Add("app", tt.TriggersUnknown) }, 0, "run triggers of 1 workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			b := tt.New().Add("net").Add("app")
			c.spoil(b)
			g := b.Graph()
			impact := g.Impact(tt.Get(g, "net"))
			equal(t, "items", len(impact.Items), 0)
			for _, basis := range []topology.Basis{impact.Basis, g.Order(g.Workspaces(), true).Basis} {
				equal(t, "coverage", basis.Coverage, topology.Coverage{Uninspected: c.uninspected})
				if notes := strings.Join(basis.Notes, " "); !strings.Contains(notes, c.note) {
					t.Errorf("the notes %q do not mention %q", notes, c.note)
				}
			}
			equal(t, "a read is unknown", g.Access(tt.Get(g, "net"), tt.Get(g, "app")).ReadSeen == nil, c.uninspected > 0)
		})
	}

	t.Run("grants not read", func(t *testing.T) {
		g := tt.New().Add("net", tt.GrantsUnknown).Read("net", "app").Graph()
		equal(t, "allowed", g.Access(tt.Get(g, "net"), tt.Get(g, "app")).Allowed, nil)
		x := g.Exposure(g.Workspaces())
		equal(t, "denied and unknown", [2]int{x.Denied, x.GrantsUnknown}, [2]int{0, 1})
	})
}

func TestTriggersThatAreNotReadLeaveAnAnswerComplete(t *testing.T) {
	b := tt.New().Add("net", tt.TriggersUnknown)
	b.Org.ReadTriggers = false
	g := b.Graph()
	equal(t, "basis", g.Impact(tt.Get(g, "net")).Basis, topology.Basis{
		Coverage: topology.Coverage{Complete: true},
		Notes:    []string{"Run triggers are not being read, so they are missing here."},
	})
}

func TestPermissionsMatchTheOracle(t *testing.T) {
	describe := func(peers []topology.Peer) (lines []string) {
		for _, p := range peers {
			lines = append(lines, p.Workspace.Name+" "+string(p.Via))
		}
		return lines
	}
	rapid.Check(t, func(t *rapid.T) {
		e := drawEstate(t)
		consumers, producers := make([][]string, e.n), make([][]string, e.n)
		var allowed, seen, denied, reads int
		for p := range e.n {
			for c := range e.n {
				via, read := e.via(p, c), e.read[[2]int{p, c}]
				if via != "" {
					allowed++
					consumers[p] = append(consumers[p], e.at(c).Name+" "+via)
					producers[c] = append(producers[c], e.at(p).Name+" "+via)
				}
				if read && via != "" {
					seen++
				} else if read && e.at(p).GrantsKnown {
					denied++
				}
			}
			reads += len(e.graph.Readers(e.at(p)))
		}
		for i, w := range e.graph.Workspaces() {
			equal(t, "consumers", describe(e.graph.Consumers(w)), consumers[i])
			equal(t, "producers", describe(e.graph.Producers(w)), producers[i])
		}
		x := e.graph.Exposure(e.graph.Workspaces())
		equal(t, "allowed, seen, denied, reads", []int{x.Allowed, x.Seen, x.Denied, x.Reads}, []int{allowed, seen, denied, reads})
	})
}

func (e estate) via(p, c int) string {
	switch producer := e.at(p); {
	case p == c:
		return ""
	case producer.Sharing == topology.SharingGlobal:
		return "global"
	case producer.Sharing == topology.SharingProject && producer.Project == e.at(c).Project:
		return "project"
	case e.grant[[2]int{p, c}]:
		return "grant"
	}
	return ""
}
