package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/prose"
)

// Usage says why a reader counts among those that use an output, or may.
type Usage string

// The kinds of usage. All but the first mean that it may.
const (
	Uses Usage = "uses"
	// AllOutputs is code that passes the outputs on as a whole, to somewhere that a scan cannot follow.
	AllOutputs Usage = "all_outputs"
	// NoScan is a read that is known from a state alone, which does not show uses.
	NoScan         Usage = "no_scan"
	IncompleteScan Usage = "incomplete_scan"
)

// Why ends the sentence "It may use any output, because".
func (u Usage) Why() string {
	switch u {
	case AllOutputs:
		return "its code passes on all the outputs together"
	case NoScan:
		return "no scan of its code shows this read"
	case IncompleteScan:
		return "its scan is incomplete"
	default:
		return ""
	}
}

// OpenUsage says why the consumer of a read may use outputs beyond its known uses. It is empty if it uses no others.
func (e *Edge) OpenUsage() Usage {
	switch s := e.Consumer.Scan; {
	case s == nil || s.FromState:
		return NoScan
	case slices.ContainsFunc(e.Reads, func(r Read) bool { return r.inCode() && r.Scanned.AllOutputs }):
		return AllOutputs
	case !s.Complete:
		return IncompleteScan
	case !slices.ContainsFunc(e.Reads, Read.inCode):
		return NoScan
	}
	return ""
}

// Uses lists the places where the consumer of a read takes an output, by output, file and line. The empty output means any.
func (e *Edge) Uses(output string) []scan.Use {
	var uses []scan.Use
	for _, r := range e.Reads {
		if r.Scanned == nil {
			continue
		}
		for _, u := range r.Scanned.Uses {
			if output == "" || u.Output == output {
				uses = append(uses, u)
			}
		}
	}
	return scan.Places(uses)
}

// Usage says whether the consumer of a read uses an output or may. It is empty if it is known not to.
func (e *Edge) Usage(output string) Usage {
	for _, r := range e.Reads {
		if r.Scanned != nil && slices.ContainsFunc(r.Scanned.Uses, func(u scan.Use) bool { return u.Output == output }) {
			return Uses
		}
	}
	return e.OpenUsage()
}

// ReadersOf is Readers without those that are known not to use an output. The empty output means any.
func (g *Graph) ReadersOf(producer *Workspace, output string) []*Edge {
	return slices.DeleteFunc(g.Readers(producer), func(e *Edge) bool { return output != "" && e.Usage(output) == "" })
}

// OpenReaders lists the reads of producer that have an OpenUsage, and so may use any of its outputs.
func (g *Graph) OpenReaders(producer *Workspace) []*Edge {
	return slices.DeleteFunc(g.Readers(producer), func(e *Edge) bool { return e.OpenUsage() == "" })
}

// Output is an output that a producer's code declares, or that a consumer's code uses.
type Output struct {
	Name string
	// Declaration is nil if the producer's scan does not show the output. That proves its absence only where OutputsKnown.
	Declaration *scan.Output
	// UsedBy is sorted by consumer name, file and line.
	UsedBy []OutputUse
}

// OutputUse is one place where a consumer takes an output.
type OutputUse struct {
	Consumer *Workspace
	scan.Use
}

// OutputsKnown reports whether a scan shows every output that w declares.
func (w *Workspace) OutputsKnown() bool { return w.Scan != nil && w.Scan.OutputsKnown() }

// Outputs lists a producer's outputs by name. Its OpenReaders may use any of them.
func (g *Graph) Outputs(producer *Workspace) []*Output {
	byName := map[string]*Output{}
	if producer.Scan != nil {
		for i, o := range producer.Scan.Outputs {
			byName[o.Name] = &Output{Name: o.Name, Declaration: &producer.Scan.Outputs[i]}
		}
	}
	for _, read := range g.Readers(producer) {
		for _, use := range read.Uses("") {
			if byName[use.Output] == nil {
				byName[use.Output] = &Output{Name: use.Output}
			}
			byName[use.Output].UsedBy = append(byName[use.Output].UsedBy, OutputUse{read.Consumer, use})
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *Output) int { return cmp.Compare(a.Name, b.Name) })
}

// OutputNotes warns of a question about an output that the producer is known not to have, which is most likely misspelt.
func (w *Workspace) OutputNotes(output string) []string {
	if output == "" || !w.OutputsKnown() {
		return nil
	}
	names := make([]string, len(w.Scan.Outputs))
	for i, o := range w.Scan.Outputs {
		names[i] = o.Name
	}
	if slices.Contains(names, output) {
		return nil
	}
	return []string{fmt.Sprintf("The scanned code of %s has no output named %q.%s", w.Name, output, prose.Question(output, names...))}
}
