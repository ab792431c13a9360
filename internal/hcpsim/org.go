package hcpsim

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Org describes an organization to be loaded.
type Org struct {
	Name       string
	Projects   []Project
	Workspaces []Workspace
	Teams      []Team `json:",omitempty"`
}

// Project describes a project.
type Project struct {
	Name string
	// Tags are the bindings that its workspaces inherit.
	Tags map[string]string
}

// Workspace describes a workspace. Only the name is needed.
type Workspace struct {
	Name string
	// Project is made if there is none of that name; "Default Project" by default.
	Project string
	Sharing Sharing
	// Tags are its direct bindings.
	Tags     map[string]string
	FlatTags []string
	// Consumers is its configured list, which is dormant under broad sharing.
	Consumers []string
	// TriggeredBy lists the producers whose applies queue a run here.
	TriggeredBy []string
	// State is nil for a workspace that has none yet.
	State *State
	// ExecutionMode is "remote", "local" or "agent". By default it inherits "remote".
	ExecutionMode string
	// RunStatus is that of its current run. By default there has been none.
	RunStatus string
	// Repository is OWNER/NAME. WorkingDirectory is served as it is written here.
	Repository, WorkingDirectory string `json:",omitempty"`
	// Branch is the one that it follows; by default the repository's own.
	Branch string `json:",omitempty"`
	// NoSpeculativePlans turns off the plans that pull requests get.
	NoSpeculativePlans bool `json:",omitempty"`
	// Code is its current configuration version, and that of its state and its run. By default it has none.
	Code *Code `json:",omitempty"`
	// Variables are its own.
	Variables []Variable `json:",omitempty"`
}

// Load adds an organization, or adds to it if it exists. The workspaces may name each other in any order.
func (s *Server) Load(org Org) {
	defer s.write()()
	o := s.ensureOrg(org.Name)
	for _, p := range org.Projects {
		maps.Copy(s.ensureProject(o, p.Name).tags, p.Tags)
	}
	s.add(o.name, org.Workspaces)
	for _, t := range org.Teams {
		s.setTeam(o, t)
	}
}

// Add adds workspaces, which may name each other in any order.
func (s *Server) Add(workspaces ...Workspace) {
	defer s.write()()
	s.add("", workspaces)
}

func (s *Server) add(inOrg string, specs []Workspace) {
	added := each(specs, func(spec Workspace) *workspace {
		org, name := split(spec.Name)
		w := s.newWorkspace(s.ensureProject(s.ensureOrg(cmp.Or(org, inOrg)), spec.Project), name)
		w.sharing, w.executionMode = cmp.Or(spec.Sharing, Explicit).checked(), spec.ExecutionMode
		w.tags, w.flatTags = maps.Clone(spec.Tags), slices.Clone(spec.FlatTags)
		w.repository, w.workingDirectory, w.branch = spec.Repository, spec.WorkingDirectory, spec.Branch
		w.noSpeculativePlans = spec.NoSpeculativePlans
		if spec.Code != nil {
			s.storeCode(w, *spec.Code)
		}
		w.variables = s.newVariables(spec.Variables, identifier{ID: w.id, Type: "workspaces"})
		return w
	})
	for i, w := range added {
		spec := specs[i]
		for _, consumer := range spec.Consumers {
			w.grant(s.mustPeer(w, consumer))
		}
		for _, producer := range spec.TriggeredBy {
			s.addTrigger(s.mustPeer(w, producer), w)
		}
		if spec.State != nil {
			state := s.describedState(w, *spec.State)
			if w.code != nil {
				state.commit = cmp.Or(state.commit, w.code.Commit)
			}
			s.storeState(w, state)
			w.createdAt = w.createdAt.Add(-spec.State.Age - time.Hour)
		}
		if spec.RunStatus != "" {
			s.loadRuns(w, spec.RunStatus)
		}
	}
}
