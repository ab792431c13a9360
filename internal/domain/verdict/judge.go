package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// unborn begins the id that stands in for a workspace which the code names and which does not exist.
const unborn = "unborn:"

// Setting is what a case is judged against.
type Setting struct {
	// Graph holds the recorded scans.
	Graph *topology.Graph
	// Guard may be nil. RulesGrant says that rules may give a new workspace access that its declaration does not.
	Guard      plan.Guard
	RulesGrant bool
	// Site is the address of the organization's pages, or empty where there is no server.
	Site string
}

// judge compares the organization as it is before the change with what it would be once the code is applied.
type judge struct {
	Setting
	Case
	before, after *topology.Graph
	found         collector
	notes         []string
	takesAway     bool
	atStake       []string

	// edited holds the workspaces that differ afterwards, and scanned those among them that have a new scan, both by id.
	edited  map[string]*topology.Workspace
	scanned map[string]bool
	// changed sums up what the plan or the declarations do to each workspace, by id.
	changed map[string]*effect
	// coming holds, by name in lower case, the workspaces that the code under check creates, and what does.
	coming map[string]string
	// newNames gives the id of each workspace that is renamed, by its new name in lower case.
	newNames map[string]string
	// planOwner is the id of the workspace whose plan it is, if that is known.
	planOwner string

	// These are worked out when first needed.
	offers       map[string]*offer
	formerNames  map[string]string
	declarations map[string][]declaration
	suggestions  int
}

