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
	Total     int
	topology.Order
	InCycle map[*topology.Workspace]bool
}

func showOrder(p *ui.Page) error {
	v := orderView{
		Select: p.Value("select"), Direction: cmp.Or(p.Value("direction"), "apply"),
		Total: len(p.View.Workspaces()), InCycle: map[*topology.Workspace]bool{},
	}
	if v.Direction != "apply" && v.Direction != "destroy" {
		return problem.New(problem.Invalid, "invalid_view", "Unknown direction %q. Use apply or destroy.", v.Direction)
	}
	selected, refusal := p.View.Select(v.Select, nil)
	v.Order, v.Refusal = p.View.Order(selected, v.Direction == "destroy"), refusal
	for _, cycle := range v.Cycles {
		for _, w := range cycle {
			v.InCycle[w] = true
		}
	}
	return p.RenderStatus(ui.StatusOf(refusal), orderPage(p.Frame, v))
}
