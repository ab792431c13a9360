package report

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// namesInRow is the most names in one cell. The side panel lists them all.
const namesInRow = 6

type workspaceRow struct {
	*topology.Workspace
	Audience    topology.Readership
	Readers     []topology.Ref
	UsedOutputs string
}

func workspaceRows(g *topology.Graph) []workspaceRow {
	rows := make([]workspaceRow, len(g.Workspaces()))
	for i, w := range g.Workspaces() {
		rows[i] = workspaceRow{Workspace: w, Audience: g.Readership(w), UsedOutputs: usedOutputs(g.Outputs(w))}
		for _, read := range g.Readers(w) {
			rows[i].Readers = append(rows[i].Readers, read.Consumer.Ref())
		}
	}
	slices.SortStableFunc(rows, func(a, b workspaceRow) int { return len(b.Readers) - len(a.Readers) })
	return rows
}

func usedOutputs(outputs []*topology.Output) string {
	var used []string
	for _, output := range outputs {
		if len(output.UsedBy) > 0 {
			used = append(used, output.Name)
		}
	}
	if len(used) <= namesInRow {
		return strings.Join(used, ", ")
	}
	return strings.Join(used[:namesInRow], ", ") + " and " + ui.Number(len(used)-namesInRow) + " more"
}

// users lists once each workspace that uses an output.
func users(output *topology.Output) []topology.Ref {
	var all []topology.Ref
	for _, use := range output.UsedBy {
		all = append(all, use.Consumer.Ref())
	}
	return slices.Compact(all)
}

func refs(workspaces []*topology.Workspace) []topology.Ref {
	all := make([]topology.Ref, len(workspaces))
	for i, w := range workspaces {
		all[i] = w.Ref()
	}
	return all
}

// limits says in sentences what the report may lack.
func limits(v *organization.View) []string {
	notes := v.CoverageNotes()
	if len(notes) == 0 {
		notes = []string{"Weir knows what every workspace reads."}
	}
	if unknown := v.Exposure(v.Workspaces()).GrantsUnknown; unknown > 0 {
		notes = append(notes, "Weir could not read "+ui.Count(unknown, "consumer list")+".")
	}
	if !v.Org.ReadTriggers {
		notes = append(notes, "Run triggers were not read, so the graph has none.")
	}
	return append(notes, v.AccessNotes()...)
}

// byPeer gathers edges by the workspace at their other end, in the order in which those first come.
func byPeer(edges []*topology.Edge, other func(*topology.Edge) topology.Ref) [][]*topology.Edge {
	var groups [][]*topology.Edge
	position := map[topology.Ref]int{}
	for _, e := range edges {
		peer := other(e)
		if _, seen := position[peer]; !seen {
			position[peer] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[peer]] = append(groups[position[peer]], e)
	}
	return groups
}
