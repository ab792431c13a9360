package web

import (
	"cmp"
	"time"

	"github.com/weir/weir/internal/domain/topology"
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
	Pair   peering
	// CheckedAt is when what decides the answer was read.
	CheckedAt *time.Time
}

func (s *server) showCheck(p *page) error {
	find := func(param string) (*topology.Workspace, checkField) {
		name := p.value(param)
		if name == "" {
			return nil, checkField{}
		}
		w, err := p.view.Workspace(name)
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
		ages, err := s.Catalog.Freshness(p.ctx, p.view, producer.ID)
		if err != nil {
			return err
		}
		v.Answer, v.Pair, v.CheckedAt = new(p.view.Access(producer, consumer)), p.newPeering(producer, consumer), ages[producer.ID].Grants.At
		if producer.Sharing.Broad() {
			v.CheckedAt = cmp.Or(ages[producer.ID].Settings.At, p.Status.ListedAt)
		}
	}
	return p.renderStatus(statusOf(cmp.Or(v.Consumer.Refusal, v.Producer.Refusal)), checkPage(p.frame, v))
}
