package topology

import (
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/scan"
)

// Scan is what is known of a workspace from its scans: the one that says most about it, with the reads of others
// that no proof has ruled out. Only Workspace.Learn makes one.
type Scan struct {
	scan.Scan
	RecordedAt time.Time
	RecordedBy string
	// FirstSeen gives, for each of Reads, when a scan first showed a read of that producer. It may be nil.
	FirstSeen []time.Time
	// Code and State say how the scans of its code and of its state came. Either may be nil.
	Code, State *Recording
	// Waiting is the latest scan of code that becomes current once it is applied, or nil. Its reads count already.
	Waiting *Evidence
}

// WasCurrent reports whether s describes code that the workspace ran when it was recorded.
func (s *Scan) WasCurrent() bool { return s.Code != nil && s.Code.NeverCurrent == "" }

// NeverCurrent reports whether s describes code that Weir knows never to have been current.
func (s *Scan) NeverCurrent() bool { return s.Code != nil && !s.WasCurrent() && !s.Code.OriginUnknown }

// ReadSource says where Weir learned of a read.
type ReadSource string

// The sources of a read. Either is enough.
const (
	FromState ReadSource = "state"
	FromCode  ReadSource = "code"
)

// Source is FromCode, unless the scan was made from a state on the caller's machine.
func (s *Scan) Source() ReadSource {
	if s.FromState {
		return FromState
	}
	return FromCode
}

// ShortCommit is the commit as git abbreviates it, or empty.
func (s *Scan) ShortCommit() string {
	if s.Commit == nil {
		return ""
	}
	return (*s.Commit)[:min(len(*s.Commit), 7)]
}

// reads gives the reads of s, which may be nil, in the form that a state's have.
func (s *Scan) reads() []Read {
	if s == nil {
		return nil
	}
	reads := make([]Read, len(s.Reads))
	for i := range s.Reads {
		r := &s.Reads[i]
		reads[i] = Read{Address: r.Address, DataSource: RemoteState, Organization: r.Organization, Workspace: r.Workspace, FirstSeen: s.RecordedAt, Scanned: r}
		if r.Kind == scan.TFEOutputs {
			reads[i].DataSource = TFEOutputs
		}
		if r.Host != nil {
			reads[i].Host = CanonicalHost(*r.Host)
		}
		if i < len(s.FirstSeen) {
			reads[i].FirstSeen = s.FirstSeen[i]
		}
	}
	return reads
}

// Scanned counts the workspaces that have a scan.
func (g *Graph) Scanned() int { return g.scanned }

// SeesReads reports whether Weir has any way to learn of reads here: it reads state, or a workspace has a scan.
func (g *Graph) SeesReads() bool { return g.Org.ReadState || g.scanned > 0 }

// HowToSeeReads is the advice for an organization where SeesReads is false.
const HowToSeeReads = "Set WEIR_READ_CODE=true, run weir scan on your Terraform code, or set WEIR_READ_STATE=true."

// InState reports whether the state that Weir downloaded shows a read, as opposed to a scan alone.
func (e *Edge) InState() bool {
	return slices.ContainsFunc(e.Reads, func(r Read) bool { return r.Scanned == nil })
}

// InScan reports whether the consumer's scan shows a read.
func (e *Edge) InScan() bool {
	return slices.ContainsFunc(e.Reads, func(r Read) bool { return r.Scanned != nil })
}

func (r Read) inCode() bool { return r.Scanned != nil && !r.Scanned.FromState }

// Confirmed reports whether a read was seen in what its consumer ran, now or earlier. Any other keeps access, and never creates it.
func (e *Edge) Confirmed() bool {
	return slices.ContainsFunc(e.Reads, func(r Read) bool { return r.Scanned == nil || r.Scanned.WasCurrent() })
}

// NeverCurrent reports whether a read was seen only in code that never was current. A check takes such a read for new.
func (e *Edge) NeverCurrent() bool {
	return !slices.ContainsFunc(e.Reads, func(r Read) bool { return r.Scanned == nil || !r.Scanned.NeverCurrent })
}

// DataSources is Reads with one entry for each address. Where the scan and the state both have it, that is the scan's.
func (e *Edge) DataSources() []Read {
	return slices.CompactFunc(slices.Clone(e.Reads), func(a, b Read) bool { return a.Address == b.Address })
}

// Sources lists where a read was seen: in state, in code or in both.
func (e *Edge) Sources() []ReadSource {
	var sources []ReadSource
	if slices.ContainsFunc(e.Reads, func(r Read) bool { return !r.inCode() }) {
		sources = append(sources, FromState)
	}
	if slices.ContainsFunc(e.Reads, Read.inCode) {
		sources = append(sources, FromCode)
	}
	return sources
}

// Disagreement is a sentence on a read that only one of code and state shows, where both are fully known. Otherwise it is empty.
func (e *Edge) Disagreement() string {
	c := e.Consumer
	switch {
	case e.Kind != KindRead || c.Scan == nil || c.Scan.FromState || e.InScan() && !slices.ContainsFunc(e.Reads, Read.inCode):
		return ""
	case !e.InState() && c.StateComplete():
		return "The code has this read and the state does not. It may not be applied yet, or be of a kind that state does not keep."
	case !e.InScan() && c.Scan.Complete && c.ScanBehind():
		return "The state has this read and the scanned code does not. The scan is older than the last apply, so scan the code again."
	case !e.InScan() && c.Proven() && c.ReadsKnown:
		return "The state has this read and the scanned code does not. It may have been removed from the code and not applied yet."
	}
	return ""
}

// OwnToken reports whether the code gives every data source behind a read a token of its own, so that sharing may not apply.
func (e *Edge) OwnToken() bool {
	return !slices.ContainsFunc(e.DataSources(), func(r Read) bool { return r.Scanned == nil || !r.Scanned.OwnToken })
}

// BypassesSharing reports whether a read is known to be made with another token than a managed run's. That token then decides.
func (e *Edge) BypassesSharing() bool { return e.Consumer.ExecutionMode == "local" || e.OwnToken() }

// String is "module.net in tfe-workspaces", with the file and line if a scan gives them.
func (o Owner) String() string {
	if o.File == "" {
		return o.Address + " in " + o.Workspace.Name
	}
	return o.Address + " in " + o.Workspace.Name + " (" + scan.Position(o.File, o.Line) + ")"
}

// addScannedOwners adds the workspaces whose sharing the scan of w declares. One that its state shows too gains a position.
func (g *Graph) addScannedOwners(w *Workspace) {
	for _, o := range w.Scan.Owns {
		producer, ok := g.Find(o.Workspace)
		if !ok {
			continue
		}
		owners := g.owners[producer.ID]
		i := slices.IndexFunc(owners, func(known Owner) bool {
			return known.Workspace == w && (known.Address == o.Address || strings.HasPrefix(known.Address, o.Address+"."))
		})
		if i < 0 {
			g.owners[producer.ID] = append(owners, Owner{Workspace: w, Address: o.Address, File: o.File, Line: o.Line})
		} else if o.File != "" {
			owners[i].File, owners[i].Line, owners[i].GlobalOnly = o.File, o.Line, false
		}
	}
}
