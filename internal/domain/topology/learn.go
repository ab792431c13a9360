package topology

import (
	"cmp"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
)

const (
	// maxKnownReads bounds what scans that are no proof can pile up.
	maxKnownReads = 2 * scan.MaxItems
	// mirrorLag is how long a run that has begun may be missing from the mirror.
	mirrorLag = time.Hour
)

// Evidence is a new scan, with what only Weir can say of how it came.
type Evidence struct {
	Scan scan.Scan `json:"scan"`
	// Origin is upstream or run for code that Weir fetched itself. It is empty for a scan that was sent.
	Origin scan.Origin `json:"origin,omitempty"`
	At     time.Time   `json:"at"`
	By     string      `json:"by"`
	// RunID belongs to the origin run, and ConfigurationID to upstream.
	RunID           string `json:"run_id,omitempty"`
	ConfigurationID string `json:"configuration_id,omitempty"`
	// FromPlan says that a plan's identity token sent it. Whoever opens a pull request has one.
	FromPlan bool `json:"-"`
	// InScope reports whether the sender may speak for another workspace. Nil means for all.
	InScope func(nameOrID string) bool `json:"-"`
}

// Receipt says what became of a new scan.
type Receipt struct {
	Standing
	// Dropped names the producers that are no longer known to be read, and Kept those that still are although the scan lacks them.
	Dropped, Kept []string
	// OutOfScope names the workspaces that the scan claims to own, and that its sender may not speak for.
	OutOfScope []string
}

// Learn returns what is known of w's scans once a new one has come. Any evidence adds a read, and only proof removes one.
// Every way of recording a scan goes through here. It changes neither w nor the evidence.
func (w *Workspace) Learn(e Evidence) (*Scan, Receipt, error) {
	earlier := cmp.Or(w.Scan, &Scan{})
	recording := w.recordingOf(e)
	receipt := Receipt{Standing: w.standingOf(recording)}
	found := asFound(e.Scan, receipt.Current)
	found.Owns, receipt.OutOfScope = earlier.claimsInScope(found.Owns, e.InScope)

	known := *earlier
	switch {
	case recording.Origin == scan.OriginState:
		known.takeState(found, recording, receipt.Standing, w.standingOf(earlier.State))
	case receipt.Proof:
		known.Scan, known.Code, known.State = found, recording, nil
	case w.yieldsTo(recording):
		known.takeCode(found, recording)
	default:
		known.addTo(found, w.standingOf(earlier.Code))
	}
	known.Waiting = w.waitingAfter(e)
	if waiting := known.Waiting; waiting != nil && waiting == earlier.Waiting {
		known.Reads = mergeReads(known.Reads, asFound(waiting.Scan, false).Reads)
	}
	if len(known.Reads) > maxKnownReads {
		return nil, Receipt{}, problem.New(problem.Invalid, scan.CodeInvalid,
			"This scan is no proof, so it only adds reads, and %s would have more than 20,000. Record a complete scan of the code that it runs, or delete its scan.", w.Name)
	}
	known.Normalize()
	lead := cmp.Or(known.Code, known.State)
	known.RecordedAt, known.RecordedBy = lead.At, lead.By
	known.FirstSeen = known.firstSeen(earlier, e.At)
	receipt.Dropped, receipt.Kept = producersOnlyIn(earlier.Reads, known.Reads), producersOnlyIn(known.Reads, found.Reads)
	return &known, receipt, nil
}

// CatchUp returns what is known of w's scans now that its run, its code or its state has changed: the code of a run
// becomes current when that run has applied. It returns w.Scan itself if nothing follows.
func (w *Workspace) CatchUp() *Scan {
	known := w.Scan
	if known == nil {
		return nil
	}
	if known.Waiting != nil && w.awaits(*known.Waiting) == "" {
		if learned, _, err := w.Learn(*known.Waiting); err == nil {
			return learned
		}
	}
	if code := known.Code; code != nil && code.RestsOnVariables && code.FirstApply == "" && scan.SameCommit(w.State.Commit, code.Commit) {
		known = new(*known)
		known.Code = new(*code)
		known.Code.FirstApply = w.State.writer()
	}
	return known
}

