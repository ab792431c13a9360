package workspaces

import (
	"cmp"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// waveRows is the page size of the workspaces within one wave.
const waveRows = 60

type orderView struct {
	Select    string
	Refusal   error
	Direction string
	// From is a workspace, and Output one of its outputs. Either may be empty.
	From, Output string
	Total        int
	topology.Order
	InCycle map[*topology.Workspace]bool
}

func showOrder(p *ui.Page) error {
	v := orderView{
		Select: p.Value("select"), Direction: cmp.Or(p.Value("direction"), "apply"), From: p.Value("from"), Output: p.Value("output"),
		Total: len(p.View.Workspaces()), InCycle: map[*topology.Workspace]bool{},
	}
	if v.Direction != "apply" && v.Direction != "destroy" {
		return problem.New(problem.Invalid, "invalid_view", "Unknown direction %q. Use apply or destroy.", v.Direction)
	}
	selected, refusal := p.View.Select(v.Select, nil)
	order, err := p.View.OrderFrom(v.From, v.Output, selected, v.Direction == "destroy")
	if err != nil {
		return err
	}
	v.Order, v.Refusal = order, refusal
	for _, cycle := range v.Cycles {
		for _, w := range cycle {
			v.InCycle[w] = true
		}
	}
	return p.RenderStatus(ui.StatusOf(refusal), orderPage(p.Frame, v))
}
