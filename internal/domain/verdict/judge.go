package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// MaxScans bounds the scans of one check.
const MaxScans = 10_000

// unborn begins the id that stands in for a scanned workspace which does not exist.
const unborn = "unborn:"

// Case is the code under check.
type Case struct {
	Scans []scan.Scan
	// Plan may be nil.
	Plan *tfplan.Digest
	// Focus, if set, is the id of the one workspace to judge. The other scans only show what changes together with it.
	Focus string
}

// Validate returns a problem that names the first thing that is wrong.
func (c *Case) Validate() error {
	invalid := func(format string, args ...any) error {
		return problem.New(problem.Invalid, scan.CodeInvalid, format, args...)
	}
	switch {
	case len(c.Scans) == 0 && c.Plan == nil:
		return invalid("There is nothing to check. Send scans, a plan, or both.")
	case len(c.Scans) > MaxScans:
		return invalid("A check takes at most 10,000 scans. Check one folder at a time.")
	}
	seen := map[string]bool{}
	for i := range c.Scans {
		s := &c.Scans[i]
		if err := s.Validate(); err != nil {
			return invalid("In scans[%d]: %v", i, err)
		} else if seen[strings.ToLower(s.Workspace)] {
			return invalid("There are two scans of %s. Send one for each workspace.", s.Workspace)
		}
		seen[strings.ToLower(s.Workspace)] = true
	}
	if c.Plan == nil {
		return nil
	}
	return c.Plan.Validate()
}

// judge compares the organization as it is recorded with what it would be once the code is applied.
type judge struct {
	Case
	before, after *topology.Graph
	guard         plan.Guard
	site          string
	found         collector
	notes         []string

	// edited holds the workspaces that differ afterwards, and scanned those among them that have a new scan, both by id.
	edited  map[string]*topology.Workspace
	scanned map[string]bool
	// planned sums up the plan's changes to each workspace, by id.
	planned map[string]*effect
	// coming holds, by name in lower case, the workspaces that the code under check creates, and what does.
	coming map[string]string
	// planOwner is the id of the workspace whose plan it is, if that is known.
	planOwner string

	// These are worked out when first needed.
	offers      map[string]*offer
	formerNames map[string]string
	suggestions int
}

