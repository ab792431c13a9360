// Package verdict judges code that is not merged or applied yet: whom would it break, and what would break it?
package verdict

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// MaxProblems is the most that a verdict lists. Errors come first, and the rest are counted.
const MaxProblems = 1000

// Code is the kind of a problem.
type Code string

// The kinds of problem.
const (
	AccessMissing   Code = "access_missing"
	Forbidden       Code = "forbidden"
	ProducerMissing Code = "producer_missing"
	OutputMissing   Code = "output_missing"
	OutputInUse     Code = "output_in_use"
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

// Problem is one thing that is wrong, at one place. Those that differ only in place have the same Message and Fix.
type Problem struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// New is false if what is recorded has the problem too.
	New     bool   `json:"new"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// URL is the page of Weir at which the fix can be made, if there is one.
	URL string `json:"url"`
	// A workspace that does not exist has no ID.
	Producer *topology.Ref `json:"producer"`
	Consumer *topology.Ref `json:"consumer"`
	Output   string        `json:"output"`
	// Repository, File and Line are the consumer's position.
	Repository string `json:"repository"`
	File       string `json:"file"`
	Line       int    `json:"line"`
}

// Verdict is the result of a check.
type Verdict struct {
	Passed   bool      `json:"passed"`
	Problems []Problem `json:"problems"`
	// Errors and Warnings also count the problems that are not listed.
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	// Notes are the limits of the verdict, as sentences.
	Notes []string `json:"notes"`
}

// Summary is "2 errors and 1 warning", or "no problems".
func (v *Verdict) Summary() string {
	errors, warnings := prose.Count(v.Errors, "error"), prose.Count(v.Warnings, "warning")
	switch {
	case v.Errors > 0 && v.Warnings > 0:
		return errors + " and " + warnings
	case v.Errors > 0:
		return errors
	case v.Warnings > 0:
		return warnings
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

// rank orders errors, new warnings and old ones.
func (p *Problem) rank() int {
	return slices.Index([]bool{p.Severity == Error, p.New, true}, true)
}

// collector keeps the first MaxProblems of each rank, so that warnings never crowd out an error.
type collector struct {
	byRank [3][]Problem
	counts [3]int
}

func (c *collector) add(p Problem) {
	if !p.New {
		p.Severity = Warning
	}
	rank := p.rank()
	if c.counts[rank]++; c.counts[rank] <= MaxProblems {
		c.byRank[rank] = append(c.byRank[rank], p)
	}
}

func (c *collector) verdict(notes []string) Verdict {
	v := Verdict{Passed: c.counts[0] == 0, Errors: c.counts[0], Warnings: c.counts[1] + c.counts[2], Problems: []Problem{}, Notes: append([]string{}, notes...)}
	for _, problems := range c.byRank {
		slices.SortStableFunc(problems, func(a, b Problem) int {
			return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Fix, b.Fix))
		})
		v.Problems = append(v.Problems, problems[:min(len(problems), MaxProblems-len(v.Problems))]...)
	}
	if v.Errors+v.Warnings > MaxProblems {
		v.Notes = append(v.Notes, "Only the first 1,000 problems are listed.")
	}
	return v
}
