package hcpsim

import (
	"cmp"
	"slices"
)

// Variable describes a variable of a workspace or of a set.
type Variable struct {
	Key, Value string
	// Env makes it an environment variable.
	Env            bool
	HCL, Sensitive bool
}

// VariableSet describes a variable set that the first organization owns.
type VariableSet struct {
	Name string
	// Priority makes its values win over those of a workspace.
	Global, Priority     bool
	Projects, Workspaces []string
	Variables            []Variable
}

type variable struct {
	Variable
	id    string
	owner identifier
}

type variableSet struct {
	id, name         string
	global, priority bool
	projects         []*project
	workspaces       []*workspace
	variables        []variable
}

// SetVariables replaces a workspace's own variables.
func (s *Server) SetVariables(ref string, variables ...Variable) {
	defer s.write()()
	w := s.must(ref)
	w.variables = s.newVariables(variables, identifier{ID: w.id, Type: "workspaces"})
}

// AddVariableSet adds a variable set.
func (s *Server) AddVariableSet(spec VariableSet) {
	defer s.write()()
	set := &variableSet{
		id: s.newID("varset"), name: spec.Name, global: spec.Global, priority: spec.Priority,
		projects: each(spec.Projects, s.mustProject), workspaces: each(spec.Workspaces, s.must),
	}
	set.variables = s.newVariables(spec.Variables, identifier{ID: set.id, Type: "varsets"})
	o := s.mustOrg("")
	o.variableSets = append(o.variableSets, set)
}

func (s *Server) newVariables(specs []Variable, owner identifier) []variable {
	return each(specs, func(v Variable) variable { return variable{Variable: v, id: s.newID("var"), owner: owner} })
}

// breadth is 1 for a set that is attached to the workspace, 2 through its project, 3 if global, and 0 if it does not apply.
func (set *variableSet) breadth(w *workspace) int {
	return 1 + slices.Index([]bool{slices.Contains(set.workspaces, w), slices.Contains(set.projects, w.project), set.global}, true)
}

func (w *workspace) variableSets() []*variableSet {
	return keep(w.org.variableSets, func(set *variableSet) bool { return set.breadth(w) > 0 })
}

// listAllVariables leaves out the variables that others overwrite.
func (c *call) listAllVariables(w *workspace) reply {
	own := &variableSet{variables: w.variables}
	rank := func(set *variableSet) int {
		if set.priority {
			return -set.breadth(w)
		}
		return set.breadth(w)
	}
	sets := append(w.variableSets(), own)
	slices.SortFunc(sets, func(a, b *variableSet) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.name, b.name)) })
	var winners []variable
	for _, set := range sets {
		winners = append(winners, keep(set.variables, func(v variable) bool {
			return !slices.ContainsFunc(winners, func(other variable) bool { return other.Key == v.Key && other.Env == v.Env })
		})...)
	}
	return show(each(winners, variableResource))
}

func (c *call) listVariables(w *workspace) reply { return show(each(w.variables, variableResource)) }

func (c *call) listVariableSets(w *workspace) reply {
	return pagedEach(c, w.variableSets(), func(set *variableSet) resource {
		return resource{
			ID: set.id, Type: "varsets",
			Attributes: object{"name": set.name, "global": set.global, "priority": set.priority, "var-count": len(set.variables)},
			Relationships: object{
				"parent":     one("organizations", w.org.name),
				"workspaces": toMany{each(set.workspaces, func(w *workspace) identifier { return identifier{ID: w.id, Type: "workspaces"} })},
				"projects":   toMany{each(set.projects, func(p *project) identifier { return identifier{ID: p.id, Type: "projects"} })},
			},
		}
	})
}

func (c *call) listSetVariables() reply {
	for _, o := range c.orgs {
		for _, set := range o.variableSets {
			visible := func(w *workspace) bool { return set.breadth(w) > 0 && c.token.reads(w) }
			if set.id == c.r.PathValue("set") && slices.ContainsFunc(o.sorted(byID), visible) {
				return pagedEach(c, set.variables, variableResource)
			}
		}
	}
	return notFound()
}

func variableResource(v variable) resource {
	attributes := object{"key": v.Key, "value": v.Value, "category": "terraform", "hcl": v.HCL, "sensitive": v.Sensitive}
	if v.Env {
		attributes["category"] = "env"
	}
	if v.Sensitive {
		attributes["value"] = nil
	}
	return resource{ID: v.id, Type: "vars", Attributes: attributes, Relationships: object{"configurable": toOne{&v.owner}}}
}

func withAllVars(h handler) handler {
	return unless(func(o *Options) bool { return o.NoAllVars }, h)
}
