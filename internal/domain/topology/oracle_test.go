package topology_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// estate is a random organization as plain tables, from which the oracles answer without the graph's help.
type estate struct {
	graph                *topology.Graph
	n                    int
	grant, read, trigger relation
}

// relation says, by position in name order, which producer leads to which consumer.
type relation map[[2]int]bool

const unreachable = 1 << 20

func drawEstate(t *rapid.T) estate {
	e := estate{n: rapid.IntRange(1, 9).Draw(t, "n"), grant: relation{}, read: relation{}, trigger: relation{}}
	name := func(i int) string { return fmt.Sprint("w", i) }
	keep := func(*topology.Workspace) {}
	options := []tt.Option{
		keep, keep, tt.ReadsUnknown, tt.ReadsUnknown, tt.OpaqueRead, tt.TriggersUnknown, tt.GrantsUnknown,
		tt.Global, tt.ProjectShared, tt.InProject("other"), tt.AppliedAt(tt.Now()), tt.AppliedAt(tt.Now().Add(-time.Hour)),
	}
	b := tt.New()
	for i := range e.n {
		b.Add(name(i), rapid.SliceOfN(rapid.SampledFrom(options), 0, 3).Draw(t, "options")...)
	}
	end := rapid.IntRange(0, e.n-1)
	for range rapid.IntRange(0, 3*e.n).Draw(t, "edges") {
		p, c := end.Draw(t, "producer"), end.Draw(t, "consumer")
		switch rapid.IntRange(0, 2).Draw(t, "kind") {
		case 0:
			b.Grant(name(p), name(c))
			e.grant[[2]int{p, c}] = p != c && !b.Workspace(name(p)).Sharing.Broad()
		case 1:
			b.Read(name(p), name(c))
			e.read[[2]int{p, c}] = p != c
		default:
			b.Trigger(name(p), name(c))
			e.trigger[[2]int{p, c}] = p != c
		}
	}
	e.graph = b.Graph()
	return e
}

func (e estate) at(i int) *topology.Workspace { return e.graph.Workspaces()[i] }

func (e estate) drawSelection(t *rapid.T) (indexes []int, workspaces []*topology.Workspace) {
	indexes = rapid.SliceOf(rapid.IntRange(0, e.n-1)).Draw(t, "selection")
	for _, i := range indexes {
		workspaces = append(workspaces, e.at(i))
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), workspaces
}

func (e estate) of(kinds ...topology.Kind) func(p, c int) bool {
	return func(p, c int) bool {
		pair := [2]int{p, c}
		return e.grant[pair] && slices.Contains(kinds, topology.KindGrant) ||
			e.read[pair] && slices.Contains(kinds, topology.KindRead) ||
			e.trigger[pair] && slices.Contains(kinds, topology.KindTrigger)
	}
}

// dependency is the kind of edge by which c depends on p, or "".
func (e estate) dependency(p, c int) topology.Kind {
	switch pair := [2]int{p, c}; {
	case e.read[pair]:
		return topology.KindRead
	case e.trigger[pair]:
		return topology.KindTrigger
	case e.grant[pair] && !e.at(c).ReadsComplete():
		return topology.KindGrant
	}
	return ""
}

func (e estate) depends(p, c int) bool { return e.dependency(p, c) != "" }

// distances is the Floyd-Warshall algorithm.
func (e estate) distances(linked func(p, c int) bool) [][]int {
	d := make([][]int, e.n)
	for p := range d {
		d[p] = slices.Repeat([]int{unreachable}, e.n)
		for c := range d {
			if linked(p, c) {
				d[p][c] = 1
			}
		}
		d[p][p] = 0
	}
	for via := range d {
		for p := range d {
			for c := range d {
				d[p][c] = min(d[p][c], d[p][via]+d[via][c])
			}
		}
	}
	return d
}

// loops names the groups that lead to each other and that hold one of the indexes.
func (e estate) loops(d [][]int, indexes []int) [][]string {
	var loops [][]string
	for first := range e.n {
		var members []int
		var names []string
		for i := range e.n {
			if d[first][i] < unreachable && d[i][first] < unreachable {
				members, names = append(members, i), append(names, e.at(i).Name)
			}
		}
		wanted := slices.ContainsFunc(members, func(i int) bool { return slices.Contains(indexes, i) })
		if len(members) > 1 && members[0] == first && wanted {
			loops = append(loops, names)
		}
	}
	return loops
}

func groupNames(groups [][]*topology.Workspace) [][]string {
	var names [][]string
	for _, group := range groups {
		names = append(names, tt.Names(group))
	}
	return names
}
