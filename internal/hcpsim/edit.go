package hcpsim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// AddOrganization adds an empty organization.
func (s *Server) AddOrganization(name string) { s.Load(Org{Name: name}) }

// AddProject adds a project, if need be, and gives it bindings, each "key=value" or "key".
func (s *Server) AddProject(project string, bindings ...string) {
	org, name := split(project)
	s.Load(Org{Name: org, Projects: []Project{{Name: name, Tags: parseBindings(bindings)}}})
}

// AddWorkspaces adds workspaces with explicit sharing and no state to the default project.
func (s *Server) AddWorkspaces(names ...string) {
	s.Add(each(names, func(name string) Workspace { return Workspace{Name: name} })...)
}

// AddNumbered adds count workspaces named prefix-001 and so on, and returns their names.
func (s *Server) AddNumbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%03d", prefix, i+1)
	}
	s.AddWorkspaces(names...)
	return names
}

// Rename renames a workspace. The states of its readers keep the old name.
func (s *Server) Rename(ref, name string) {
	s.update(ref, func(w *workspace) { w.rename(name) })
}

// Move moves a workspace to a project, which is made if need be.
func (s *Server) Move(ref, project string) {
	s.update(ref, func(w *workspace) { w.project = s.ensureProject(w.org, project) })
}

// SetSharing sets a producer's mode.
func (s *Server) SetSharing(producer string, sharing Sharing) {
	s.update(producer, func(w *workspace) { w.share(sharing.checked(), s.options.Load()) })
}

// SetExecutionMode sets "remote", "local" or "agent"; the empty mode inherits "remote".
func (s *Server) SetExecutionMode(ref, mode string) {
	s.update(ref, func(w *workspace) { w.executionMode = mode })
}

// Delete deletes workspaces, with their grants and triggers.
func (s *Server) Delete(refs ...string) {
	defer s.write()()
	for _, ref := range refs {
		s.removeWorkspace(s.must(ref))
	}
}

// Tag gives a workspace direct bindings, each "key=value" or "key".
func (s *Server) Tag(ref string, bindings ...string) {
	s.edit(ref, func(w *workspace) { w.tags = merged(w.tags, parseBindings(bindings)) })
}

// FlatTag gives a workspace flat tags.
func (s *Server) FlatTag(ref string, names ...string) {
	s.edit(ref, func(w *workspace) { w.flatTags = union(w.flatTags, names) })
}

// Untag removes the flat tags of those names and the direct bindings with those keys.
func (s *Server) Untag(ref string, keys ...string) {
	s.edit(ref, func(w *workspace) {
		w.flatTags = without(w.flatTags, keys)
		maps.DeleteFunc(w.tags, func(key, _ string) bool { return slices.Contains(keys, key) })
	})
}

// Grant puts consumers on a producer's list, also under broad sharing, where they lie dormant.
func (s *Server) Grant(producer string, consumers ...string) {
	s.edit(producer, func(w *workspace) {
		for _, consumer := range consumers {
			w.grant(s.mustPeer(w, consumer))
		}
	})
}

// Revoke takes consumers off a producer's list.
func (s *Server) Revoke(producer string, consumers ...string) {
	s.edit(producer, func(w *workspace) {
		for _, consumer := range consumers {
			w.revoke(s.mustNear(w, consumer))
		}
	})
}

// AddTrigger makes an apply in the producer queue a run in each consumer.
func (s *Server) AddTrigger(producer string, consumers ...string) {
	defer s.write()()
	w := s.must(producer)
	for _, consumer := range consumers {
		s.addTrigger(w, s.mustPeer(w, consumer))
	}
}

// RemoveTrigger undoes AddTrigger.
func (s *Server) RemoveTrigger(producer string, consumers ...string) {
	defer s.write()()
	w := s.must(producer)
	for _, consumer := range consumers {
		if t := s.mustNear(w, consumer).triggerFrom(w); t != nil {
			s.removeTrigger(t)
		}
	}
}

// update changes a workspace's own settings.
func (s *Server) update(ref string, f func(*workspace)) {
	defer s.write()()
	w := s.must(ref)
	f(w)
	w.updatedAt = time.Now()
}

// edit changes its consumers or tags.
func (s *Server) edit(ref string, f func(*workspace)) {
	defer s.write()()
	w := s.must(ref)
	f(w)
	w.edited(s.options.Load())
}

// mustPeer finds the other end of a new grant or trigger, refusing the edges that cannot exist upstream.
func (s *Server) mustPeer(w *workspace, ref string) *workspace {
	peer := s.mustNear(w, ref)
	if peer == w || peer.org != w.org {
		panic(fmt.Sprintf("hcpsim: %q is not another workspace in the organization of %q", ref, w.name))
	}
	return peer
}

func parseBindings(bindings []string) map[string]string {
	tags := map[string]string{}
	for _, binding := range bindings {
		key, value, _ := strings.Cut(binding, "=")
		tags[key] = value
	}
	return tags
}
