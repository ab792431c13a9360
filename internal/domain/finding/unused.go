package finding

import (
	"slices"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

func (s *survey) readsWithoutUse() {
	var idle []*topology.Edge
	for _, w := range s.g.Workspaces() {
		for _, read := range s.g.Out(w) {
			if read.Kind == topology.KindRead && read.Allowed() && hasNoUse(read) {
				idle = append(idle, read)
			}
		}
	}
	if len(idle) == 0 {
		return
	}
	// Several workspaces may run one block, which can go only if none of them uses it.
	used := map[topology.CodePlace]bool{}
	for _, w := range s.g.Workspaces() {
		if w.Scan == nil {
			continue
		}
		for i := range w.Scan.Reads {
			if read := &w.Scan.Reads[i]; mayBeUsed(read) {
				used[w.Scan.Place(read.File, read.Line)] = true
			}
		}
	}
	for _, read := range idle {
		if !slices.ContainsFunc(read.DataSources(), func(r topology.Read) bool { return used[read.Consumer.Scan.Place(r.Scanned.File, r.Scanned.Line)] }) {
			s.readWithoutUse(read)
		}
	}
}

// mayBeUsed is also true of a read that comes from a state, which tells nothing of uses.
func mayBeUsed(read *scan.Read) bool {
	return read == nil || read.FromState || !read.WasCurrent() || read.AllOutputs || len(read.Uses) > 0
}

// hasNoUse reports whether the code that the consumer runs has each data source of a read, and takes nothing from any.
func hasNoUse(read *topology.Edge) bool {
	consumer := read.Consumer
	if !read.InScan() || consumer.Scan.FromState {
		return false
	}
	return consumer.Proven() && !slices.ContainsFunc(read.DataSources(), func(r topology.Read) bool { return mayBeUsed(r.Scanned) })
}

func (s *survey) readWithoutUse(read *topology.Edge) {
	f := about(read, ReadWithoutUse, Low)
	f.Message = read.Consumer.Name + " reads " + read.Producer.Name + " and uses none of its outputs."
	f.Advice = "Delete the data source, and any use of it in code that count or for_each switches off. While it is there every plan reads that state, so the access has to stay."
	f.Evidence = evidenceOf(read)
	s.add(f, read.Producer.ID, read.Consumer.ID)
}