// AsIfApplied is what would be known of a workspace if it ran the scanned code.
func AsIfApplied(s scan.Scan) *Scan {
	return &Scan{Scan: asFound(s, true), Code: &Recording{Origin: scan.OriginRun, Complete: s.Complete, assumed: true}}
}

// OfUnknownOrigin gives its meaning to a scan that was stored with no Recording. It may be of any code, so it proves nothing.
// Its reads keep access and create none, and a check does not take them for new.
func (s *Scan) OfUnknownOrigin() {
	r := &Recording{
		Origin: scan.OriginCheckout, At: s.RecordedAt, By: s.RecordedBy, Complete: s.Complete, OriginUnknown: true,
		NeverCurrent: "It was recorded before Weir kept track of which code a scan is of. Scan it again.",
	}
	if s.FromState {
		r.Origin, s.State = scan.OriginState, r
	} else {
		s.Code = r
	}
	if s.RecordedBy == RunTask {
		r.Origin = scan.OriginRun
	}
	for i := range s.Reads {
		read := &s.Reads[i]
		read.OriginUnknown, read.FromState, read.TokenUnknown = true, s.FromState, read.Kind == scan.TFEOutputs && !read.OwnToken
	}
}

// RunTask is the author of the scans that the run task records.
const RunTask = "run task"

// recordingOf notes how a scan came, and decides whether it is current.
func (w *Workspace) recordingOf(e Evidence) *Recording {
	r := &Recording{
		Origin: cmp.Or(e.Origin, scan.OriginCheckout), At: e.At, By: e.By, Provenance: e.Scan.Provenance, Repository: e.Scan.Repository,
		Complete: e.Scan.Complete, RunID: cmp.Or(e.RunID, w.Run.ID), ConfigurationID: cmp.Or(e.ConfigurationID, w.Code.ID), StateID: w.State.ID,
	}
	if e.Scan.FromState {
		r.Origin, r.Checkout = scan.OriginState, nil
	} else {
		r.StateSerial, r.Commit = nil, *cmp.Or(e.Scan.Commit, new(""))
	}
	if scan.SameCommit(w.State.Commit, r.Commit) {
		r.FirstApply = w.State.writer()
	}
	switch {
	case e.FromPlan:
		r.NeverCurrent = "It was sent with a plan's identity token, which every pull request has."
	case r.Origin == scan.OriginState:
		r.NeverCurrent = w.otherState(r)
	case r.Origin == scan.OriginCheckout:
		r.NeverCurrent = cmp.Or(w.misplaced(r), w.newerRecorded(r), w.appliedSince(r))
	default:
		r.NeverCurrent = w.awaits(e)
	}
	return r
}

// otherState says why a scanned state is not known to be the current one of w.
func (w *Workspace) otherState(r *Recording) string {
	switch {
	case w.NeverRan():
		return "The workspace has no state, so this one is not its own."
	case r.StateSerial != nil && w.State.Serial > 0:
		if *r.StateSerial != w.State.Serial {
			return "The scanned state is not the workspace's current one. Pull the state again."
		}
	case !r.Current:
		return "Weir cannot tell whether this is the workspace's current state. If it is, vouch for it with --current."
	}
	return ""
}

// newerRecorded keeps a slow or repeated job from putting an older commit back.
func (w *Workspace) newerRecorded(r *Recording) string {
	if w.Scan == nil || !w.Scan.WasCurrent() || r.Current && !w.connected() {
		return ""
	}
	recorded := w.Scan.Code
	if r.olderThan(recorded) && (recorded.Origin != scan.OriginCheckout || w.misplaced(recorded) == "") {
		return "A scan of a newer commit is recorded. Run git pull, and scan it again."
	}
	return ""
}

// awaits says why code that Weir fetched is not what w runs, or not yet.
func (w *Workspace) awaits(e Evidence) string {
	switch {
	case e.Origin == scan.OriginRun && (w.Run.ID != e.RunID || !w.Run.succeeded()):
		return "Its run, " + e.RunID + ", has not been applied."
	case e.Origin == scan.OriginUpstream && w.Code.ID != e.ConfigurationID:
		return "It is not of the workspace's current configuration version."
	case e.Origin == scan.OriginUpstream && !w.Code.Runs():
		return "Its code was uploaded, and has not been applied."
	}
	return ""
}

