package workspaces

import (
	"cmp"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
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
	Answer *catalog.Answer
	Pair   ui.Peering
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
		answer, err := s.Catalog.Check(p.Ctx, p.View, producer, consumer)
		if err != nil {
			return err
		}
		v.Answer, v.Pair = &answer, p.NewPeering(producer, consumer)
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(v.Consumer.Refusal, v.Producer.Refusal)), checkPage(p.Frame, v))
}
