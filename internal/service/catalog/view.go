package catalog

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// View is an organization's graph at one revision, with the rules and policy that held then.
type View struct {
	*topology.Graph
	Policy plan.Policy
	// Rules is nil while there are none, and while the saved file does not parse.
	Rules *rules.File
	// RulesError holds the mistakes in the saved file, which another release of Weir may have accepted.
	RulesError error
	Pages      topology.Pages
	// Past is nil for the present.
	Past *Past

	rulesSource string
	gone        map[string]*topology.Workspace
	term        int64
	// currentAt is the last moment at which nothing newer was stored.
	currentAt atomic.Pointer[time.Time]
	findings  findingCache
}

// with returns the view that follows v, given what has changed since.
func (v *View) with(cfg Config, snapshot store.Snapshot) *View {
	org := snapshot.Org
	org.Host, org.FullyVisible = cfg.Host, org.FullyVisible || cfg.SeesAll
	org.HostAliases, org.OutputsUseSharing = cfg.HostAliases, cfg.OutputsUseSharing
	next := &View{Graph: v.With(org, snapshot.Workspaces), Pages: cfg.Pages, rulesSource: snapshot.Rules, gone: map[string]*topology.Workspace{}}
	maps.Copy(next.gone, v.gone)
	for _, w := range snapshot.Workspaces {
		if delete(next.gone, w.ID); w.Gone {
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

// managed counts a workspace of which the selector cannot tell, as the cost of a doubt is only a warning.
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

// holds reports whether v, which may be nil, has everything up to a revision.
func (v *View) holds(term, revision int64) bool {
	return v != nil && v.term == term && v.Org.Revision >= revision
}

// Select lists by name the workspaces that a selector picks. Its graph terms follow edges of these kinds.
func (v *View) Select(query string, kinds topology.Kinds) ([]*topology.Workspace, error) {
	s, err := selector.Parse(query)
	if err != nil {
		return nil, err
	}
	return s.Select(v.Graph, kinds)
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

// selectIDs is Search over the gone workspaces too. It is nil for an empty selector, and never otherwise.
func (v *View) selectIDs(query string) ([]string, error) {
	s, err := selector.Parse(query)
	if err != nil || s.Empty() {
		return nil, err
	}
	if s, err = s.Bind(v.Graph, nil); err != nil {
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
