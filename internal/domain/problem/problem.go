// Package problem holds the errors that a person can act on. Their text is safe to show;
// every other error is logged and answered with a generic message.
package problem

import (
	"errors"
	"fmt"
)

// Kind is the class of a problem. Its value is the HTTP status that reports it.
type Kind int

// The kinds of problem.
const (
	Malformed       Kind = 400
	Unauthenticated Kind = 401
	Forbidden       Kind = 403
	NotFound        Kind = 404
	Conflict        Kind = 409
	TooLarge        Kind = 413
	Invalid         Kind = 422
	Throttled       Kind = 429
	Upstream        Kind = 502
	Unavailable     Kind = 503
)

// Error is a problem with a stable code for programs and a detail that says what to do.
type Error struct {
	Kind   Kind
	Code   string
	Detail string
}

func (e *Error) Error() string { return e.Detail }

// New returns a problem whose detail is formatted as by fmt.Sprintf.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Code returns the code of the problem in err's chain, or "" if there is none.
func Code(err error) string {
	if p, ok := errors.AsType[*Error](err); ok {
		return p.Code
	}
	return ""
}
