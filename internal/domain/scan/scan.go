// Package scan is the model of what one workspace's code reads and offers: names and positions, never values.
package scan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Scan is the result of evaluating one workspace's code. Its paths use slashes and are relative to the checkout's root.
type Scan struct {
	Workspace string `json:"workspace" required:"false"`
	// Repository is OWNER/NAME, or empty outside a checkout. RepositoryHost is where git's origin has it, for links.
	Repository     string  `json:"repository" required:"false"`
	RepositoryHost string  `json:"repository_host,omitempty"`
	Commit         *string `json:"commit" required:"false"`
	// Complete says that the code makes no read beyond Reads.
	Complete   bool         `json:"complete"`
	Reads      []Read       `json:"reads"`
	Outputs    []Output     `json:"outputs" required:"false"`
	Unresolved []Unresolved `json:"unresolved" required:"false"`
	Owns       []Owned      `json:"owns" required:"false"`
	Cleared    []Unresolved `json:"cleared,omitempty" doc:"The calls of outside modules in which the summary of the state shows no read."`
	// Declares lists the blocks that make workspaces or state their sharing. Moved holds the moved blocks that may
	// concern them, and Forgotten the addresses of removed blocks with destroy = false.
	Declares  []Declared `json:"declares,omitempty"`
	Moved     []Move     `json:"moved,omitempty"`
	Forgotten []string   `json:"forgotten,omitempty"`
	Untaken   []Untaken  `json:"untaken,omitempty"`
	Types     Types      `json:"types,omitempty" doc:"The types of its resources and data sources, with spaces between. They tell whether its state likely holds secrets."`
	// FromState says that the reads come from a state. Outputs is then unknown, and Owns names workspaces by id.
	FromState bool `json:"from_state,omitempty"`
	Provenance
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
	Host         *string `json:"host" required:"false"`
	Organization string  `json:"organization"`
	Workspace    string  `json:"workspace"`
	Address      string  `json:"address"`
	File         string  `json:"file" required:"false"`
	Line         int     `json:"line" required:"false"`
	// OwnToken says that the code supplies a token, so the producer's sharing may not apply.
	OwnToken bool `json:"own_token" required:"false"`
	// TokenUnknown says that the scan cannot tell whether the workspace supplies one.
	TokenUnknown bool `json:"token_unknown,omitempty"`
	// AsksForAccess says that a weir_grant in the code may be for this read.
	AsksForAccess bool `json:"asks_for_access,omitempty"`
	// Conditional says that a plan may go through without it, as under a count that only a run can work out.
	Conditional bool `json:"conditional,omitempty"`
	// AllOutputs says that any output may be used, beyond those in Uses.
	AllOutputs bool  `json:"all_outputs" required:"false"`
	Uses       []Use `json:"uses" required:"false"`

	// Weir sets these on a recorded read, whatever its sender says.
	NeverCurrent  bool `json:"never_current,omitempty" readOnly:"true" doc:"It was seen only in code that the workspace is not known to have run. It keeps access, and never creates it."`
	OriginUnknown bool `json:"origin_unknown,omitempty" readOnly:"true" doc:"It was recorded before Weir kept track of which code a scan is of. It keeps access, and never creates it."`
	FromState     bool `json:"from_state,omitempty" readOnly:"true" doc:"Only a scanned state showed it."`
}

// WasCurrent reports whether a recorded read was seen in what the workspace ran at the time.
func (r Read) WasCurrent() bool { return !r.NeverCurrent && !r.OriginUnknown }

// Use is one place where code takes an output from a read.
type Use struct {
	Output string `json:"output"`
	File   string `json:"file" required:"false"`
	Line   int    `json:"line" required:"false"`
	// Key is what the code goes on to take from the output, as id is in outputs.vpc.id. It may be empty.
	Key string `json:"key,omitempty"`
	// Optional says that the code still plans without the output.
	Optional bool `json:"optional" required:"false"`
	// Conditional says that the code takes it only under a condition that the scan could not work out.
	Conditional bool `json:"conditional,omitempty"`
	// NonSensitive says that it is taken from nonsensitive_values, which lacks the sensitive outputs.
	NonSensitive bool `json:"nonsensitive,omitempty"`
	NeverCurrent bool `json:"never_current,omitempty" readOnly:"true" doc:"It was seen only in code that the workspace is not known to have run."`
}

