package plan

import (
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Assumption is the access that a planned set_sharing step started from, and so what its plan showed being taken away.
type Assumption struct {
	Sharing topology.Sharing `json:"sharing" enum:"explicit,project,global"`
	// Consumers is the list under explicit sharing. Under project sharing it may name the members, to stop at any other.
	Consumers []string `json:"consumers,omitempty" doc:"The consumer list under explicit sharing. Under project sharing, if given, the project's members."`
}

// Assume returns checked steps in which each set_sharing that had no assumption has the access that it would meet in g.
func Assume(g *topology.Graph, steps []Step) []Step {
	steps = slices.Clone(steps)
	if !slices.ContainsFunc(steps, func(s Step) bool { return s.Action == SetSharing }) {
		return steps
	}
	all := newAudiences(g)
	for i, s := range steps {
		r, err := resolve(g, s)
		if err != nil {
			continue // Validate refuses it.
		}
		a := all.get(r.producer)
		if s.Action != SetSharing {
			a.granted[r.consumer] = s.Action == Grant
			continue
		}
		if s.Assumes == nil {
			steps[i].Assumes = &Assumption{Sharing: a.sharing, Consumers: ids(a.listed(g))}
		}
		all.of[r.producer] = a.after(r.Sharing, r.consumers)
	}
	return steps
}

// listed returns those known to be on a consumer list that is in force.
func (a *audience) listed(g *topology.Graph) []*topology.Workspace {
	var list []*topology.Workspace
	for w, granted := range a.granted {
		if granted {
			list = append(list, w)
		}
	}
	return g.Sorted(list)
}

// resolveAssumption turns names into ids, and drops the workspaces that have gone since.
func resolveAssumption(g *topology.Graph, s Step) (*Assumption, error) {
	switch {
	case s.Action != SetSharing:
		return nil, invalidStep("A %s step takes no assumes. That belongs to set_sharing.", s.Action)
	case !s.Assumes.Sharing.Valid():
		return nil, invalidStep("Unknown sharing mode %q in assumes. Use explicit, project or global.", s.Assumes.Sharing)
	}
	var known []*topology.Workspace
	for _, name := range s.Assumes.Consumers {
		if w, ok := g.Find(name); ok {
			known = append(known, w)
		}
	}
	return &Assumption{Sharing: s.Assumes.Sharing, Consumers: ids(g.Sorted(known))}, nil
}

// requireShown refuses a planned step that would take access from a workspace which its plan did not show losing it.
func requireShown(g *topology.Graph, assumed *Assumption, before, after *audience) error {
	if assumed == nil {
		return nil
	}
	producer := before.producer
	named := make(map[string]bool, len(assumed.Consumers))
	for _, id := range assumed.Consumers {
		named[id] = true
	}
	// A plan from broad sharing showed everyone else in that circle losing access. It did not show a grant made since being removed.
	circle := &audience{producer: producer, sharing: topology.SharingExplicit}
	holders := before.listed(g)
	if before.sharing.Broad() {
		if len(named) == 0 {
			if !before.sharing.Broader(assumed.Sharing) {
				return nil
			}
			circle.sharing = assumed.Sharing
		}
		holders = g.Audience(producer, before.sharing)
	}
	var unseen []*topology.Workspace
	for _, w := range holders {
		if !after.admits(w) && !named[w.ID] && !circle.admits(w) {
			unseen = append(unseen, w)
		}
	}
	if len(unseen) == 0 {
		return nil
	}
	return problem.New(problem.Conflict, "plan_stale",
		"Access to %s has changed since this was planned. %s would now lose access, which the plan did not show. Make a new plan.",
		producer.Name, Names(unseen))
}
