package prose

import (
	"time"
)

// Ago spells an age together with its time, for text that may be saved and read later.
func Ago(at, now time.Time) string {
	age := "less than a minute"
	switch passed := now.Sub(at); {
	case passed >= 2*time.Hour:
		age = Count(int(passed.Hours()), "hour")
	case passed >= time.Minute:
		age = Count(int(passed.Minutes()), "minute")
	}
	return age + " ago (" + at.UTC().Format("2006-01-02 15:04 MST") + ")"
}
