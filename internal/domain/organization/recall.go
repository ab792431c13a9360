package organization

import (
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// Recall is Workspace for looking things up: it also finds one by a former name, and one that is gone.
// Writes never use it, as an old name may mean another workspace to whoever typed it.
func (v *View) Recall(nameOrID string) (*topology.Workspace, error) {
	w, unknown := v.Workspace(nameOrID)
	if unknown == nil {
		return w, nil
	}
	w, _ = v.Renamed(nameOrID)
	for _, gone := range v.gone {
		named := gone.ID == nameOrID || strings.EqualFold(gone.Name, nameOrID) || gone.FormerlyNamed(nameOrID)
		if named && (w == nil || w.Revision < gone.Revision) {
			w = gone
		}
	}
	if w == nil {
		return nil, unknown
	}
	return w, nil
}

// RecallPresent is Recall for a page that needs the workspace to exist.
func (v *View) RecallPresent(nameOrID string) (*topology.Workspace, error) {
	w, err := v.Recall(nameOrID)
	if err == nil && w.Gone {
		return nil, problem.New(problem.NotFound, "workspace_not_found",
			"%s was deleted, or Weir's token can no longer see it. What happened to it is still in the history.", w.Name)
	}
	return w, err
}

// Search is Select for a search box. If no workspace matches, it lists those that a former name of theirs would.
func (v *View) Search(query string, kinds topology.Kinds) ([]*topology.Workspace, error) {
	found, err := v.Select(query, kinds)
	if err != nil || len(found) > 0 {
		return found, err
	}
	s, _ := selector.Parse(query) // Select has parsed and bound it.
	s, _ = s.FollowRenames(v.Graph).Bind(v.Graph, kinds)
	return s.MatchFormerly(v.Workspaces()), nil
}
