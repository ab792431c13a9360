package topology

import (
	"cmp"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/scan"
)

// freshFetch is how long after a fetch a checkout still counts as up to date with a workspace whose states name no commit.
const freshFetch = 10 * time.Minute

// Recording is what Weir keeps of how one scan came to it: enough to tell later whether the scan is still current.
type Recording struct {
	Origin scan.Origin `json:"origin"`
	At     time.Time   `json:"at"`
	By     string      `json:"by"`
	scan.Provenance
	Repository string `json:"repository,omitempty"`
	Commit     string `json:"commit,omitempty"`
	Complete   bool   `json:"complete"`

	// NeverCurrent says why the scan was not current when it was recorded. It is empty if it was.
	NeverCurrent string `json:"never_current,omitempty"`
	// OriginUnknown marks a scan that was stored before Weir kept any of this.
	OriginUnknown bool `json:"origin_unknown,omitempty"`

	// RunID and ConfigurationID are the scanned run and configuration version, or else the workspace's at the time.
	// StateID is its state at the time.
	RunID           string `json:"run_id,omitempty"`
	ConfigurationID string `json:"configuration_id,omitempty"`
	StateID         string `json:"state_id,omitempty"`
	// FirstApply is the run that first applied Commit, once Weir has seen it.
	FirstApply string `json:"first_apply,omitempty"`

	// assumed marks the code under a check, which is judged as if the workspace ran it.
	assumed bool
}

// Standing is how far a scan can be trusted now.
type Standing struct {
	Origin scan.Origin
	// At and By say when it was recorded, and by whom.
	At time.Time
	By string
	// Current says that the scan is of what the workspace runs now, and Proof that it is complete too.
	Current, Proof bool
	// PossiblyBehind says that the workspace has moved on since the scan.
	PossiblyBehind bool
	// WhyNot is a sentence or two on why it is no proof, and on what to do.
	WhyNot string
}

// Source says whether the scan is of code or of a state.
func (s Standing) Source() ReadSource {
	if s.Origin == scan.OriginState {
		return FromState
	}
	return FromCode
}

// Standing is that of the scan which says most about w: its code's, unless only a scanned state is proof.
// It is zero if w has no scan.
func (w *Workspace) Standing() Standing {
	if w.Scan == nil {
		return Standing{}
	}
	code, state := w.standingOf(w.Scan.Code), w.standingOf(w.Scan.State)
	if w.Scan.Code == nil || state.Proof && !code.Proof {
		return state
	}
	return code
}

// Proven reports whether a scan proves what w reads.
func (w *Workspace) Proven() bool { return w.Standing().Proof }

// ScanBehind reports whether w has moved on since its scan.
func (w *Workspace) ScanBehind() bool { return w.Standing().PossiblyBehind }

// ReadsComplete reports whether w is inspected: it has proof, or its current state was read.
// Having no state says nothing about code that has yet to be applied.
func (w *Workspace) ReadsComplete() bool {
	return w.StateComplete() && (w.State.ID != "" || !w.hasCode()) || w.Proven()
}

// WhyUninspected says why the reads of w are unknown, or is empty if they are known. It does not name w, so that equal reasons group.
func (w *Workspace) WhyUninspected() string {
	switch {
	case w.ReadsComplete():
		return ""
	case w.CodeFault != "" && !w.Standing().Current:
		return w.CodeFault
	case w.Standing().Current && len(w.Scan.Unresolved) > 0:
		return "Its scan is incomplete. " + w.Scan.Unresolved[0].Reason
	case w.Scan != nil:
		return "Its scan is no proof. " + w.Standing().WhyNot
	case w.NeverRan():
		return "It has never been applied, and its code was not scanned."
	case w.ReadsKnown:
		return "Its state has a read that does not name its producer, and its code was not scanned."
	}
	return "Its current state was not read, and its code was not scanned."
}

// NeverRan reports whether w is known to have no state.
func (w *Workspace) NeverRan() bool { return w.State.ID == "" && w.stateKnown() }

// AwaitsFirstRun reports whether w has never run, and nothing proves which grants its first run will need. It keeps them all.
func (w *Workspace) AwaitsFirstRun() bool { return w.NeverRan() && !w.Proven() }