// Required reports whether a plan is certain to fail without the output.
func (u Use) Required() bool { return !u.Optional && !u.Conditional }

// Output is an output of the root module.
type Output struct {
	Name      string `json:"name"`
	Sensitive bool   `json:"sensitive" required:"false"`
	File      string `json:"file" required:"false"`
	Line      int    `json:"line" required:"false"`
	// Null says that its value is null, which leaves it out of the state. MayBeNull says that only a run can tell.
	Null      bool `json:"null,omitempty"`
	MayBeNull bool `json:"may_be_null,omitempty"`
	// Keys holds all its keys, with spaces between them, if the code writes it out as an object. Otherwise it is empty.
	Keys string `json:"keys,omitempty"`
}

// Lacks reports whether the output is known to have no such key.
func (o Output) Lacks(key string) bool {
	return key != "" && o.Keys != "" && !strings.Contains(" "+o.Keys+" ", " "+key+" ")
}

// Unresolved is a place that may hide a read. Its reason quotes no value, and of the code only a module's source.
type Unresolved struct {
	// Address is empty where a whole file or folder could not be read.
	Address string `json:"address" required:"false"`
	File    string `json:"file" required:"false"`
	Line    int    `json:"line" required:"false"`
	Reason  string `json:"reason"`
	// Source is set only for a call of an outside module that is not installed. It holds no credentials.
	Source string `json:"source,omitempty"`
}

// Owned is a workspace whose sharing the scanned code declares.
type Owned struct {
	Workspace string `json:"workspace"`
	Address   string `json:"address"`
	File      string `json:"file" required:"false"`
	Line      int    `json:"line" required:"false"`
}

// OutputsKnown reports whether Outputs lacks none: a file that could not be read may declare more.
func (s *Scan) OutputsKnown() bool {
	return !s.FromState && !slices.ContainsFunc(s.Unresolved, func(u Unresolved) bool { return u.Address == "" })
}

// Places sorts uses and keeps one for each output, file and line. That is the one which needs the output most.
func Places(uses []Use) []Use {
	return slices.CompactFunc(tidy(uses, compareUses), func(a, b Use) bool { return a.Output == b.Output && a.File == b.File && a.Line == b.Line })
}

// Position is "file:line", or whichever part of that is known.
func Position(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Normalize sorts every list, drops repeats and replaces nil lists with empty ones, so that equal scans look equal.
func (s *Scan) Normalize() {
	s.Reads = append([]Read{}, s.Reads...)
	for i := range s.Reads {
		s.Reads[i].Uses = tidy(s.Reads[i].Uses, compareUses)
	}
	slices.SortStableFunc(s.Reads, func(a, b Read) int { return cmp.Compare(a.Address, b.Address) })
	s.Outputs = tidy(s.Outputs, func(a, b Output) int { return cmp.Compare(a.Name, b.Name) })
	s.Unresolved = tidy(s.Unresolved, func(a, b Unresolved) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Address, b.Address), cmp.Compare(a.Reason, b.Reason))
	})
	s.Types = s.Types.With("")
	s.normalizeDeclarations()
	s.Owns = tidy(s.Owns, func(a, b Owned) int {
		return cmp.Or(cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Address, b.Address))
	})
}

func compareUses(a, b Use) int {
	return cmp.Or(cmp.Compare(a.Output, b.Output), cmp.Compare(a.File, b.File), a.Line-b.Line,
		falseFirst(a.Optional, b.Optional), falseFirst(a.Conditional, b.Conditional), falseFirst(b.NonSensitive, a.NonSensitive), cmp.Compare(b.Key, a.Key))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func tidy[T comparable](items []T, compare func(a, b T) int) []T {
	items = append([]T{}, items...)
	slices.SortStableFunc(items, compare)
	return slices.Compact(items)
}
