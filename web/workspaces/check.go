package workspaces

import (
	"cmp"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// checkField is one of the two names, and why it names no workspace if it does not.
type checkField struct {
	Name    string
	Refusal error
}

type checkView struct {
	Consumer, Producer checkField
	// Answer is nil until both fields name a workspace.
	Answer *topology.Answer
	Pair   ui.Peering
	// CheckedAt is when what decides the answer was read.
	CheckedAt *time.Time
}

func (s *server) showCheck(p *ui.Page) error {
	find := func(param string) (*topology.Workspace, checkField) {
		name := p.Value(param)
		if name == "" {
			return nil, checkField{}
		}
		w, err := p.View.Workspace(name)
		if err != nil {
			return nil, checkField{name, err}
		}
		return w, checkField{Name: w.Name}
	}
	var v checkView
	var consumer, producer *topology.Workspace
	consumer, v.Consumer = find("consumer")
	producer, v.Producer = find("producer")
	if consumer != nil && producer != nil {
		ages, err := s.Catalog.Freshness(p.Ctx, p.View, producer.ID)
		if err != nil {
			return err
		}
		v.Answer, v.Pair, v.CheckedAt = new(p.View.Access(producer, consumer)), p.NewPeering(producer, consumer), ages[producer.ID].Grants.At
		if producer.Sharing.Broad() {
			v.CheckedAt = cmp.Or(ages[producer.ID].Settings.At, p.Status.ListedAt)
		}
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(v.Consumer.Refusal, v.Producer.Refusal)), checkPage(p.Frame, v))
}