// Judge gives the verdict on a valid case.
func Judge(setting Setting, c Case) Verdict {
	j := &judge{
		Setting: setting, Case: c, found: collector{groups: map[topic]int{}}, edited: map[string]*topology.Workspace{}, scanned: map[string]bool{},
		changed: map[string]*effect{}, coming: map[string]string{}, newNames: map[string]string{}, offers: map[string]*offer{},
	}
	j.takeOldCode()
	j.takePlan()
	j.takeDeclarations()
	j.takeScans()
	edited := slices.SortedFunc(maps.Values(j.edited), func(a, b *topology.Workspace) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	j.after = j.before.With(j.before.Org, edited)

	var added []*topology.Edge
	for _, w := range edited {
		w = j.now(w)
		if w == nil {
			continue
		}
		if j.judges(w) {
			j.judgeUnresolved(w)
			added = append(added, j.judgeReads(w)...)
		}
		j.judgeOutputs(w)
	}
	j.judgeSharing(edited)
	j.judgeCycles(added)
	j.noteMissingScans()
	v := j.found.verdict(j.notes)
	v.TakesAway, v.AtStake = j.takesAway, slices.AppendSeq(j.atStake, maps.Keys(j.changed))
	return v
}

// judges reports whether w's own code is under check. That of a workspace which the focus declares is too.
func (j *judge) judges(w *topology.Workspace) bool {
	return j.scanned[w.ID] && (j.Focus == "" || j.Focus == w.ID || isUnborn(w))
}

// edit returns the copy of w that stands for it afterwards.
func (j *judge) edit(w *topology.Workspace) *topology.Workspace {
	if j.edited[w.ID] == nil {
		j.edited[w.ID] = new(*w)
	}
	return j.edited[w.ID]
}

// named returns the workspace that has a name before the change or after it, or else one that stands in for it.
func (j *judge) named(name string) *topology.Workspace {
	return j.formerly(cmp.Or(j.newNames[strings.ToLower(name)], name))
}

// formerly is named for a name in the old code, which another workspace may have afterwards.
func (j *judge) formerly(name string) *topology.Workspace {
	if w, exists := j.before.Find(name); exists {
		return w
	}
	return &topology.Workspace{Settings: topology.Settings{ID: unborn + strings.ToLower(name), Name: name, Sharing: topology.SharingExplicit}}
}

func isUnborn(w *topology.Workspace) bool { return strings.HasPrefix(w.ID, unborn) }

// takeOldCode puts the case's old code in place of what is recorded.
func (j *judge) takeOldCode() {
	j.before, j.Scans = j.Graph, slices.Clone(j.Scans)
	unchanged := j.unchanged()
	for i, s := range j.Scans {
		if unchanged[strings.ToLower(s.Workspace)] {
			j.Scans[i] = completed(s, j.named(s.Workspace))
		}
	}
	var earlier []*topology.Workspace
	for _, s := range j.oldCode() {
		w := new(*j.named(s.Workspace))
		j.giveCode(w, *s)
		earlier = append(earlier, w)
	}
	if earlier != nil {
		j.before = j.Graph.With(j.Graph.Org, earlier)
	}
}

// completed fills in, from the proof of a workspace, what untouched code reads in outside modules that are not installed.
func completed(s scan.Scan, recorded *topology.Workspace) scan.Scan {
	if !s.Complete && recorded.Proven() {
		hides, found := s.Hiding(), map[string]bool{}
		for _, r := range s.Reads {
			found[r.Address] = true
		}
		inModules := slices.DeleteFunc(slices.Clone(recorded.Scan.Reads), func(r scan.Read) bool { return found[r.Address] || !hides(r.Address) })
		s.Reads = slices.Concat(s.Reads, inModules)
		s.ClearModules(scan.Unresolved.IsOutsideModule)
	}
	return s
}

func (j *judge) takeScans() {
	for _, s := range j.Scans {
		was := j.named(s.Workspace)
		// A workspace that is renamed may be scanned under both names. Only its present name has its variables.
		if j.scanned[was.ID] && (!s.OutputsKnown() || !strings.EqualFold(s.Workspace, was.Name) && j.edited[was.ID].OutputsKnown()) {
			continue
		}
		j.giveCode(j.edit(was), s)
		j.scanned[was.ID] = true
		for _, o := range s.Owns {
			j.expect(o.Workspace, o.Address)
		}
		for _, d := range s.Declares {
			j.expect(d.Name, d.Address)
		}
	}
}

// expect notes that a block declares a workspace, if that does not exist yet.
func (j *judge) expect(name, address string) {
	if key := strings.ToLower(name); isUnborn(j.named(name)) && j.coming[key] == "" {
		j.coming[key] = address
	}
}

// giveCode makes w, which is a copy, run the scanned code.
func (j *judge) giveCode(w *topology.Workspace, s scan.Scan) {
	s.Normalize()
	w.Scan, w.Reads, w.ReadsKnown = topology.AsIfApplied(s), nil, false
	was := j.was(w)
	if was == nil || s.Complete {
		return
	}
	// An incomplete scan does not prove that an earlier read has gone, unless it lay where the scan could look.
	hides := s.Hiding()
	for _, e := range j.before.In(was) {
		for _, r := range e.Reads {
			if (r.Scanned == nil || !r.Scanned.NeverCurrent) && (hides(r.Address) || len(s.Unresolved) == 0) {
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

// oldScan is the scan that tells which problems w had before the change, or nil.
func (j *judge) oldScan(w *topology.Workspace) *scan.Scan {
	if was := j.was(w); was != nil && was.Scan != nil && !was.Scan.NeverCurrent() {
		return &was.Scan.Scan
	}
	return nil
}

// readIn is the read between a pair in g, or nil.
func readIn(g *topology.Graph, producer, consumer *topology.Workspace) *topology.Edge {
	producer, consumer = byID(g, producer), byID(g, consumer)
	if producer == nil || consumer == nil {
		return nil
	}
	return g.Edge(topology.KindRead, producer, consumer)
}

func ref(w *topology.Workspace) *topology.Ref {
	if isUnborn(w) {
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
	p.Repository = e.Consumer.Repository
	if i := slices.IndexFunc(e.Reads, func(r topology.Read) bool { return r.Scanned != nil }); i >= 0 {
		p.Position = Position{e.Consumer.Scan.Repository, e.Reads[i].Scanned.File, e.Reads[i].Scanned.Line}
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

// varying is a part of a message that may differ between the repeats of a problem, as the names of its workspaces do.
type varying string

// report adds a problem with a read or an output, unless it lies outside the focus.
func (j *judge) report(p Problem, fix, format string, args ...any) {
	if j.Focus == "" || p.Producer != nil && p.Producer.ID == j.Focus || p.Consumer != nil && (p.Consumer.ID == j.Focus || p.Consumer.ID == "") {
		j.add(p, fix, format, args...)
	}
}

func (j *judge) add(p Problem, fix, format string, args ...any) {
	p.Message, p.Fix = fmt.Sprintf(format, args...), fix
	wording := format
	for _, arg := range args {
		if text, fixed := arg.(string); fixed && (p.Producer == nil || text != p.Producer.Name) && (p.Consumer == nil || text != p.Consumer.Name) {
			wording += "\n" + text
		}
	}
	j.found.add(p, wording)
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
				"%s starts to read %s, which closes a loop of reads among %s", e.Consumer.Name, e.Producer.Name, varying(plan.Names(loops[n-1])))
		}
	}
}

// noteMissingScans says where an error may be older than the change.
func (j *judge) noteMissingScans() {
	var names []string
	for _, p := range j.found.byRank[rankError] {
		subject := p.Consumer
		if p.Code == OutputInUse || p.Code == OutputHidden && p.Cause != nil {
			subject = p.Producer
		}
		if subject == nil || p.Code == ReaderCutOff || !j.scanned[subject.ID] {
			continue
		}
		if w, _ := j.before.Find(subject.ID); j.oldScan(w) == nil {
			names = append(names, w.Name)
		}
	}
	slices.Sort(names)
	if names != nil {
		j.notes = append(j.notes, "Weir does not know the old code of "+plan.List(slices.Compact(names))+
			", so a problem that was there before may count as new. Pass --against, or run weir scan on the default branch.")
	}
}
