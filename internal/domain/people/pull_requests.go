package people

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Repository is one in which a pull request gets a plan that can read a state, and the workspaces that run such a plan.
type Repository struct {
	Name string
	Route
}

// pullRequests lists by name the repositories of a workspace and of those that may read it, where a pull request gets a plan.
// Whoever can open one there needs no team at all.
func (d *Directory) pullRequests(producer *topology.Workspace) []Repository {
	readers := d.graph.Audience(producer, producer.Sharing)
	if !producer.Sharing.Broad() {
		readers = []*topology.Workspace{producer}
		for _, peer := range d.graph.Consumers(producer) {
			readers = append(readers, peer.Workspace)
		}
	}
	byName := map[string]*Repository{}
	for _, w := range readers {
		if w.Repository == "" || w.NoSpeculativePlans || w.ExecutionMode == "local" {
			continue
		}
		if byName[w.Repository] == nil {
			byName[w.Repository] = &Repository{Name: w.Repository}
		}
		byName[w.Repository].add(w)
	}
	var repositories []Repository
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		repositories = append(repositories, *byName[name])
	}
	return repositories
}

func pullRequestNotes(repositories []Repository) []string {
	var names []string
	for _, repository := range repositories {
		names = append(names, repository.Name)
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Anyone who can open a pull request within %s gets a plan that can read it, with no team at all.", plan.List(names))}
}
