package organization

import (
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// TeamsAlsoRead goes with every answer to "who can read this?" while Weir reads no teams, since sharing is not the only way to a state.
const TeamsAlsoRead = "Teams and tokens with permission to read a workspace's state can also read it. With WEIR_READ_TEAMS=true, Weir lists them."

// Past says which earlier moment a view shows. Such a view holds workspaces, sharing and grants, and no reads or triggers.
type Past struct {
	At, RecordedSince time.Time
	// present is today's view. With it, a question about the past may use the name that a workspace has now.
	present *View
}

// Earlier returns the view of a past moment, given the workspaces as they were then, and the teams if the question is about people.
func (v *View) Earlier(at, recordedSince time.Time, workspaces []*topology.Workspace, teams people.Facts) *View {
	org := v.Org
	org.ReadState, org.ReadTriggers, org.DeclaredManaged, org.Projects = false, false, nil, teams.Projects()
	g := topology.NewGraph(org, workspaces)
	teams.On = v.People.On || teams.Roster != nil
	return &View{Graph: g, People: people.New(g, teams), Pages: v.Pages, Past: &Past{At: at, RecordedSince: recordedSince.UTC(), present: v}}
}

// Workspace finds a workspace by id or name. In the past that is the one which had the name then, or else the one that has it now.
func (v *View) Workspace(nameOrID string) (*topology.Workspace, error) {
	w, err := v.Graph.Workspace(nameOrID)
	if err == nil || v.Past == nil {
		return w, err
	}
	if today, ok := v.Past.present.Find(nameOrID); ok {
		if w, ok := v.Find(today.ID); ok {
			return w, nil
		}
		nameOrID = today.Name
	}
	return nil, problem.New(problem.NotFound, "workspace_not_found", "Weir knew no workspace %q in %s on %s.", nameOrID, v.Org.Name, past.Format(v.Past.At))
}

// AccessNotes gives the limits of any answer to "who can read this?".
func (v *View) AccessNotes() []string {
	notes := []string{}
	if v.Past != nil {
		notes = append(notes, past.Note)
	}
	if !v.People.On {
		notes = append(notes, TeamsAlsoRead)
	}
	return notes
}

// PastPeopleNotes gives the limits of an answer about people on a past date. It is empty for the present.
func (v *View) PastPeopleNotes() []string {
	if v.Past == nil {
		return nil
	}
	return []string{past.Note, "Weir does not keep which states held secrets, or where a pull request got a plan."}
}

// Compare returns what differs between two views, among the workspaces that a selector picks in either.
func Compare(before, after *View, query string) (past.Difference, error) {
	picked := map[string]bool{}
	var failures []error
	for _, v := range []*View{after, before} {
		workspaces, err := v.Select(query, topology.Kinds{topology.KindGrant})
		// A workspace that the selector names need exist at only one of the two moments.
		failures = append(failures, err)
		if err != nil && problem.Code(err) != "workspace_not_found" {
			return past.Difference{}, err
		}
		for _, w := range workspaces {
			picked[w.ID] = true
		}
	}
	if !slices.Contains(failures, nil) {
		return past.Difference{}, failures[0]
	}
	return past.Compare(before.Graph, after.Graph, func(id string) bool { return picked[id] }), nil
}