// Blank reports whether w has neither a state nor code, and so cannot be reading anything.
func (w *Workspace) Blank() bool { return w.NeverRan() && !w.hasCode() }

// HasEvidence reports whether Weir has ever read a state of w, or holds a scan of it.
func (w *Workspace) HasEvidence() bool { return w.Scan != nil || w.Inspected.ID != "" }

func (w *Workspace) hasCode() bool {
	return w.Scan != nil || w.Code.ID != "" || w.Repository != "" || w.Run.ID != ""
}

// connected reports whether upstream takes the code of w from its repository.
func (w *Workspace) connected() bool { return w.Repository != "" && w.ExecutionMode != "local" }

func (w *Workspace) stateKnown() bool { return !w.AskState || w.ReadsKnown }

func (w *Workspace) standingOf(r *Recording) Standing {
	if r == nil {
		return Standing{}
	}
	s := Standing{Origin: r.Origin, At: r.At, By: r.By, WhyNot: r.NeverCurrent}
	if r.Origin == scan.OriginCheckout && s.WhyNot == "" {
		s.WhyNot = w.misplaced(r)
	}
	awaited := r.fetched() && r.NeverCurrent != ""
	if !r.assumed && !awaited {
		movedOn := w.movedOn(r)
		s.PossiblyBehind, s.WhyNot = movedOn != "", cmp.Or(s.WhyNot, movedOn)
	}
	s.Current = s.WhyNot == ""
	s.Proof = s.Current && r.Complete
	if s.Current && !s.Proof {
		s.WhyNot = "It is incomplete, so it may lack a read."
	}
	return s
}

// misplaced says why a checkout is not known to hold the code of w. A sender's word settles only what git cannot.
func (w *Workspace) misplaced(r *Recording) string {
	why, certain := w.gitAgainst(r)
	switch {
	case why == "" || certain:
		return why
	case r.Current:
		return ""
	}
	return why + " If this is the code that was just applied, vouch for it with --current."
}

// gitAgainst is the first reason to doubt that a checkout is of the code that w runs. Only a workspace
// that takes its code from a repository makes a reason certain: any other runs whatever was last uploaded.
func (w *Workspace) gitAgainst(r *Recording) (why string, certain bool) {
	git, connected := r.Checkout, w.connected()
	if git == nil {
		return "It came with nothing from git to say which code it is of.", false
	}
	ownDir, ownRepository := git.Dir == cmp.Or(w.WorkingDirectory, "."), scan.SameRepository(w.Repository, r.Repository)
	branch := cmp.Or(w.Branch, git.DefaultBranch)
	hasRemote := len(git.TipOf) > 0 || !git.FetchedAt.IsZero()
	switch {
	case connected && r.Repository != "" && !ownRepository:
		return "It is of the repository " + r.Repository + ", and the workspace takes its code from " + w.Repository + ".", true
	case connected && !ownDir:
		return "It is of the folder " + git.Dir + ", and the workspace runs " + cmp.Or(w.WorkingDirectory, "the root of its repository") + ".", true
	case git.Uncommitted != "":
		return "The checkout has changes that are not committed, such as " + git.Uncommitted + ".", connected
	case w.FollowsTags && !scan.SameCommit(w.State.Commit, r.Commit):
		return "The workspace runs tags, and this is not the commit that it last applied.", false
	case w.FollowsTags:
	case !hasRemote:
		return "The checkout has no branches from a remote, so git cannot tell whether the code is merged.", false
	case branch == "":
		return "Git does not know the remote's default branch: run git remote set-head origin --auto.", false
	case !slices.Contains(git.TipOf, branch):
		return "It is not of the latest commit on " + branch + ", the branch that the workspace follows.", connected
	}
	ownFolder := git.NamesWorkspace || ownDir && (ownRepository || w.Repository == "" && w.WorkingDirectory != "")
	if !ownFolder {
		return "Nothing shows that the folder " + git.Dir + " is this workspace's: neither its repository nor a cloud or backend block.", false
	}
	return "", false
}

