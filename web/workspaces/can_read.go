package workspaces

import (
	"cmp"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/web/ui"
)

// canReadField is one of the two names, and why it names no workspace if it does not.
type canReadField struct {
	Name    string
	Refusal error
}

type canReadView struct {
	Consumer, Producer canReadField
	// Answer is nil until both fields name a workspace.
	Answer *catalog.Answer
	Pair   ui.Peering
	ui.Dates
	// Other is the answer on the date that the address compares with.
	Other catalog.Answer
}

func (s *server) showCanRead(p *ui.Page) error {
	dates, err := s.OpenDates(p, history.About{Names: []string{p.Value("consumer"), p.Value("producer")}})
	if err != nil {
		return err
	}
	find := func(param string) (*topology.Workspace, canReadField) {
		name := p.Value(param)
		if name == "" {
			return nil, canReadField{}
		}
		w, err := cmp.Or(dates.At, p.View).Workspace(name)
		if err != nil {
			return nil, canReadField{name, err}
		}
		return w, canReadField{Name: w.Name}
	}
	v := canReadView{Dates: dates}
	var consumer, producer *topology.Workspace
	consumer, v.Consumer = find("consumer")
	producer, v.Producer = find("producer")
	if consumer != nil && producer != nil && dates.Refusal == nil {
		answer, err := s.Catalog.CanRead(p.Ctx, dates.At, producer, consumer)
		v.Answer = &answer
		if err == nil && p.AsksAboutPast() {
			v.Other, err = s.canReadVersus(p, producer, consumer)
		} else {
			v.Pair = p.NewPeering(producer, consumer)
		}
		if err != nil {
			return err
		}
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(dates.Refusal, v.Consumer.Refusal, v.Producer.Refusal)), canReadPage(p.Frame, v))
}

// canReadVersus goes by id, as a name may have meant another workspace on the other date.
func (s *server) canReadVersus(p *ui.Page, producer, consumer *topology.Workspace) (catalog.Answer, error) {
	view, err := s.History.At(p.Ctx, p.View, p.Value("versus"), history.About{Names: []string{producer.ID, consumer.ID}})
	if err != nil {
		return catalog.Answer{}, err
	}
	var pair [2]*topology.Workspace
	for i, w := range []*topology.Workspace{producer, consumer} {
		var exists bool
		pair[i], exists = view.Find(w.ID)
		if !exists {
			return catalog.Answer{Answer: topology.Answer{Allowed: new(false), Explanation: "Weir has no record of " + w.Name + " " + onDay(view) + "."}}, nil
		}
	}
	return s.Catalog.CanRead(p.Ctx, view, pair[0], pair[1])
}