// waitingAfter is the scan that may still become current, once e has come. Only the latest can.
func (w *Workspace) waitingAfter(e Evidence) *Evidence {
	if w.awaits(e) != "" {
		return &e
	}
	if w.Scan == nil || w.Scan.Waiting == nil {
		return nil
	}
	waiting := w.Scan.Waiting
	runEnded := waiting.Origin == scan.OriginRun && w.Run.ID == waiting.RunID && !w.Run.Active()
	replaced := waiting.Origin == scan.OriginUpstream && w.Code.ID != waiting.ConfigurationID
	superseded := waiting.Origin == scan.OriginRun && w.Run.ID != waiting.RunID && e.At.Sub(waiting.At) > mirrorLag
	if runEnded || replaced || superseded || w.awaits(*waiting) == "" {
		return nil
	}
	return waiting
}

// yieldsTo reports whether a scan of code that is no proof says more about w than the one that it has.
func (w *Workspace) yieldsTo(r *Recording) bool {
	switch {
	case w.Scan == nil || !w.Scan.WasCurrent():
		return true
	case r.NeverCurrent != "":
		return false
	}
	// An archive lacks the modules that terraform init installs, so a checkout of the same commit may have shown more.
	recorded := w.Scan.Code
	refetched := r.Origin == scan.OriginUpstream && recorded.Origin == scan.OriginUpstream
	return refetched || !w.standingOf(recorded).Proof || !scan.SameCommit(recorded.Commit, r.Commit)
}

// takeCode makes a scan that is no proof the one that describes the code, and keeps all that it cannot rule out.
func (s *Scan) takeCode(found scan.Scan, r *Recording) {
	found.Reads = mergeReads(found.Reads, s.Reads)
	if r.NeverCurrent != "" || !found.OutputsKnown() {
		found.Outputs = mergeOutputs(found.Outputs, s.Outputs)
	}
	if s.WasCurrent() || s.Code == nil || s.State != nil {
		found.Owns = mergeOwns(found.Owns, s.Owns)
	}
	s.Scan, s.Code = found, r
}

// addTo adds the reads of a scan to one that says more. Its outputs and claims count only where that one is out of date.
func (s *Scan) addTo(found scan.Scan, recorded Standing) {
	s.Reads = mergeReads(s.Reads, found.Reads)
	if !recorded.Current {
		s.Outputs, s.Owns = mergeOutputs(s.Outputs, found.Outputs), mergeOwns(s.Owns, found.Owns)
	}
}

// takeState adds the reads of a state. As proof it removes those that only a state showed, and nothing that code did.
func (s *Scan) takeState(found scan.Scan, r *Recording, standing, recorded Standing) {
	reads, owns := s.Reads, s.Owns
	if standing.Proof {
		reads = slices.DeleteFunc(slices.Clone(reads), func(read scan.Read) bool { return read.FromState })
		owns = slices.DeleteFunc(slices.Clone(owns), func(o scan.Owned) bool { return o.File == "" })
	}
	if standing.Current || !recorded.Current {
		s.State = r
		if s.Code == nil {
			s.Scan = found
		}
	}
	s.Reads, s.Owns = mergeReads(reads, found.Reads), mergeOwns(owns, found.Owns)
}

// claimsInScope splits a scan's claims to own other workspaces. One that is out of scope stands if it was accepted before.
func (s *Scan) claimsInScope(claims []scan.Owned, inScope func(string) bool) (accepted []scan.Owned, refused []string) {
	before := map[string]bool{}
	if lead := cmp.Or(s.Code, s.State); lead != nil && !lead.OriginUnknown {
		for _, o := range s.Owns {
			before[o.Workspace] = true
		}
	}
	for _, o := range claims {
		if inScope == nil || before[o.Workspace] || inScope(o.Workspace) {
			accepted = append(accepted, o)
		} else {
			refused = append(refused, o.Workspace)
		}
	}
	return accepted, slices.Compact(slices.Sorted(slices.Values(refused)))
}
