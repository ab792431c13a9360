package verdict

import (
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// lack says why a use finds no output in the producer's state.
type lack int

const (
	// present also stands for an output of which nothing is known.
	present lack = iota
	mayBeNull
	// keyless is an output that is there, without the key that the use takes from it.
	keyless
	sensitive
	null
	undeclared
)

// outputs is what one version of a producer's code offers. A name that is absent proves something only if known.
type outputs struct {
	byName     map[string]scan.Output
	known      bool
	repository string
}

func outputsIn(s *scan.Scan) outputs {
	o := outputs{byName: map[string]scan.Output{}}
	if s != nil {
		o.known, o.repository = s.OutputsKnown(), s.Repository
		for _, output := range s.Outputs {
			o.byName[output.Name] = output
		}
	}
	return o
}

func (o outputs) has(name string) bool {
	_, has := o.byName[name]
	return has
}

func (o outputs) lack(u scan.Use) lack {
	switch output, has := o.byName[u.Output]; {
	case !has && o.known:
		return undeclared
	case output.Null:
		return null
	case output.Sensitive && u.NonSensitive:
		return sensitive
	case output.Lacks(u.Key):
		return keyless
	case output.MayBeNull:
		return mayBeNull
	}
	return present
}

// offer is a producer's outputs, before and after.
type offer struct {
	before, after outputs
	// planned holds what a plan takes away, whatever the code says.
	planned map[string]lack
	nearest map[string]string
}

func newOffer(before, after *scan.Scan) *offer {
	return &offer{before: outputsIn(before), after: outputsIn(after), planned: map[string]lack{}, nearest: map[string]string{}}
}

// takes says how the change takes an output from a use that had it.
func (o *offer) takes(u scan.Use) lack {
	if planned := o.planned[u.Output]; planned != present {
		return planned
	}
	was, now := o.before.lack(u), o.after.lack(u)
	if !o.before.has(u.Output) || was > mayBeNull || was == now {
		return present
	}
	return now
}

// adds reports whether a use finds its output only once the producer is applied.
func (o *offer) adds(u scan.Use) bool {
	return o.before.lack(u) > mayBeNull && o.after.has(u.Output) && o.after.lack(u) <= mayBeNull
}

// lost lists the outputs that the change takes from any use, or may.
func (o *offer) lost() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(o.before.byName)), maps.Keys(o.planned))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return o.takes(scan.Use{Output: name}) == present && o.takes(scan.Use{Output: name, NonSensitive: true}) == present
	})
}

// takesAny reports whether the change could take an output, or a key of one, from any use.
func (o *offer) takesAny() bool {
	for name, was := range o.before.byName {
		if now := o.after.byName[name]; now.Keys != "" && (was.Keys == "" || slices.ContainsFunc(strings.Fields(was.Keys), now.Lacks)) {
			return true
		}
	}
	return len(o.lost()) > 0
}

// position is where the producer declares an output, or did. It is nil if that is not known.
func (o *offer) position(name string) *Position {
	for _, version := range []outputs{o.after, o.before} {
		if output := version.byName[name]; output.File != "" {
			return &Position{version.repository, output.File, output.Line}
		}
	}
	return nil
}

func (j *judge) offerOf(producer *topology.Workspace) *offer {
	if o := j.offers[producer.ID]; o != nil {
		return o
	}
	codeOf := func(w *topology.Workspace) *scan.Scan {
		if w == nil || w.Scan == nil {
			return nil
		}
		return &w.Scan.Scan
	}
	o := newOffer(codeOf(j.was(producer)), codeOf(producer))
	if producer.ID == j.planOwner {
		for _, name := range j.Plan.RemovedOutputs {
			o.planned[name] = undeclared
		}
		for _, name := range j.Plan.NullOutputs {
			o.planned[name] = null
		}
	}
	j.offers[producer.ID] = o
	return o
}

// nearest suggests an output for a misspelt one. As that takes a pass over them all, it does so only for the first few.
func (j *judge) nearest(output string, o *offer) string {
	const most = 100
	if _, asked := o.nearest[output]; !asked && j.suggestions < most {
		j.suggestions++
		o.nearest[output] = prose.Question(output, slices.Sorted(maps.Keys(o.after.byName))...)
	}
	return o.nearest[output]
}
