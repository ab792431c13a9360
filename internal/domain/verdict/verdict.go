// Package verdict judges code that is not merged or applied yet: whom would it break, and what would break it?
package verdict

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

const (
	// MaxProblems is the most that a verdict lists. Errors come first, and the rest are counted.
	MaxProblems = 1000
	// maxUnseen bounds the workspaces that the problems of one verdict list together.
	maxUnseen = 50_000
)

// Code is the kind of a problem.
type Code string

// The kinds of problem.
const (
	AccessMissing   Code = "access_missing"
	Forbidden       Code = "forbidden"
	ProducerMissing Code = "producer_missing"
	ProducerEmpty   Code = "producer_empty"
	OutputMissing   Code = "output_missing"
	OutputInUse     Code = "output_in_use"
	OutputHidden    Code = "output_hidden"
	ReaderCutOff    Code = "reader_cut_off"
	ApplyOrder      Code = "apply_order"
	Cycle           Code = "cycle"
	Unresolved      Code = "unresolved"
)

// Severity says whether a problem fails the check.
type Severity string

// The severities. An error is always new, and certain.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Position is a line of a repository. Any part of it may be unknown.
type Position struct {
	Repository string `json:"repository"`
	File       string `json:"file"`
	Line       int    `json:"line"`
}

// FileLine is "file:line", or empty.
func (p Position) FileLine() string { return scan.Position(p.File, p.Line) }

// Unseen is a workspace that a problem may hurt, as its reads are not known.
type Unseen struct {
	Name       string `json:"name"`
	Repository string `json:"repository"`
}

// Problem is one thing that is wrong, at one place.
type Problem struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// New is false if the old code has the problem too.
	New bool `json:"new"`
	// Group is the same for the repeats of one problem, at other places or in other workspaces.
	Group   int    `json:"group"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// URL is the page of Weir at which the fix can be made, if there is one.
	URL string `json:"url"`
	// A workspace that does not exist has no ID.
	Producer *topology.Ref `json:"producer"`
	Consumer *topology.Ref `json:"consumer"`
	Output   string        `json:"output"`
	// Position is the consumer's. Cause is the output or the declaration that is to blame, if one is.
	Position
	Cause *Position `json:"cause"`
	// Unseen stands in for Consumer where Weir can only tell who may be hurt.
	Unseen []Unseen `json:"unseen"`
}

// MayBeDeclared reports whether p is a new lack of access or of a workspace, which other code of the same change may declare.
func (p Problem) MayBeDeclared() bool {
	return p.New && (p.Code == AccessMissing || p.Code == ProducerMissing)
}

// IsUnverifiedUse reports whether p warns of a new use of an output, in a producer whose outputs are not known.
func (p Problem) IsUnverifiedUse() bool {
	return p.New && p.Code == Unresolved && p.Producer != nil && p.Consumer != nil
}

// Verdict is the result of a check.
type Verdict struct {
	Passed   bool      `json:"passed"`
	Problems []Problem `json:"problems"`
	// Errors and Warnings also count the problems that are not listed. Old counts the warnings that are not new.
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Old      int `json:"old"`
	// Notes are the limits of the verdict, as sentences.
	Notes []string `json:"notes"`
	// TakesAway says that the change takes an output or access away, so that it could hurt a reader outside the code under check.
	TakesAway bool `json:"-"`
	// AtStake holds the ids of the workspaces whose sharing it changes, or whose outputs it takes away.
	AtStake []string `json:"-"`
}

// DropWarnings takes out the new warnings that other evidence has settled.
func (v *Verdict) DropWarnings(settled func(Problem) bool) {
	listed := len(v.Problems)
	v.Problems = slices.DeleteFunc(v.Problems, func(p Problem) bool { return p.rank() == rankNewWarning && settled(p) })
	v.Warnings -= listed - len(v.Problems)
}

// Summary counts what is new: "2 errors and 1 warning", or "no problems".
func (v *Verdict) Summary() string {
	errors, warnings := prose.Count(v.Errors, "error"), prose.Count(v.Warnings-v.Old, "warning")
	switch {
	case v.Errors > 0 && v.Warnings > v.Old:
		return errors + " and " + warnings
	case v.Errors > 0:
		return errors
	case v.Warnings > v.Old:
		return warnings
	case v.Old > 0:
		return "no new problems"
	}
	return "no problems"
}

// Headline is the verdict in one sentence.
func (v *Verdict) Headline() string {
	if v.Passed {
		return "The check passed with " + v.Summary() + "."
	}
	return "The check failed with " + v.Summary() + "."
}

// The ranks of problems, in the order in which they are listed.
const (
	rankError = iota
	rankNewWarning
	rankOld
)

func (p *Problem) rank() int {
	switch {
	case p.Severity == Error:
		return rankError
	case p.New:
		return rankNewWarning
	}
	return rankOld
}

// topic is what the repeats of one problem have in common.
type topic struct {
	code Code
	rank int
	// wording is the message without what differs between repeats.
	wording string
}

// collector keeps the first MaxProblems of each rank, so that warnings never crowd out an error.
type collector struct {
	byRank [3][]Problem
	counts [3]int
	groups map[topic]int
	unseen int
}

func (c *collector) add(p Problem, wording string) {
	if !p.New {
		p.Severity = Warning
	}
	rank := p.rank()
	c.counts[rank]++
	if c.counts[rank] > MaxProblems {
		return
	}
	key := topic{p.Code, rank, wording}
	if c.groups[key] == 0 {
		c.groups[key] = len(c.groups) + 1
	}
	p.Group, p.Unseen = c.groups[key], p.Unseen[:min(len(p.Unseen), max(maxUnseen-c.unseen, 1))]
	c.byRank[rank], c.unseen = append(c.byRank[rank], p), c.unseen+len(p.Unseen)
}

func (c *collector) verdict(notes []string) Verdict {
	v := Verdict{
		Passed: c.counts[rankError] == 0, Errors: c.counts[rankError], Warnings: c.counts[rankNewWarning] + c.counts[rankOld], Old: c.counts[rankOld],
		Problems: []Problem{}, Notes: append([]string{}, notes...),
	}
	for _, problems := range c.byRank {
		slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Code, b.Code), a.Group-b.Group) })
		v.Problems = append(v.Problems, problems[:min(len(problems), MaxProblems-len(v.Problems))]...)
	}
	if v.Errors+v.Warnings-v.Old > MaxProblems {
		v.Notes = append(v.Notes, "Only the first 1,000 problems are listed.")
	}
	if c.unseen > maxUnseen {
		v.Notes = append(v.Notes, "Only the first 50,000 workspaces whose reads are unknown are listed.")
	}
	return v
}
