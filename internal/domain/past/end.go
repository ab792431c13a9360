package past

import (
	"time"

	"github.com/weir/weir/internal/domain/problem"
)

const (
	// remindAhead is how long before an end people are told of it.
	remindAhead = 3 * 24 * time.Hour
	maxYears    = 10
)

// ParseEnd reads when access is to end, or nil for no text. A date means the end of that day.
func ParseEnd(text string) (*time.Time, error) {
	end, err := ParseTime("The end date", text, EndOfDay)
	if err != nil || text == "" {
		return nil, err
	}
	return new(end.Truncate(time.Second)), nil
}

// RequireAhead refuses an end that has passed, or is too far off to be meant.
func RequireAhead(end, now time.Time) error {
	switch {
	case !end.After(now):
		return problem.New(problem.Invalid, "invalid_expiry", "The end date, %s, has passed. It is now %s.", Format(end), Format(now))
	case end.After(now.AddDate(maxYears, 0, 0)):
		return problem.New(problem.Invalid, "invalid_expiry", "The end date, %s, is over %d years away. For access that does not end, leave it out.", Format(end), maxYears)
	}
	return nil
}

// Reminder is when to tell people of an end, which may be nil: some days before, or halfway there if that is later.
func Reminder(end *time.Time, now time.Time) *time.Time {
	if end == nil {
		return nil
	}
	return new(end.Add(-min(remindAhead, end.Sub(now)/2)))
}
