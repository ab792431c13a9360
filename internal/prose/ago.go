package prose

import (
	"time"
)

// Ago spells an age together with its time, for text that may be saved and read later.
func Ago(at, now time.Time) string {
	return Span(now.Sub(at)) + " ago (" + at.UTC().Format("2006-01-02 15:04 MST") + ")"
}

// Span spells a length of time in one unit, rounded down.
func Span(passed time.Duration) string {
	switch {
	case passed >= 48*time.Hour:
		return Count(int(passed.Hours()/24), "day")
	case passed >= 2*time.Hour:
		return Count(int(passed.Hours()), "hour")
	case passed >= time.Minute:
		return Count(int(passed.Minutes()), "minute")
	}
	return "less than a minute"
}
