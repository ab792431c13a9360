package export

import (
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// TFVars writes the variable remote_state_sharing: the sharing and consumer ids that each producer
// which the steps touch would end with. The steps' warnings and the plan's notes become comments.
func TFVars(g *topology.Graph, steps []plan.Step, acknowledge []string, notes ...string) ([]byte, error) {
	checked, err := plan.Complete(g, steps, nil, plan.Policy{})
	if err != nil {
		return nil, err
	}
	sharings := after(g, checked.Steps)
	for _, s := range sharings {
		if s.consumers == nil && !s.mode.Broad() && s.producer.Sharing.Broad() {
			return nil, problem.New(problem.Conflict, "grants_unknown",
				"Explicit sharing would bring back the consumer list that %s had before its sharing became broad, which Weir does not know. Name its consumers too.", s.producer.Name)
		}
	}
	if err := requireWhole(g, sharings, acknowledge); err != nil {
		return nil, err
	}

	var src source
	src.comment("Remote state sharing in " + g.Org.Name + " as a Weir plan would leave it. Each list is whole.")
	for _, w := range checked.Warnings {
		// Code is the answer to this one, and the map names the owners.
		if w.Code != plan.ManagedElsewhere {
			src.comment("Warning (" + w.Code + "): " + w.Message)
		}
	}
	src.notes(notes)
	src.sharingMap(g, "remote_state_sharing", sharings)
	return src.Bytes(), nil
}

// after returns the sharing that checked steps leave each of their producers with.
func after(g *topology.Graph, steps []plan.Step) []*sharing {
	byID := map[string]*sharing{}
	for _, step := range steps {
		if byID[step.Producer] == nil {
			producer, _ := g.Find(step.Producer)
			byID[step.Producer] = currentSharing(g, producer)
		}
		byID[step.Producer].apply(step)
	}
	return inOrder(g, byID)
}

// apply follows a checked step.
func (s *sharing) apply(step plan.Step) {
	switch step.Action {
	case plan.Grant:
		if s.consumers != nil {
			s.consumers[step.Consumer] = true
		}
	case plan.Revoke:
		delete(s.consumers, step.Consumer)
	case plan.SetSharing:
		if step.Sharing != "" && step.Sharing != s.mode {
			s.mode, s.consumers = step.Sharing, nil
		}
		if step.Consumers != nil {
			s.consumers = make(map[string]bool, len(step.Consumers))
			for _, id := range step.Consumers {
				s.consumers[id] = true
			}
		}
	}
}
