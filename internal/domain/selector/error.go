package selector

import (
	"fmt"
	"unicode/utf8"

	"github.com/weir/weir/internal/domain/problem"
)

// Error is a selector's first mistake. It unwraps to the problem invalid_selector.
type Error struct {
	// Position counts characters from 1.
	Position int
	// Cause says what was expected there.
	Cause string
}

func (e *Error) Error() string {
	return fmt.Sprintf("Invalid selector at position %d: %s", e.Position, e.Cause)
}

// Unwrap returns the problem to report.
func (e *Error) Unwrap() error {
	return problem.New(problem.Invalid, "invalid_selector", "%s", e.Error())
}

func errorAt(source string, offset int, format string, args ...any) error {
	return &Error{Position: utf8.RuneCountInString(source[:offset]) + 1, Cause: fmt.Sprintf(format, args...)}
}