// movedOn says how w has changed since a scan, in a way that the scan may not show.
func (w *Workspace) movedOn(r *Recording) string {
	const laterCode = "It is possibly behind, as the workspace has received other code since."
	switch {
	case r.Origin == scan.OriginUpstream:
		if w.Code.ID != r.ConfigurationID {
			return laterCode
		}
		// After a fault Weir cannot be sure that the scan still holds: a variable may have been edited.
		return w.CodeFault
	case r.fetched():
		otherCommit := w.Code.Commit != "" && r.Commit != "" && !scan.SameCommit(w.Code.Commit, r.Commit)
		if otherCommit || w.Code.ID != r.ConfigurationID || r.ConfigurationID == "" && w.Run.ID != r.RunID {
			return laterCode
		}
		if r.RestsOnVariables && w.Run.ID != r.RunID && w.State.ID != r.StateID && w.State.RunID != r.RunID {
			return variablesMoved
		}
	case r.StateSerial != nil && w.State.Serial > 0:
		if w.State.Serial != *r.StateSerial {
			return "It is possibly behind, as the workspace has written a newer state."
		}
	default:
		return w.appliedSince(r)
	}
	return ""
}

const variablesMoved = "It is possibly behind, as its reads depend on the workspace's variables, and a later apply may have had other values. Scan it again."

// appliedSince is movedOn for files from the sender's machine, of which only states can tell.
func (w *Workspace) appliedSince(r *Recording) string {
	switch {
	case !w.stateKnown():
		if w.Run.ID != r.RunID {
			return "It is possibly behind, as the workspace has had a run since. Scan it again."
		}
	case w.State.ID == "":
	case scan.SameCommit(w.State.Commit, r.Commit):
		if r.RestsOnVariables && w.wroteStateSince(r) && r.FirstApply != w.State.writer() {
			return variablesMoved
		}
	case w.wroteStateSince(r):
		return "It is possibly behind, as the workspace was applied since, from another commit or an unknown one. Scan it again."
	case w.appliedSinceFetch(r):
		return "It is possibly behind, as the workspace was applied after the checkout was last fetched. Run git pull, and scan it again."
	}
	return ""
}

func (w *Workspace) wroteStateSince(r *Recording) bool {
	return w.State.ID != r.StateID && (w.State.CreatedAt.IsZero() || w.State.CreatedAt.After(r.At))
}

// appliedSinceFetch catches an old clone, whose idea of the remote's latest commit is as old as its last fetch.
func (w *Workspace) appliedSinceFetch(r *Recording) bool {
	if r.Checkout == nil || r.Checkout.FetchedAt.IsZero() || r.Current && w.State.Commit == "" {
		return false
	}
	fetched := r.Checkout.FetchedAt
	if w.State.Commit == "" {
		fetched = fetched.Add(freshFetch)
	}
	return w.State.CreatedAt.After(fetched) && !r.follows(w.State.Commit)
}

// fetched reports whether Weir took the code from upstream itself, and so knows which run or version it is.
func (r *Recording) fetched() bool {
	return r.Origin == scan.OriginUpstream || r.Origin == scan.OriginRun && !r.OriginUnknown
}

// follows reports whether the scanned commit is known to come after another.
func (r *Recording) follows(commit string) bool {
	return r.Checkout != nil && slices.ContainsFunc(r.Checkout.Ancestors, func(earlier string) bool { return scan.SameCommit(earlier, commit) })
}

// olderThan reports whether a checkout is of an earlier commit than a scan that was recorded before it.
func (r *Recording) olderThan(recorded *Recording) bool {
	switch {
	case r.Commit == "" || recorded.Commit == "" || scan.SameCommit(r.Commit, recorded.Commit) || r.follows(recorded.Commit):
		return false
	case recorded.follows(r.Commit):
		return true
	case r.Checkout == nil:
		return false
	case recorded.Checkout != nil:
		return r.Checkout.CommittedAt.Before(recorded.Checkout.CommittedAt)
	}
	return !r.Checkout.FetchedAt.IsZero() && r.Checkout.FetchedAt.Before(recorded.At)
}

// writer tells applies apart, as one apply may write several states.
func (v StateVersion) writer() string { return cmp.Or(v.RunID, v.ID) }
