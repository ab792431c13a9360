package topologytest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// Option edits a workspace.
type Option func(*topology.Workspace)

// Global shares a workspace with the organization.
func Global(w *topology.Workspace) { w.Sharing = topology.SharingGlobal }

// ProjectShared shares a workspace with its project.
func ProjectShared(w *topology.Workspace) { w.Sharing = topology.SharingProject }

// GrantsUnknown marks the consumer list as not read.
func GrantsUnknown(w *topology.Workspace) { w.GrantsKnown = false }

// ReadsUnknown marks the current state as not inspected.
func ReadsUnknown(w *topology.Workspace) { w.ReadsKnown = false }

// NeverInspected makes a workspace one of whose states Weir has read none.
func NeverInspected(w *topology.Workspace) {
	w.ReadsKnown, w.Inspected = false, topology.StateVersion{}
}

// TriggersUnknown marks the triggers as not read.
func TriggersUnknown(w *topology.Workspace) { w.TriggersKnown = false }

// BindingsUnknown marks the direct and inherited tags as not read.
func BindingsUnknown(w *topology.Workspace) { w.BindingsKnown = false }

// Gone marks a workspace as deleted or no longer visible.
func Gone(w *topology.Workspace) { w.Gone = true }

// Running gives a workspace an active run.
func Running(w *topology.Workspace) { w.Run = topology.Run{ID: "run-" + w.Name, Status: "applying"} }

// Local sets a workspace's own execution mode to local.
func Local(w *topology.Workspace) { w.ExecutionMode, w.OwnExecutionMode = "local", true }

// NoState makes a workspace one that was never applied.
func NoState(w *topology.Workspace) {
	w.State, w.Inspected = topology.StateVersion{}, topology.StateVersion{}
}

// OpaqueRead adds a read that does not name its producer.
func OpaqueRead(w *topology.Workspace) {
	w.Reads = append(w.Reads, topology.Read{
		Address: "data.terraform_remote_state.opaque", DataSource: topology.RemoteState, FirstSeen: Past(),
	})
}

// AppliedAt gives a workspace a state that was written at that time.
func AppliedAt(at time.Time) Option {
	return func(w *topology.Workspace) {
		w.State.ID, w.State.CreatedAt = w.State.ID+"-"+at.Format("20060102150405"), at
		w.Inspected.ID, w.Inspected.CreatedAt = w.State.ID, at
	}
}

// InProject moves a workspace to the project of this name, whose id is "prj-<name>".
func InProject(name string) Option {
	return func(w *topology.Workspace) { w.Project = topology.Project{ID: "prj-" + name, Name: name} }
}

// RenamedTo renames a workspace. It keeps its id, and the builder still knows it by its first name.
func RenamedTo(name string) Option {
	return func(w *topology.Workspace) { w.FormerNames, w.Name = append(w.FormerNames, w.Name), name }
}

// Tags adds a direct binding for each "key=value" and a flat tag for each other word.
func Tags(tags ...string) Option {
	return func(w *topology.Workspace) {
		for _, text := range tags {
			tag := topology.Tag{Key: text, Source: topology.TagFlat}
			if key, value, bound := strings.Cut(text, "="); bound {
				tag = topology.Tag{Key: key, Value: value, Source: topology.TagDirect}
			}
			w.Tags = append(w.Tags, tag)
		}
		slices.SortFunc(w.Tags, func(a, b topology.Tag) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Source, b.Source))
		})
	}
}

func reads(source topology.DataSource, host, organization, name string) Option {
	return func(w *topology.Workspace) {
		w.Reads = append(w.Reads, topology.Read{
			Address: "data." + string(source) + "." + name, DataSource: source,
			Host: host, Organization: organization, Workspace: name, FirstSeen: Past(),
		})
	}
}

// PlannedAt gives a workspace a current run that found no change, and whose plan began at that time.
func PlannedAt(at time.Time) Option {
	return func(w *topology.Workspace) {
		w.Run = topology.Run{ID: "run-" + w.Name, Status: "planned_and_finished", PlanBegan: at}
	}
}

// Changed gives a workspace a newer state, in which these outputs changed. A name that ends in "?" is masked instead.
// It counts only where the builder's Org has ReadOutputs.
func Changed(at time.Time, outputs ...string) Option {
	return func(w *topology.Workspace) {
		history := topology.OutputHistory{Written: at}
		for _, earlier := range append(slices.Clip(w.Outputs.Earlier), topology.EarlierOutputs{From: w.State.CreatedAt, Until: at}) {
			changed := map[string]time.Time{}
			for _, output := range outputs {
				if name, masked := strings.CutSuffix(output, "?"); !masked {
					changed[name] = at
				} else if !slices.Contains(earlier.Masked, name) {
					earlier.Masked = append(slices.Clip(earlier.Masked), name)
				}
			}
			maps.Copy(changed, earlier.Changed)
			earlier.Changed = changed
			history.Earlier = append(history.Earlier, earlier)
		}
		AppliedAt(at)(w)
		history.StateID = w.State.ID
		w.Outputs = history
	}
}
