package finding

import (
	"strconv"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

func (s *survey) staleConsumers() {
	if !s.g.Org.ReadOutputs {
		return
	}
	for _, read := range s.g.Edges() {
		stale, ok := s.g.StaleRead(read)
		if !ok || !stale.Lasting(s.now) {
			continue
		}
		producer, consumer := read.Producer, read.Consumer
		f := about(read, StaleConsumer, Medium)
		f.Message = consumer.Name + " is stale: it uses " + plan.List(stale.Outputs) + " of " + producer.Name + ", which changed after its last plan."
		f.Advice = "Run it, and then what depends on it: weir replan does both, in order."
		f.Evidence = append(changesIn(stale), evidenceOf(read)...)
		// With the time in the id, a dismissal does not hide the next time that it goes stale.
		s.add(f, producer.ID, consumer.ID, strconv.FormatInt(stale.ChangedAt.Unix(), 10))
	}
}

func changesIn(stale topology.Stale) (evidence []Evidence) {
	for _, name := range stale.Outputs[:min(len(stale.Outputs), maxEvidence)] {
		evidence = append(evidence, Evidence{Text: "A state of " + stale.Producer.Name + " changed " + name + ".", At: stale.Changed[name]})
	}
	return evidence
}
