package tfcode

import (
	"slices"

	"github.com/weir/weir/internal/domain/scan"
)

// Scan evaluates the reads of a root module, their uses, and its outputs. It leaves the repository, the commit and
// Owns to the caller. Call it once, before anything else is asked of the module.
func (m *Module) Scan() scan.Scan {
	r := m.run
	s := scan.Scan{Workspace: r.Workspace}
	r.readVarFiles()
	r.noteGenerators()
	var targets []*target
	r.survive(func() {
		m.findReads(&targets)
		s.RestsOnVariables = r.inputs.consulted
		if len(targets) > 0 {
			m.findUses()
			r.markRequests(targets)
		}
		for _, t := range targets {
			t.finish()
		}
	})
	uses := 0
	for _, t := range targets {
		// Uses that were not followed to the end, or that do not fit, are covered by all_outputs.
		uses += len(t.read.Uses)
		if uses > scan.MaxUses {
			t.read.Uses = nil
		}
		t.read.AllOutputs = t.usage.all || r.stopped != "" || uses > scan.MaxUses
		s.Reads = append(s.Reads, t.read)
	}
	r.at = nil // A limit that the outputs meet is no block's.
	s.Outputs = m.outputs()
	r.addTerraformsReads(&s)
	s.Unresolved = r.faults
	s.Normalize()
	s.Unresolved = s.Unresolved[:min(len(s.Unresolved), scan.MaxItems-1)]
	if r.stopped != "" {
		u := scan.Unresolved{Reason: "The scan is not finished: " + r.stopped + "."}
		if at := r.stoppedAt; at != nil {
			u = fault(at.Address, at.Block.TypeRange, u.Reason)
		}
		s.Unresolved = append(s.Unresolved, u)
	}
	s.Complete = len(s.Unresolved) == 0
	// These come last, as a limit that they meet hides no read.
	r.survive(func() {
		s.Types = m.types()
		m.markOutputs(s.Outputs)
	})
	return s
}

const whyPanic = "Weir failed on this code, which is a fault in Weir"

// survive keeps a panic, which is how cty refuses a value that it cannot handle, from ending the other scans.
func (r *run) survive(f func()) {
	defer func() {
		if recover() != nil {
			r.stop(whyPanic)
		}
	}()
	f()
}

func (m *Module) findReads(targets *[]*target) {
	r := m.run
	if r.spend(len(m.Faults) + len(m.Blocks)/4) {
		r.faults = append(r.faults, m.Faults...)
	}
	for _, b := range m.Blocks {
		if r.stopped != "" {
			return
		}
		if b.Type != "module" && readKind(b) == "" && !isGrant(b) {
			continue
		}
		r.at = &Instance{Module: m, Block: b, Address: m.addressOf(b)}
		if b.Type == "module" && !r.mayRead(r.child(m.node, b)) {
			continue
		}
		x := m.expand(b)
		if x.why == whyInstances {
			r.faults = append(r.faults, fault(r.at.Address, b.TypeRange, "The block is not expanded: "+x.why+"."))
		}
		for _, in := range x.instances {
			in.findReads(targets)
		}
	}
}

func (in *Instance) findReads(targets *[]*target) {
	r, at := in.Module.run, in.Block.TypeRange
	if isGrant(in.Block) {
		r.grants = append(r.grants, in)
		return
	}
	if in.Block.Type == "module" {
		if child, why := in.Child(); child != nil {
			child.findReads(targets)
		} else if r.stopped == "" {
			u := fault(in.Module.addressOf(in.Block), at, why)
			u.Source = r.child(in.Module.node, in.Block).source
			r.faults = append(r.faults, u)
		}
		return
	}
	switch t := in.resolve(); {
	case t == nil || r.stopped != "":
	case t.reason != "":
		r.faults = append(r.faults, fault(in.Address, at, t.reason))
	case len(*targets) == scan.MaxItems:
		r.stop("the code makes more than 10,000 reads")
	default:
		*targets = append(*targets, t)
	}
}

func (t *target) finish() {
	t.Module.run.at = t.Instance
	for use := range t.usage.uses {
		use.Optional = use.Optional || t.hasDefault(use.Output)
		t.read.Uses = append(t.read.Uses, use)
	}
	// A use that nothing guards shows that the instance exists, as the plan would fail without it.
	t.read.Conditional = (t.mayNotExist() || t.inCheck()) && !slices.ContainsFunc(t.read.Uses, scan.Use.Required)
	if len(t.read.Uses) > scan.MaxItems {
		t.read.Uses, t.usage.all = nil, true
	}
	t.findToken()
}

func (m *Module) outputs() []scan.Output {
	var all []scan.Output
	for _, b := range m.Blocks {
		if b.Type == "output" {
			at := b.TypeRange
			all = append(all, scan.Output{Name: b.Labels[0], Sensitive: flagIs(b.Body, "sensitive", true), File: clip(at.Filename), Line: at.Start.Line})
		}
	}
	n := len(all)
	all = slices.DeleteFunc(all, func(o scan.Output) bool { return o.Name == "" || len(o.Name) > scan.MaxName || !scan.IsText(o.Name) })
	if len(all) != n || n > scan.MaxItems {
		m.run.stop("the code has more than 10,000 outputs, or one whose name is not valid")
	}
	return all[:min(len(all), scan.MaxItems)]
}
