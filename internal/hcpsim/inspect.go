package hcpsim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ID returns a workspace's id.
func (s *Server) ID(ref string) string {
	defer s.read()()
	return s.must(ref).id
}

// Name returns a workspace's present name.
func (s *Server) Name(ref string) string {
	defer s.read()()
	return s.must(ref).name
}

// Exists reports whether there is such a workspace.
func (s *Server) Exists(ref string) bool {
	defer s.read()()
	return s.find(ref) != nil
}

// ProjectID returns a project's id.
func (s *Server) ProjectID(project string) string {
	defer s.read()()
	return s.mustProject(project).id
}

func (s *Server) mustProject(ref string) *project {
	org, name := split(ref)
	for _, p := range s.mustOrg(org).projects {
		if strings.EqualFold(p.name, name) {
			return p
		}
	}
	panic(fmt.Sprintf("hcpsim: no project %q", ref))
}

// Sharing returns a producer's mode.
func (s *Server) Sharing(producer string) Sharing {
	defer s.read()()
	return s.must(producer).sharing
}

// Consumers returns the sorted names on a producer's configured list, dormant or not. It is nil for none.
func (s *Server) Consumers(producer string) []string {
	defer s.read()()
	return sortedNames(s.must(producer).consumers)
}

// MayRead reports whether the consumer's runs may read the producer's state.
func (s *Server) MayRead(consumer, producer string) bool {
	defer s.read()()
	return s.must(producer).admits(s.must(consumer), s.options.Load())
}

// ListOrder returns an organization's workspace names as the API lists them with that sort parameter, which may be empty.
func (s *Server) ListOrder(org, sort string) []string {
	defer s.read()()
	return each(s.mustOrg(org).sorted(sort), nameOf)
}

// Snapshot describes an organization as it is now, in name order. A state that was put raw shows no reads.
func (s *Server) Snapshot(org string) Org {
	defer s.read()()
	o := s.mustOrg(org)
	return Org{
		Name:       o.name,
		Projects:   each(o.projects, func(p *project) Project { return Project{Name: p.name, Tags: maps.Clone(p.tags)} }),
		Workspaces: each(o.sorted(byName), describe),
	}
}

func describe(w *workspace) Workspace {
	spec := Workspace{
		Name: w.name, Project: w.project.name, Sharing: w.sharing, Tags: maps.Clone(w.tags), FlatTags: slices.Clone(w.flatTags),
		Consumers:     sortedNames(w.consumers),
		TriggeredBy:   sortedNames(each(w.inbound, func(t *trigger) *workspace { return t.producer })),
		ExecutionMode: w.executionMode, RunStatus: w.run.status, Repository: w.repository, WorkingDirectory: w.workingDirectory,
	}
	if w.state != nil {
		spec.State = &State{Reads: slices.Clone(w.state.reads), Owns: each(w.state.owns, func(o owned) string { return o.name })}
	}
	return spec
}

func nameOf(w *workspace) string { return w.name }

func sortedNames(workspaces []*workspace) []string {
	return slices.SortedFunc(slices.Values(each(workspaces, nameOf)), cmp.Compare)
}
