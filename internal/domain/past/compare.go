package past

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// Shift is a workspace whose access differs between two moments. An empty Via is no access.
type Shift struct {
	Workspace     topology.Ref
	Before, After topology.Via
}

// Shifts compares two lists of peers. Those that lost access come first, then those that gained it, each by name.
func Shifts(before, after []topology.Peer) []Shift {
	byID := map[string]Shift{}
	for _, p := range before {
		byID[p.Workspace.ID] = Shift{Workspace: p.Workspace.Ref(), Before: p.Via}
	}
	for _, p := range after {
		byID[p.Workspace.ID] = Shift{Workspace: p.Workspace.Ref(), Before: byID[p.Workspace.ID].Before, After: p.Via}
	}
	var lost, gained, moved []Shift
	for _, s := range byID {
		switch {
		case s.After == "":
			lost = append(lost, s)
		case s.Before == "":
			gained = append(gained, s)
		case s.Before != s.After:
			moved = append(moved, s)
		}
	}
	for _, list := range [][]Shift{lost, gained, moved} {
		slices.SortFunc(list, func(a, b Shift) int {
			return strings.Compare(strings.ToLower(a.Workspace.Name)+" "+a.Workspace.ID, strings.ToLower(b.Workspace.Name)+" "+b.Workspace.ID)
		})
	}
	return slices.Concat(lost, gained, moved)
}

// Difference is what two moments of an organization disagree on.
type Difference struct {
	// Changes are the net effect of all that happened between, in the words of history. They have no time and no actor.
	Changes []topology.Event
	// Unknown counts the producers whose lists cannot be compared, as one had not been fetched.
	Unknown int
}

// Compare lists the differences that bear on access and involve a workspace which picked accepts.
// A change to a producer involves the consumers that gain or lose access by it, although no grant names them.
func Compare(before, after *topology.Graph, picked func(id string) bool) Difference {
	var d Difference
	pickedConsumers := slices.DeleteFunc(slices.Clone(after.Workspaces()), func(w *topology.Workspace) bool { return !picked(w.ID) })
	shiftsPicked := func(producerID string) bool {
		return slices.ContainsFunc(pickedConsumers, func(consumer *topology.Workspace) bool {
			_, existed := before.Find(consumer.ID)
			return existed && mayRead(before, producerID, consumer.ID) != mayRead(after, producerID, consumer.ID)
		})
	}
	add := func(action topology.EventAction, producer, consumer *topology.Workspace, was, is string) {
		e := topology.Event{Action: action, Producer: new(producer.Ref()), Before: was, After: is}
		if consumer != nil {
			e.Consumer = new(consumer.Ref())
		}
		if picked(producer.ID) || consumer != nil && picked(consumer.ID) || consumer == nil && action != topology.WorkspaceRenamed && shiftsPicked(producer.ID) {
			d.Changes = append(d.Changes, e)
		}
	}
	for _, is := range after.Workspaces() {
		was, existed := before.Find(is.ID)
		if !existed {
			add(topology.WorkspaceAdded, is, nil, "", string(is.Sharing))
			was = &topology.Workspace{Settings: is.Settings, GrantsKnown: true}
		}
		if was.Name != is.Name {
			add(topology.WorkspaceRenamed, is, nil, was.Name, is.Name)
		}
		if was.Project.ID != is.Project.ID {
			add(topology.ProjectMoved, is, nil, was.Project.Name, is.Project.Name)
		}
		if was.Sharing != is.Sharing {
			add(topology.SharingChanged, is, nil, string(was.Sharing), string(is.Sharing))
		}
		switch {
		case is.Sharing.Broad():
			// The switch dropped its grants. Listing them as removed would read as lost access.
		case !was.GrantsKnown || !is.GrantsKnown:
			if picked(is.ID) {
				d.Unknown++
			}
		default:
			had, has := granted(before, was), granted(after, is)
			for _, consumer := range without(had, has) {
				add(topology.GrantRemoved, is, consumer, "", "")
			}
			for _, consumer := range without(has, had) {
				add(topology.GrantAdded, is, consumer, "", "")
			}
		}
	}
	for _, was := range before.Workspaces() {
		if _, exists := after.Find(was.ID); !exists {
			add(topology.WorkspaceGone, was, nil, string(was.Sharing), "")
		}
	}
	return d
}

func mayRead(g *topology.Graph, producerID, consumerID string) bool {
	producer, hasProducer := g.Find(producerID)
	consumer, hasConsumer := g.Find(consumerID)
	return hasProducer && hasConsumer && g.Via(producer, consumer) != ""
}

// granted lists by name the consumers on a producer's list that exist in g.
func granted(g *topology.Graph, producer *topology.Workspace) []*topology.Workspace {
	var consumers []*topology.Workspace
	for _, grant := range producer.Grants {
		if consumer, exists := g.Find(grant.ConsumerID); exists {
			consumers = append(consumers, consumer)
		}
	}
	return g.Sorted(consumers)
}

func without(list, others []*topology.Workspace) []*topology.Workspace {
	ids := make(map[string]bool, len(others))
	for _, w := range others {
		ids[w.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(w *topology.Workspace) bool { return ids[w.ID] })
}