// Judge gives the verdict on a valid case. The graph holds the recorded scans, guard may be nil,
// and site is the address of the organization's pages.
func Judge(g *topology.Graph, guard plan.Guard, site string, c Case) Verdict {
	j := &judge{
		Case: c, before: g, guard: guard, site: site, edited: map[string]*topology.Workspace{}, scanned: map[string]bool{},
		planned: map[string]*effect{}, coming: map[string]string{}, offers: map[string]*offer{},
	}
	j.takeScans()
	j.takePlan()
	edited := make([]*topology.Workspace, 0, len(j.edited))
	for _, w := range j.edited {
		edited = append(edited, w)
	}
	slices.SortFunc(edited, func(a, b *topology.Workspace) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	j.after = g.With(g.Org, edited)

	var added []*topology.Edge
	for _, w := range edited {
		if w = j.now(w); w == nil {
			continue
		}
		if j.judges(w) {
			j.judgeUnresolved(w)
			added = append(added, j.judgeReads(w)...)
		}
		j.judgeOutputs(w)
	}
	j.judgePlan(edited)
	j.judgeCycles(added)
	j.noteMissingScans()
	return j.found.verdict(j.notes)
}

// judges reports whether w's own reads are under check.
func (j *judge) judges(w *topology.Workspace) bool {
	return j.scanned[w.ID] && (j.Focus == "" || j.Focus == w.ID)
}

// edit returns the copy of w that stands for it afterwards.
func (j *judge) edit(w *topology.Workspace) *topology.Workspace {
	if j.edited[w.ID] == nil {
		j.edited[w.ID] = new(*w)
	}
	return j.edited[w.ID]
}

func (j *judge) takeScans() {
	for _, s := range j.Scans {
		s.Normalize()
		was, exists := j.before.Find(s.Workspace)
		if !exists {
			was = &topology.Workspace{Settings: topology.Settings{ID: unborn + s.Workspace, Name: s.Workspace, Sharing: topology.SharingExplicit}}
		}
		w := j.edit(was)
		w.Scan, w.Reads, w.ReadsKnown, j.scanned[w.ID] = topology.AsIfApplied(s), nil, false, true
		for _, o := range s.Owns {
			j.coming[strings.ToLower(o.Workspace)] = o.Address
		}
		if !exists || s.Complete {
			continue
		}
		// An incomplete scan does not prove that an earlier read has gone.
		for _, e := range j.before.In(was) {
			for _, r := range e.Reads {
				r.Scanned = nil
				w.Reads = append(w.Reads, r)
			}
		}
	}
}

// was and now give a workspace as it is before and after, or nil.
func (j *judge) was(w *topology.Workspace) *topology.Workspace { return byID(j.before, w) }
func (j *judge) now(w *topology.Workspace) *topology.Workspace { return byID(j.after, w) }

func byID(g *topology.Graph, w *topology.Workspace) *topology.Workspace {
	if w == nil {
		return nil
	}
	found, _ := g.Find(w.ID)
	return found
}

// readIn is the read between a pair in g, or nil.
func readIn(g *topology.Graph, producer, consumer *topology.Workspace) *topology.Edge {
	if producer, consumer = byID(g, producer), byID(g, consumer); producer == nil || consumer == nil {
		return nil
	}
	return g.Edge(topology.KindRead, producer, consumer)
}

func ref(w *topology.Workspace) *topology.Ref {
	if strings.HasPrefix(w.ID, unborn) {
		return &topology.Ref{Name: w.Name}
	}
	return new(w.Ref())
}

// about starts a new error at the data source of a read.
func about(code Code, e *topology.Edge) Problem {
	p := Problem{Code: code, Severity: Error, New: true, Consumer: ref(e.Consumer), Producer: new(e.ProducerRef())}
	if e.Producer != nil {
		p.Producer = ref(e.Producer)
	}
	if i := slices.IndexFunc(e.Reads, func(r topology.Read) bool { return r.Scanned != nil }); i >= 0 {
		p.Repository, p.File, p.Line = e.Consumer.Scan.Repository, e.Reads[i].Scanned.File, e.Reads[i].Scanned.Line
	}
	return p
}

// at moves a problem to a use.
func (p Problem) at(u scan.Use) Problem {
	p.Output, p.File, p.Line = u.Output, u.File, u.Line
	return p
}

func (p Problem) warning() Problem {
	p.Severity = Warning
	return p
}

func (j *judge) report(p Problem, fix, format string, args ...any) {
	if j.Focus == "" || p.Producer != nil && p.Producer.ID == j.Focus || p.Consumer != nil && p.Consumer.ID == j.Focus {
		p.Message, p.Fix = fmt.Sprintf(format, args...), fix
		j.found.add(p)
	}
}

func (j *judge) judgeUnresolved(w *topology.Workspace) {
	known := map[[2]string]bool{}
	was := j.was(w)
	if was != nil && was.Scan != nil && !was.Scan.NeverCurrent() {
		for _, u := range was.Scan.Unresolved {
			known[[2]string{u.Address, u.File}] = true
		}
	}
	p := Problem{Code: Unresolved, Severity: Warning, New: true, Consumer: ref(w), Repository: w.Scan.Repository}
	if was == nil {
		j.report(p, "Check the name. If the workspace is new, give it access once it exists: weir ensure "+w.Name,
			"%s has no workspace %s that Weir can see, so its access was not checked", j.before.Org.Name, w.Name)
	}
	const message = "Weir could not read all of the code, so it may have missed a read"
	if !w.Scan.Complete && len(w.Scan.Unresolved) == 0 {
		j.report(p, "Send a complete scan.", message)
	}
	for _, u := range w.Scan.Unresolved {
		p.New, p.File, p.Line = !known[[2]string{u.Address, u.File}], u.File, u.Line
		j.report(p, strings.TrimPrefix(u.Address+": "+u.Reason, ": "), message)
	}
}

// judgeCycles warns once of each loop that one of the added reads closes.
func (j *judge) judgeCycles(added []*topology.Edge) {
	if len(added) == 0 {
		return
	}
	loops, loopOf := j.after.Cycles(topology.Kinds{topology.KindRead}), map[*topology.Workspace]int{}
	for i, loop := range loops {
		for _, w := range loop {
			loopOf[w] = i + 1
		}
	}
	reported := map[int]bool{0: true}
	for _, e := range added {
		if n := loopOf[e.Producer]; n == loopOf[e.Consumer] && !reported[n] {
			reported[n] = true
			j.report(about(Cycle, e).warning(), "None of them could be built first from nothing. Move what they share into a workspace of its own.",
				"%s starts to read %s, which closes a loop of reads among %s", e.Consumer.Name, e.Producer.Name, plan.Names(loops[n-1]))
		}
	}
}

// noteMissingScans says where an error may be older than the change.
func (j *judge) noteMissingScans() {
	var names []string
	for _, p := range j.found.byRank[0] {
		subject := p.Consumer
		if p.Code == OutputInUse {
			subject = p.Producer
		}
		if subject == nil || p.Code == ReaderCutOff || !j.scanned[subject.ID] {
			continue
		}
		if w, _ := j.before.Find(subject.ID); w.Scan == nil || w.Scan.NeverCurrent() {
			names = append(names, w.Name)
		}
	}
	if slices.Sort(names); names != nil {
		j.notes = append(j.notes, "No scan of the code that runs is recorded for "+plan.List(slices.Compact(names))+
			", so a problem that was there before may count as new. Run weir scan on the default branch.")
	}
}
