package catalog

import (
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/problem"
)

// ParsePeriod reads the two ends of an EventFilter. Each is empty, a time, or a date that takes in its whole day in UTC.
func ParsePeriod(since, until string) (start, end time.Time, err error) {
	if start, err = parseMoment("start", since, 0); err == nil {
		end, err = parseMoment("end", until, 24*time.Hour-time.Microsecond)
	}
	return start, end, err
}

// parseMoment reads a time, or a date that stands for the moment at intoDay after its start.
func parseMoment(which, text string, intoDay time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.Add(intoDay), nil
	}
	// The plus of an offset arrives as a space unless it was percent-encoded.
	t, err := time.Parse(time.RFC3339, strings.ReplaceAll(text, " ", "+"))
	if err != nil {
		return t, problem.New(problem.Invalid, "invalid_request",
			"The %s of the period, %.50q, is not a date. Give a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z.", which, text)
	}
	return t, nil
}
