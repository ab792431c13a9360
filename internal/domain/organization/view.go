// Package organization holds an organization as Weir sees it at one moment: its graph, rules, policy and findings.
// It is a value that needs no database, so the mirror and a snapshot give the same one.
package organization

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose/link"
)

// View is an organization's graph at one revision, with the rules and policy that held then.
type View struct {
	*topology.Graph
	// People is never nil.
	People *people.Directory
	Policy plan.Policy
	// Rules is nil while there are none, and while the saved file does not parse.
	Rules *rules.File
	// RulesError holds the mistakes in the saved file, which another release of Weir may have accepted.
	RulesError error
	Pages      link.Pages
	// Past is nil for the present.
	Past *Past

	rulesSource string
	gone        map[string]*topology.Workspace
	findings    findingCache
}

// Settings is what Weir's own settings add to the facts from upstream.
type Settings struct {
	// Host is the canonical host of the upstream API.
	Host string
	// HostAliases and SecretTypes are those of topology.Organization.
	HostAliases, SecretTypes []string
	// Pages is where the upstream server shows its workspaces.
	Pages link.Pages
	// ReadOutputs says that outputs are compared. Without it, comparisons that were stored earlier do not count.
	ReadOutputs bool
	// SeesAll declares that the token can read every workspace.
	SeesAll bool
	// Managed picks the producers whose sharing other code owns. Empty picks none.
	Managed selector.Selector
}

// Update is an organization at one revision, with the workspaces that changed since an earlier one.
type Update struct {
	Org        topology.Organization
	Rules      string
	Workspaces []*topology.Workspace
	People     people.Facts
}

// Empty returns the view from which a first update starts.
func Empty() *View {
	g := topology.NewGraph(topology.Organization{}, nil)
	return &View{Graph: g, People: people.New(g, people.Facts{})}
}

// Next returns the view that follows v, given what has changed since.
func (v *View) Next(cfg Settings, update Update) *View {
	org := update.Org
	org.Host, org.FullyVisible = cfg.Host, org.FullyVisible || cfg.SeesAll
	org.HostAliases, org.SecretTypes, org.ReadOutputs = cfg.HostAliases, cfg.SecretTypes, cfg.ReadOutputs
	next := &View{Graph: v.With(org, update.Workspaces), Pages: cfg.Pages, rulesSource: update.Rules, gone: map[string]*topology.Workspace{}}
	next.People = people.New(next.Graph, v.People.With(update.People))
	maps.Copy(next.gone, v.gone)
	for _, w := range update.Workspaces {
		delete(next.gone, w.ID)
		if w.Gone {
			next.gone[w.ID] = w
		}
	}
	if next.rulesSource == v.rulesSource {
		next.Rules, next.RulesError = v.Rules, v.RulesError
	} else if next.rulesSource != "" {
		next.Rules, next.RulesError = rules.Parse(next.rulesSource)
	}
	next.Org.DeclaredManaged = managed(cfg.Managed, next.Graph)
	next.Policy = plan.Policy{Managed: next.Org.DeclaredManaged, Guard: next.Rules.Guard(next.Graph)}
	if next.RulesError != nil {
		// Any new access might be one that the rules forbid.
		next.Policy.NoNewAccess = problem.New(problem.Conflict, "rules_unreadable",
			"Weir cannot read the saved rules of %s, so it gives no new access until an admin saves a corrected file. %v", org.Name, next.RulesError)
	}
	return next
}

// managed counts a workspace as owned by code even if the selector cannot tell, since being wrong costs only a warning.
func managed(s selector.Selector, g *topology.Graph) map[string]bool {
	ids := map[string]bool{}
	if s.Empty() {
		return ids
	}
	if bound, err := s.Bind(g, nil); err == nil {
		s = bound
	}
	for _, w := range g.Workspaces() {
		if s.Test(w) != selector.No {
			ids[w.ID] = true
		}
	}
	return ids
}

// Select lists by name the workspaces that a selector picks. Its graph terms follow edges of these kinds.
// A former name stands for the workspace that had it.
func (v *View) Select(query string, kinds topology.Kinds) ([]*topology.Workspace, error) {
	s, err := selector.Parse(query)
	if err != nil {
		return nil, err
	}
	return s.FollowRenames(v.Graph).Select(v.Graph, kinds)
}

// SelectToChange is Select for a write, which refuses a former name.
func (v *View) SelectToChange(query string) ([]*topology.Workspace, error) {
	s, err := selector.Parse(query)
	if err == nil {
		err = s.RequireCurrentNames(v.Graph)
	}
	if err != nil {
		return nil, err
	}
	return s.Select(v.Graph, nil)
}

// Named names a workspace as it was recorded, else as it is named today or was when it went, else by its id.
func (v *View) Named(id, recorded string) topology.Ref {
	w, ok := v.Find(id)
	if !ok {
		w, ok = v.gone[id]
	}
	if ok && recorded == "" {
		return w.Ref()
	}
	return topology.Ref{ID: id, Name: cmp.Or(recorded, id)}
}

// SelectIDs is Search over the gone workspaces too. It is nil for an empty selector, and never otherwise.
func (v *View) SelectIDs(query string) ([]string, error) {
	s, err := selector.Parse(query)
	if err != nil || s.Empty() {
		return nil, err
	}
	if s, err = s.FollowRenames(v.Graph).Bind(v.Graph, nil); err != nil {
		return nil, err
	}
	all := slices.AppendSeq(slices.Clone(v.Workspaces()), maps.Values(v.gone))
	picked := slices.DeleteFunc(slices.Clone(all), func(w *topology.Workspace) bool { return !s.Match(w) })
	if len(picked) == 0 {
		picked = s.MatchFormerly(all)
	}
	ids := make([]string, len(picked))
	for i, w := range picked {
		ids[i] = w.ID
	}
	return ids, nil
}
