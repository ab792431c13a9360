package cli

import (
	"context"
	"strconv"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Order is the command that sorts workspaces into waves.
type Order struct {
	Selection `embed:""`
	From      string `env:"WEIR_FROM" complete:"workspace" placeholder:"WS" help:"Keep only this workspace and all that depends on it."`
	Output    string `env:"WEIR_OUTPUT" placeholder:"NAME" help:"With --from, start from the workspaces that use this output, or may."`
	Destroy   bool   `env:"WEIR_DESTROY" help:"Put consumers first, which is the order in which to destroy."`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Order) Help() string {
	return examples("The workspaces of a wave can run at once, when the waves before it are done. It exits with 2 on a cycle.",
		"weir order tag:env=prod", "weir order --from net-prod --output vpc_id", "weir order tag:env=qa --destroy")
}

// Run prints a row for each workspace.
func (o *Order) Run(ctx context.Context, console Console) error {
	return o.ask(ctx, console, func(s *session) (any, error) {
		question := &client.GetOrderParams{Select: o.selector(), From: o.From, Output: o.Output}
		if o.Destroy {
			question.Direction = "destroy"
		}
		order, err := s.api.GetOrder(ctx, s.org, question)
		if err != nil {
			return nil, err
		}
		inCycle := map[string]bool{}
		var cycles []string
		for _, cycle := range order.Cycles {
			var names []string
			for _, w := range cycle {
				inCycle[w.Name], names = true, append(names, w.Name)
			}
			cycles = append(cycles, "These depend on each other, so they share a wave and you have to choose their order: "+plan.List(names)+".")
		}
		var rows []row
		for i, wave := range order.Waves {
			for _, w := range wave {
				r := row{plain, []string{strconv.Itoa(i + 1), w.Name}}
				if inCycle[w.Name] {
					r = row{yellow, append(r.cells, "(in a cycle)")}
				}
				rows = append(rows, r)
			}
		}
		table(s.out, "WAVE\tWORKSPACE", "No workspace matches.", rows, func(r row) row { return r })
		s.out.notes(append(cycles, order.Notes...)...)
		if len(cycles) > 0 {
			return order, ExitChanges
		}
		return order, nil
	})
}

// Triggers is the command that puts run triggers beside reads.
type Triggers struct {
	Selection `embed:""`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Triggers) Help() string {
	return examples("A read with no trigger goes stale unless weir replan runs. A trigger with no read may queue runs for nothing.",
		"weir triggers", "weir triggers project:payments")
}

// triggerCells are the columns READS IT and TRIGGER.
var triggerCells = map[topology.Match][]string{
	topology.ReadWithoutTrigger: {"yes", "no"},
	topology.TriggerWithoutRead: {"no", "yes"},
	topology.TriggerUnknown:     {"yes", "unknown"},
	topology.ReadUnknown:        {"unknown", "yes"},
	topology.ReadAndTrigger:     {"yes", "yes"},
}

// Run prints a row for each pair, those that do not match first.
func (t *Triggers) Run(ctx context.Context, console Console) error {
	return t.ask(ctx, console, func(s *session) (any, error) {
		list, err := s.api.ListTriggersAll(ctx, s.org, &client.ListTriggersParams{Select: t.selector()})
		if err != nil {
			return nil, err
		}
		count := map[topology.Match]int{}
		table(s.out, "CONSUMER\tPRODUCER\tREADS IT\tTRIGGER", "No read or run trigger was seen.", list.Items, func(p client.Pairing) row {
			match, look := topology.Match(p.Match), yellow
			if match == topology.ReadAndTrigger {
				look = plain
			}
			count[match]++
			return row{look, append([]string{p.Consumer.Name, p.Producer.Name}, triggerCells[match]...)}
		})
		if len(list.Items) > 0 {
			s.out.notes(prose.Count(count[topology.ReadWithoutTrigger], "read") + " with no trigger, and " +
				prose.Count(count[topology.TriggerWithoutRead], "trigger") + " with no read.")
		}
		s.out.notes(list.Notes...)
		return list, nil
	})
}
