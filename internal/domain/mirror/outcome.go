package mirror

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// maxFormerNames bounds the names kept to explain a read of a renamed workspace.
const maxFormerNames = 20

// Known is what is stored of a workspace, without its edges.
type Known struct {
	topology.Workspace
}

// Circumstances is what else bears on a sighting.
type Circumstances struct {
	// ReadState says that state reading is on.
	ReadState bool
	// Baselined says that the first sync has ended, so that a new workspace is news.
	Baselined bool
	// StateOvertaken says that a state was stored after this look began, and so is the newer one.
	StateOvertaken bool
}

// Outcome is what follows from a sighting.
type Outcome struct {
	// Known is the workspace as it now stands, and Changed says that it must be stored.
	Known
	Changed bool
	// Events are marked as made outside. The caller credits those that its own write explains.
	Events []topology.Event

	// TookName says that any other workspace stored under this name must have been renamed or deleted.
	TookName       bool
	SharingChanged bool
	// StateChanged says that an inspection under way is out of date.
	// NoDownloadNeeded says that the new state is known to hold no reads.
	StateChanged, NoDownloadNeeded bool

	FetchGrants, FetchTriggers, FetchState, FetchCode bool
}

// First is the outcome for a workspace that has never been stored.
func First(seen Sighting, c Circumstances) Outcome {
	o := Outcome{Known: Known{topology.Workspace{Settings: seen.Settings, AskState: seen.AskState}}, Changed: true}
	o.GrantsKnown = o.Sharing.Broad()
	o.appear()
	o.followState(seen, c)
	if c.Baselined {
		o.record(topology.WorkspaceAdded, "", string(o.Sharing))
	}
	return o
}

// Again is the outcome for a stored workspace. What the sighting could not tell stays as it was.
func Again(old Known, seen Sighting, c Circumstances) Outcome {
	o := Outcome{Known: old}
	o.Settings, o.Gone, o.AskState = keepKnown(old.Settings, seen.Settings), false, seen.AskState
	// The next run takes this one's place, and may fail.
	if o.Run.ID != old.Run.ID {
		o.Planned = old.Planned.With(old.Run)
	}

	if old.Gone {
		o.appear()
		o.record(topology.WorkspaceReturned, "", "")
	}
	if o.Name != old.Name {
		names := slices.Concat(old.FormerNames, []string{old.Name})
		o.TookName, o.FormerNames = true, names[max(0, len(names)-maxFormerNames):]
		o.record(topology.WorkspaceRenamed, old.Name, o.Name)
	}
	if o.Project.ID != old.Project.ID {
		o.record(topology.ProjectMoved, old.Project.Name, o.Project.Name)
	}
	if old.BindingsKnown == o.BindingsKnown && tagList(old.Tags) != tagList(o.Tags) {
		o.record(topology.TagsChanged, tagList(old.Tags), tagList(o.Tags))
	}
	if o.Sharing != old.Sharing {
		o.SharingChanged, o.GrantsKnown, o.FetchGrants = true, o.Sharing.Broad(), !o.Sharing.Broad()
		o.record(topology.SharingChanged, string(old.Sharing), string(o.Sharing))
	}
	newState := !seen.AskState && seen.State.ID != old.State.ID && !c.StateOvertaken
	if newState || old.Gone || o.AskState != old.AskState {
		o.followState(seen, c)
	}
	o.FetchCode = o.FetchCode || !scansAlike(&old.Settings, &o.Settings)
	o.Changed = !same(&old, &o.Known)
	return o
}

// appear is for a workspace that is new or has come back.
func (o *Outcome) appear() {
	o.TookName, o.FetchGrants, o.FetchTriggers, o.FetchCode = true, !o.Sharing.Broad(), true, true
}

// followState takes a new state version. Earlier reads stay, as unknown, until it has been inspected.
func (o *Outcome) followState(seen Sighting, c Circumstances) {
	if !seen.AskState {
		// Upstream takes a moment to sum up a new state, and findings should not come and go meanwhile.
		if seen.State.ID != "" {
			seen.State.Types = cmp.Or(seen.State.Types, o.State.Types)
		}
		o.State = seen.State
	}
	if !c.ReadState {
		return
	}
	o.StateChanged = true
	if !seen.AskState && (seen.NoReads || seen.State.ID == "") {
		o.Inspected, o.ReadsKnown, o.NoDownloadNeeded = o.State, true, true
	} else {
		o.ReadsKnown, o.FetchState = o.ReadsKnown && o.Inspected.ID == o.State.ID, true
	}
}

func (o *Outcome) record(action topology.EventAction, before, after string) {
	o.Events = append(o.Events, topology.Event{
		Action: action, Source: topology.SourceOutside, Producer: new(o.Ref()), Before: before, After: after,
	})
}

// keepKnown fills in from old whatever the new fetch could not tell. A new state version is left to followState.
func keepKnown(old, seen topology.Settings) topology.Settings {
	state := old.State
	if seen.State.ID == state.ID {
		state.Commit, state.RunID = cmp.Or(seen.State.Commit, state.Commit), cmp.Or(seen.State.RunID, state.RunID)
		state.Types = cmp.Or(seen.State.Types, state.Types)
	}
	seen.State, seen.Code = state, seen.Code.After(old.Code)
	if old.BindingsKnown && !seen.BindingsKnown {
		seen.Tags, seen.BindingsKnown = old.Tags, true
	}
	if seen.Project.ID == old.Project.ID && seen.Project.Name == "" {
		seen.Project = old.Project
	}
	if seen.Run.ID == old.Run.ID && seen.Run.Status == "" {
		seen.Run = old.Run
	}
	return seen
}

// scansAlike reports whether a scan of the code upstream still holds. Nothing tells of an edited variable,
// but a new run may have one, and a new state may show a read in an outside module.
func scansAlike(a, b *topology.Settings) bool {
	return a.Code == b.Code && a.Run.ID == b.Run.ID && a.State.ID == b.State.ID && a.Name == b.Name && a.Project == b.Project &&
		a.Repository == b.Repository && a.WorkingDirectory == b.WorkingDirectory && a.ExecutionMode == b.ExecutionMode
}

func same(a, b *Known) bool {
	return a.Name == b.Name && a.Project == b.Project && a.Sharing == b.Sharing && a.NoProjectSharing == b.NoProjectSharing &&
		slices.Equal(a.Tags, b.Tags) && a.BindingsKnown == b.BindingsKnown &&
		a.ExecutionMode == b.ExecutionMode && a.OwnExecutionMode == b.OwnExecutionMode && a.Run.Equal(b.Run) &&
		a.AutoApply == b.AutoApply && a.Assessments == b.Assessments &&
		a.Repository == b.Repository && a.RepositoryURL == b.RepositoryURL && a.WorkingDirectory == b.WorkingDirectory &&
		a.NoSpeculativePlans == b.NoSpeculativePlans &&
		a.Branch == b.Branch && a.FollowsTags == b.FollowsTags && a.Code == b.Code && a.State.Commit == b.State.Commit && a.State.RunID == b.State.RunID &&
		a.State.ID == b.State.ID && a.State.Types == b.State.Types && a.ReadsKnown == b.ReadsKnown && a.Gone == b.Gone && a.AskState == b.AskState
}

func tagList(tags []topology.Tag) string {
	names := make([]string, len(tags))
	for i, t := range tags {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}
