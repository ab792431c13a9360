// Package scan is the model of what one workspace's code reads and offers: names and positions, never values.
package scan

import (
	"cmp"
	"slices"
)

// Scan is the result of evaluating one workspace's code. Its paths use slashes and are relative to the checkout's root.
type Scan struct {
	Workspace string `json:"workspace"`
	// Repository is OWNER/NAME, or empty outside a checkout.
	Repository string  `json:"repository"`
	Commit     *string `json:"commit"`
	// Complete says that the code makes no read beyond Reads.
	Complete   bool         `json:"complete"`
	Reads      []Read       `json:"reads"`
	Outputs    []Output     `json:"outputs"`
	Unresolved []Unresolved `json:"unresolved"`
	Owns       []Owned      `json:"owns"`
	// FromState says that the reads come from a state. Outputs is then unknown, and Owns names workspaces by id.
	FromState bool `json:"from_state,omitempty"`
}

// Kind is the data source that makes a read.
type Kind string

// The kinds of read.
const (
	RemoteState Kind = "remote_state"
	TFEOutputs  Kind = "tfe_outputs"
)

// Read is one instance of a data source that names a producer. One that was taken from a state has no file and no line.
type Read struct {
	Kind Kind `json:"kind"`
	// Host is nil where the read goes to the host that the consumer is on.
	Host         *string `json:"host"`
	Organization string  `json:"organization"`
	Workspace    string  `json:"workspace"`
	Address      string  `json:"address"`
	File         string  `json:"file"`
	Line         int     `json:"line"`
	// OwnToken says that the code supplies a token, so the producer's sharing may not apply.
	OwnToken bool `json:"own_token"`
	// AllOutputs says that any output may be used, beyond those in Uses.
	AllOutputs bool  `json:"all_outputs"`
	Uses       []Use `json:"uses"`
}

// Use is one place where code takes an output from a read.
type Use struct {
	Output string `json:"output"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// Optional says that the code still plans without the output.
	Optional bool `json:"optional"`
}

// Output is an output of the root module.
type Output struct {
	Name      string `json:"name"`
	Sensitive bool   `json:"sensitive"`
	File      string `json:"file"`
	Line      int    `json:"line"`
}

// Unresolved is a place that may hide a read. Its reason quotes no value and no source text.
type Unresolved struct {
	Address string `json:"address"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Reason  string `json:"reason"`
}

// Owned is a workspace whose sharing the scanned code declares.
type Owned struct {
	Workspace string `json:"workspace"`
	Address   string `json:"address"`
	File      string `json:"file"`
	Line      int    `json:"line"`
}

// Normalize sorts every list, drops repeats and replaces nil lists with empty ones, so that equal scans look equal.
func (s *Scan) Normalize() {
	for i := range s.Reads {
		s.Reads[i].Uses = tidy(s.Reads[i].Uses, compareUses)
	}
	s.Reads = append([]Read{}, s.Reads...)
	slices.SortStableFunc(s.Reads, func(a, b Read) int { return cmp.Compare(a.Address, b.Address) })
	s.Outputs = tidy(s.Outputs, func(a, b Output) int { return cmp.Compare(a.Name, b.Name) })
	s.Unresolved = tidy(s.Unresolved, func(a, b Unresolved) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Address, b.Address), cmp.Compare(a.Reason, b.Reason))
	})
	s.Owns = tidy(s.Owns, func(a, b Owned) int {
		return cmp.Or(cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Address, b.Address))
	})
}

func compareUses(a, b Use) int {
	c := cmp.Or(cmp.Compare(a.Output, b.Output), cmp.Compare(a.File, b.File), a.Line-b.Line)
	switch {
	case c != 0 || a.Optional == b.Optional:
		return c
	case a.Optional:
		return 1
	}
	return -1
}

func tidy[T comparable](items []T, compare func(a, b T) int) []T {
	items = append([]T{}, items...)
	slices.SortStableFunc(items, compare)
	return slices.Compact(items)
}
