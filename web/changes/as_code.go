package changes

import (
	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// codeEdit is what code must say for an open change to take effect.
type codeEdit struct {
	Producer topology.Ref
	// Owned says that code is known to own the producer's sharing, and Owners where, if Weir has seen that.
	Owned  bool
	Owners []topology.Owner
	Lines  string
}

// newCodeEdit returns nil for a change that is past being decided, or whose producer has gone.
func newCodeEdit(p *ui.Page, c ledger.Change) *codeEdit {
	if !c.Status.Open() {
		return nil
	}
	producer, ok := p.View.Find(c.Steps[0].Producer)
	if !ok {
		return nil
	}
	var missing []plan.Step
	for _, s := range c.Steps {
		if s.Status == ledger.StepPending {
			missing = append(missing, s.Step)
		}
	}
	return &codeEdit{
		Producer: producer.Ref(), Owned: p.View.Managed(producer), Owners: p.View.Owners(producer),
		Lines: export.Lines(p.View.Graph, producer, missing),
	}
}
