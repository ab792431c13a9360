// Package past reads dates, and words and compares the access of earlier moments.
package past

import (
	"time"

	"github.com/weir/weir/internal/domain/problem"
)

// The parts of its day, in UTC, that a date may stand for.
const (
	StartOfDay time.Duration = 0
	EndOfDay                 = 24*time.Hour - time.Microsecond
)

const acceptedForms = "Give a date such as 2026-01-31, or a time with its zone such as 2026-01-31T09:00:00Z. In a URL, write the + of a zone as %2B."

// ParseTime reads a time, or a date that stands for the moment intoDay after its start. It is zero for no text.
// what names the value in an error, as in "The end of the period".
func ParseTime(what, text string, intoDay time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.Add(intoDay), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, problem.New(problem.Invalid, "invalid_request", "%s, %.50q, is not a date in a form that Weir accepts. %s", what, text, acceptedForms)
	}
	return t.UTC(), nil
}

// ParseMoment reads the moment that a question is about. A date means the end of that day, and today's means now.
func ParseMoment(text string, now time.Time) (time.Time, error) {
	at, err := ParseTime("The date to answer for", text, EndOfDay)
	switch {
	case err != nil || !at.After(now):
		return at, err
	case text == Day(now):
		return now.UTC(), nil
	}
	return time.Time{}, problem.New(problem.Invalid, "invalid_request", "%.50q is in the future. It is now %s. %s", text, Format(now), acceptedForms)
}

// RequireRecorded refuses a moment before the records begin. recordedSince is nil until they do.
func RequireRecorded(org string, at time.Time, recordedSince *time.Time) error {
	switch {
	case recordedSince == nil:
		return problem.New(problem.Invalid, "before_records", "Weir has no records of %s yet. They begin once it has listed the workspaces.", org)
	case at.Before(*recordedSince):
		// Rounded up, so that the time which the message offers is accepted.
		first := recordedSince.Add(time.Second - time.Nanosecond).UTC().Format(time.RFC3339)
		return problem.New(problem.Invalid, "before_records",
			"Weir's records of %s begin at %s, so it cannot say who could read what on %s.", org, first, Format(at))
	}
	return nil
}

// Day spells the date of t in UTC.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Format spells a moment for people.
func Format(t time.Time) string { return t.UTC().Format("2006-01-02 at 15:04 UTC") }
