package topology

import (
	"cmp"
	"slices"
	"strings"
)

// TagCount is a tag and the number of workspaces that have it. Direct and inherited bindings count as one tag.
type TagCount struct {
	Key, Value string
	Flat       bool
	Workspaces int
}

// Tags lists the tags in use by key, then value.
func (g *Graph) Tags() []TagCount { return g.tags() }

func (g *Graph) countTags() []TagCount {
	type tally struct {
		workspaces int
		last       *Workspace
	}
	tallies := map[TagCount]tally{}
	for _, w := range g.workspaces {
		for _, t := range w.Tags {
			tag := TagCount{Key: t.Key, Value: t.Value, Flat: t.Source == TagFlat}
			if so := tallies[tag]; so.last != w {
				tallies[tag] = tally{so.workspaces + 1, w}
			}
		}
	}
	tags := make([]TagCount, 0, len(tallies))
	for tag, t := range tallies {
		tag.Workspaces = t.workspaces
		tags = append(tags, tag)
	}
	slices.SortFunc(tags, func(a, b TagCount) int {
		if c := cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value)); c != 0 || a.Flat == b.Flat {
			return c
		}
		if a.Flat {
			return 1
		}
		return -1
	})
	return tags
}

// ProjectCount is a project and the number of its workspaces.
type ProjectCount struct {
	Project
	Workspaces int
}

// Projects lists the projects by name: those of the organization, empty ones too, and any that only a workspace names.
func (g *Graph) Projects() []ProjectCount {
	byID := map[string]Project{}
	for id, members := range g.members {
		byID[id] = members[0].Project
	}
	for _, p := range g.Org.Projects {
		byID[p.ID] = p
	}
	delete(byID, "")
	projects := make([]ProjectCount, 0, len(byID))
	for id, p := range byID {
		projects = append(projects, ProjectCount{p, len(g.members[id])})
	}
	slices.SortFunc(projects, func(a, b ProjectCount) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.ID, b.ID))
	})
	return projects
}

// Exposure compares who may read with who was seen to, in pairs of a producer and another workspace.
type Exposure struct {
	// Workspaces counts the producers, and the next three split them by sharing.
	Workspaces, Explicit, Project, Global int
	// Allowed counts the pairs that may read. It lacks the lists of the producers that GrantsUnknown counts.
	Allowed, GrantsUnknown int
	// Seen counts the allowed pairs with a read, and Denied the pairs with a read that sharing does not allow.
	Seen, Denied int
	// Grants, Reads and Triggers count the edges that leave the producers.
	Grants, Reads, Triggers int
	Coverage
}

// Exposure sums up some producers: pass Workspaces for the whole organization.
func (g *Graph) Exposure(producers []*Workspace) Exposure {
	x := Exposure{Workspaces: len(producers), Coverage: g.Coverage()}
	for _, p := range producers {
		x.addSharing(p, len(g.Audience(p, p.Sharing)))
		for _, e := range g.Out(p) {
			switch e.Kind {
			case KindGrant:
				x.Grants++
			case KindTrigger:
				x.Triggers++
			case KindRead:
				x.addRead(p, e.Allowed())
			}
		}
	}
	x.Allowed += x.Grants
	return x
}

func (x *Exposure) addSharing(producer *Workspace, audience int) {
	x.Allowed += max(audience-1, 0)
	switch producer.Sharing {
	case SharingGlobal:
		x.Global++
	case SharingProject:
		x.Project++
	default:
		x.Explicit++
		if !producer.GrantsKnown {
			x.GrantsUnknown++
		}
	}
}

func (x *Exposure) addRead(producer *Workspace, allowed bool) {
	x.Reads++
	if allowed {
		x.Seen++
	} else if producer.GrantsKnown {
		x.Denied++
	}
}
