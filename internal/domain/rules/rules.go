// Package rules reads an organization's rules file, and works out what it asks for and what it bars.
package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/prose"
)

// The limits of a rules file.
const (
	// MaxSize is in bytes.
	MaxSize = 256 << 10
	// MaxDepth counts nested braces, brackets, parentheses and quotes. A valid file needs four.
	MaxDepth = 16
	// MaxRules counts share and forbid blocks together.
	MaxRules = 500
	// MaxNameLength is that of a rule's name, in characters.
	MaxNameLength = 100
)

// File is a valid rules file. A nil File has no rules.
type File struct {
	// Both are sorted by name, automatic shares first, so that the order of blocks never matters.
	shares, forbids []*rule
}

// rule is a share or a forbid block. Only a share sets the fields after consumers.
type rule struct {
	kind, name           string
	producers, consumers side
	sameTags             []plan.SameTag
	// auto grants each new match at once. onRequest grants one only when its consumer asks.
	auto, onRequest, exclusive bool
}

func (r *rule) String() string { return fmt.Sprintf("%s %q", r.kind, r.name) }

// Automatic reports whether the share of this name applies new matches without approval.
func (f *File) Automatic(name string) bool {
	return f != nil && slices.ContainsFunc(f.shares, func(r *rule) bool { return r.name == name && r.auto })
}

// AnyAutomatic reports whether some share grants without approval, unasked or on request.
func (f *File) AnyAutomatic() bool {
	return f != nil && slices.ContainsFunc(f.shares, func(r *rule) bool { return r.auto || r.onRequest })
}

// Summary counts the rules for a sentence.
func (f *File) Summary() string {
	if f == nil || len(f.shares)+len(f.forbids) == 0 {
		return "no rules"
	}
	return prose.Count(len(f.shares), "share rule") + " and " + prose.Count(len(f.forbids), "forbid rule")
}

// Diagnostic is one mistake. Line and Column count from 1, the latter in characters.
type Diagnostic struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (d Diagnostic) String() string {
	return fmt.Sprintf("Line %d, column %d: %s", d.Line, d.Column, d.Message)
}

// Error holds a file's mistakes in order. It unwraps to the problem invalid_rules.
type Error struct {
	Diagnostics []Diagnostic
}

func (e *Error) Error() string {
	const shown = 5
	text := "The rules file has " + prose.Count(len(e.Diagnostics), "mistake") + "."
	for _, d := range e.Diagnostics[:min(shown, len(e.Diagnostics))] {
		text += " " + d.String()
	}
	return text
}

// Unwrap returns the problem to report.
func (e *Error) Unwrap() error { return problem.New(problem.Invalid, "invalid_rules", "%s", e.Error()) }
