package web

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// number spells a count with thousands separators.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// count spells "1 workspace" or "2,000 workspaces", for nouns whose plural ends in s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

// age says how long ago t was, or how far ahead it is. js/time.js words it the same way.
func age(t, now time.Time) string {
	d := now.Sub(t)
	var span string
	switch abs := d.Abs(); {
	case abs < time.Minute:
		return "just now"
	case abs < time.Hour:
		span = fmt.Sprintf("%d min", abs/time.Minute)
	case abs < 48*time.Hour:
		span = fmt.Sprintf("%d h", abs/time.Hour)
	default:
		span = fmt.Sprintf("%d days", abs/(24*time.Hour))
	}
	if d < 0 {
		return "in " + span
	}
	return span + " ago"
}

// words turns an identifier such as "planned_and_finished" into plain words.
func words[S ~string](identifier S) string { return strings.ReplaceAll(string(identifier), "_", " ") }
