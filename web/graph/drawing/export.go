package drawing

import (
	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/topology"
)

// Export is the drawing of g for other tools, box for box and line for line. The weak lines are among them.
func (d *Drawing) Export(g *topology.Graph, kinds topology.Kinds) export.View {
	var drawn []*topology.Workspace
	for _, n := range d.Nodes {
		drawn = append(drawn, n.Members...)
	}
	v := export.View{Diagram: d.diagram(), Edges: d.Edges, Status: func(e *topology.Edge) string { return Status(g, e) }}
	for _, w := range g.Sorted(drawn) {
		if w.Sharing.Broad() {
			v.Broad = append(v.Broad, w)
		}
		if !w.ReadsComplete() && kinds.Has(topology.KindRead) {
			v.Uninspected = append(v.Uninspected, w)
		}
	}
	return v
}

func (d *Drawing) diagram() export.Diagram {
	diagram, numbers := export.Diagram{Caption: d.Notes}, make(map[*Node]int, len(d.Nodes))
	for i, n := range d.Nodes {
		box := export.Box{Name: n.Label, Look: n.look()}
		for _, r := range n.Remarks {
			box.Remarks = append(box.Remarks, r.Text)
		}
		if n.Beyond != nil {
			box.Remarks = append(box.Remarks, n.Beyond.Summary)
		}
		numbers[n], diagram.Boxes = i, append(diagram.Boxes, box)
	}
	for _, l := range d.Lines {
		diagram.Links = append(diagram.Links, export.Link{From: numbers[l.from], To: numbers[l.to], Label: l.Summary, Look: l.Meaning.look()})
	}
	return diagram
}

func (n *Node) look() export.Look {
	switch {
	case n.Shape == Dangling:
		return export.Look{Stroke: export.Dotted, Color: export.Red}
	case n.Shape == Outside:
		return export.Look{Stroke: export.Dashed}
	case n.Alarm:
		return export.Look{Stroke: export.Bold, Color: export.Red}
	case n.Focus:
		return export.Look{Stroke: export.Bold}
	case n.Neighbour:
		return export.Look{Color: export.Grey}
	}
	return export.Look{}
}

func (m Meaning) look() export.Look {
	switch m {
	case Denied, Missing:
		return export.Look{Stroke: export.Bold, Color: export.Red}
	case Unread:
		return export.Look{Stroke: export.Dashed, Color: export.Amber}
	case Granted:
		return export.Look{Stroke: export.Dashed, Color: export.Grey}
	case Trigger:
		return export.Look{Stroke: export.Dotted, Color: export.Purple}
	default:
		return export.Look{Stroke: export.Solid, Color: export.Blue}
	}
}

// Status words what the drawing shows of one edge, or is empty if its kind says it all.
func Status(g *topology.Graph, e *topology.Edge) string {
	switch {
	case e.Kind == topology.KindTrigger:
		return ""
	case e.Kind == topology.KindGrant && e.Matched:
		return "read seen"
	case e.Kind == topology.KindGrant && g.PossibleRead(e.Producer, e.Consumer) != nil:
		return "read by a former name or at another host"
	case e.Kind == topology.KindGrant && e.Consumer.ReadsComplete():
		return "no read seen"
	case e.Kind == topology.KindGrant:
		return "reads unknown"
	case e.Outside:
		return "outside"
	case e.Producer == nil && g.ProducerMeant(e) != nil:
		return "renamed to " + g.ProducerMeant(e).Name
	case e.Producer == nil:
		return "no such workspace"
	case !e.Allowed() && e.BypassesSharing():
		return "its token decides"
	}
	return map[Meaning]string{Read: "allowed", Denied: "denied", Unchecked: "grants unknown"}[meaningOfRead(e)]
}

// Sample names the line that stands for one edge in a list. It is that of the edge's kind, unless it is a read that fails.
func Sample(e *topology.Edge) string {
	if e.Kind == topology.KindRead && meaningOfRead(e).urgent() {
		return string(meaningOfRead(e))
	}
	return string(e.Kind)
}
