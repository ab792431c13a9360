package catalog

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/plan"
	"github.com/weir/weir/internal/rules"
	"github.com/weir/weir/internal/selector"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/topology"
)

// View is an organization's graph at one revision, with the rules and policy that held then.
type View struct {
	*topology.Graph
	Policy plan.Policy
	// Rules is nil while there are none.
	Rules *rules.File

	rulesSource string
	gone        []*topology.Workspace
	term        int64
	// currentAt is the last moment at which nothing newer was stored.
	currentAt atomic.Pointer[time.Time]
	findings  findingCache
}

func newView(cfg Config, snapshot store.Snapshot, workspaces []*topology.Workspace, old *View) (*View, error) {
	org := snapshot.Org
	org.Host, org.FullyVisible = cfg.Host, org.FullyVisible || cfg.SeesAll
	v := &View{Graph: topology.NewGraph(org, workspaces), rulesSource: snapshot.Rules}
	for _, w := range workspaces {
		if w.Gone {
			v.gone = append(v.gone, w)
		}
	}
	var err error
	if old != nil && old.rulesSource == v.rulesSource {
		v.Rules = old.Rules
	} else if v.rulesSource != "" {
		// Answering without the rules would let through what they forbid.
		if v.Rules, err = rules.Parse(v.rulesSource); err != nil {
			return nil, fmt.Errorf("read the saved rules of %s: %w", org.Name, err)
		}
	}
	v.Policy = plan.Policy{Managed: managed(cfg.Managed, v.Graph), Guard: v.Rules.Guard(v.Graph)}
	return v, nil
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

// selectIDs is Select over the gone workspaces too. It is nil for an empty selector, and never otherwise.
func (v *View) selectIDs(query string) ([]string, error) {
	s, err := selector.Parse(query)
	if err != nil || s.Empty() {
		return nil, err
	}
	if s, err = s.Bind(v.Graph, nil); err != nil {
		return nil, err
	}
	ids := []string{}
	for _, w := range slices.Concat(v.Workspaces(), v.gone) {
		if s.Match(w) {
			ids = append(ids, w.ID)
		}
	}
	return ids, nil
}
