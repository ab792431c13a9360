// Package topology is the model of an organization, its immutable Graph, and the questions asked of it.
package topology

import (
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/scan"
)

// Sharing is a producer's mode.
type Sharing string

// The sharing modes, from narrowest to broadest.
const (
	SharingExplicit Sharing = "explicit"
	SharingProject  Sharing = "project"
	SharingGlobal   Sharing = "global"
)

var sharingByBreadth = []Sharing{SharingExplicit, SharingProject, SharingGlobal}

// Valid reports whether s is one of the three modes.
func (s Sharing) Valid() bool { return slices.Contains(sharingByBreadth, s) }

// Broad reports whether s lets workspaces read without a grant.
func (s Sharing) Broad() bool { return s == SharingProject || s == SharingGlobal }

// Broader reports whether s comes after other in the order explicit, project, global.
func (s Sharing) Broader(other Sharing) bool {
	return slices.Index(sharingByBreadth, s) > slices.Index(sharingByBreadth, other)
}

// Ref names a workspace. For the producer of a read that resolves to no known workspace,
// ID is empty and Host and Organization are set.
type Ref struct {
	ID           string
	Name         string
	Host         string
	Organization string
}

// Project is zero on a server that has no projects.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// TagSource says where a tag comes from.
type TagSource string

// The three kinds of tag.
const (
	TagDirect    TagSource = "direct"
	TagInherited TagSource = "inherited"
	TagFlat      TagSource = "flat"
)

// Tag is a binding or a flat tag. Value is empty for a flat or key-only tag.
type Tag struct {
	Key    string    `json:"key"`
	Value  string    `json:"value,omitempty"`
	Source TagSource `json:"source"`
}

// String is for display only: keys may contain "=", so it cannot be split again.
func (t Tag) String() string {
	if t.Value == "" {
		return t.Key
	}
	return t.Key + "=" + t.Value
}

// StateVersion identifies a workspace's current state. ID is empty when it has none.
type StateVersion struct {
	ID        string
	Serial    int64
	CreatedAt time.Time
	// Commit and RunID are those of the run that wrote it. Either is empty where upstream does not say.
	Commit, RunID string
	// Types is from the latest summary of resources that upstream gave, which may be of an earlier version.
	Types scan.Types
}

// Settings is what the upstream API says of a workspace in one object.
type Settings struct {
	ID      string
	Name    string
	Project Project
	Sharing Sharing
	// NoProjectSharing says that the server lacks that mode, as Terraform Enterprise does before 1.1.
	NoProjectSharing bool
	// Tags is sorted by key, then source. It holds flat tags alone unless BindingsKnown.
	Tags          []Tag
	BindingsKnown bool
	// Repository is OWNER/NAME, or empty. WorkingDirectory is a clean path in it, and empty for its root.
	Repository, WorkingDirectory string
	// Branch is the one that it follows, and empty for the default branch. FollowsTags says that it runs tags instead.
	Branch      string
	FollowsTags bool
	// NoSpeculativePlans says that a pull request gets no plan.
	NoSpeculativePlans bool
	// RepositoryURL is the repository's page, or empty.
	RepositoryURL string
	// ExecutionMode is remote, agent or local; OwnExecutionMode is false when it is inherited.
	ExecutionMode    string
	OwnExecutionMode bool
	// AutoApply and Assessments, which is drift detection, matter because the tfe provider resets them along with sharing.
	AutoApply, Assessments bool
	Run                    Run
	State                  StateVersion
	Code                   ConfigurationVersion
}

// Ref names the workspace.
func (s *Settings) Ref() Ref { return Ref{ID: s.ID, Name: s.Name} }

// Binding returns the value of the direct or inherited tag with this key.
func (s *Settings) Binding(key string) (string, bool) {
	for _, t := range s.Tags {
		if t.Source != TagFlat && t.Key == key {
			return t.Value, true
		}
	}
	return "", false
}

// Workspace is everything known of one workspace. Graphs share these values: never change one.
type Workspace struct {
	Settings
	// Revision is the organization's revision at which this workspace last changed.
	Revision    int64
	Gone        bool
	FormerNames []string

	// Grants is its consumer list. Under broad sharing it is empty and known.
	Grants      []Grant
	GrantsKnown bool

	// Triggers names the producers whose applies queue a run here.
	Triggers      []Trigger
	TriggersKnown bool

	// Reads and Owns come from the state version Inspected, and outlast a failed download.
	// ReadsKnown says that this version is the current one, or that there is no state.
	Reads      []Read
	Owns       []Ownership
	Inspected  StateVersion
	ReadsKnown bool
	// AskState says that the workspace object does not tell whether there is a state, so State means nothing until ReadsKnown.
	AskState bool

	// Scan is nil if none is recorded.
	Scan *Scan

	// CodeFault says why its code upstream could not be read, in a sentence. It is empty if it was, or if nobody tried.
	CodeFault string

	// Outputs is what its readers may have missed, and Planned is when it last read its own producers, unless Run is later.
	Outputs OutputHistory
	Planned LastPlan

	Incidents []Incident
}

// StateComplete reports whether every read in its state is known and names its producer.
func (w *Workspace) StateComplete() bool {
	return w.ReadsKnown && !slices.ContainsFunc(w.Reads, Read.Opaque)
}
