package tfstate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"
)

// Output is enough of an output to tell whether another is the same. The zero value is one that a state lacks.
// A short secret can be guessed from its digest, so this stays in memory, and no encoder or formatter reaches the digests.
type Output struct {
	sensitive   bool
	value, kind *[sha256.Size]byte
}

// Outputs is the root outputs of one state, by name.
type Outputs map[string]Output

// NewOutput takes the JSON of a value and of its type. A state keeps no null output, so a sensitive one with no value is masked.
func NewOutput(value, kind json.RawMessage, sensitive bool) Output {
	return Output{sensitive: sensitive, value: digestOf(value), kind: digestOf(kind)}
}

// digestOf is nil for null. Spacing, escapes and the order of keys do not move it, and every digit of a number does.
func digestOf(text json.RawMessage) *[sha256.Size]byte {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || value == nil {
		return nil
	}
	canonical, _ := json.Marshal(value) // What was just decoded encodes.
	return new(sha256.Sum256(canonical))
}

// Difference is what comparing an output in two states shows.
type Difference int

// The results of a comparison.
const (
	Same Difference = iota
	// Masked is a sensitive output that may have changed.
	Masked
	Changed
)

// Against compares an output with an earlier one. Two masked values are never the Same.
func (o Output) Against(earlier Output) Difference {
	differ := func(a, b *[sha256.Size]byte) bool { return a != nil && b != nil && *a != *b }
	switch {
	case o.present() != earlier.present(), differ(o.value, earlier.value), differ(o.kind, earlier.kind):
		return Changed
	case o.masked(), earlier.masked(), o.sensitive != earlier.sensitive:
		return Masked
	}
	return Same
}

// Sensitive reports whether the output is marked so.
func (o Output) Sensitive() bool { return o.sensitive }

func (o Output) present() bool { return o.sensitive || o.value != nil }

func (o Output) masked() bool { return o.sensitive && o.value == nil }

// Since lists by name the outputs that have changed since an earlier state, and those that are masked.
func (o Outputs) Since(earlier Outputs) (changed, masked []string) {
	for name, output := range o {
		switch output.Against(earlier[name]) {
		case Changed:
			changed = append(changed, name)
		case Masked:
			masked = append(masked, name)
		case Same:
		}
	}
	for name, output := range earlier {
		if _, kept := o[name]; !kept && output.present() {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	slices.Sort(masked)
	return changed, masked
}
