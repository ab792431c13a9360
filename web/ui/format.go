package ui

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/prose"
)

// Number writes n with commas between thousands.
func Number(n int) string { return prose.Number(n) }

// Count is a number with its noun, such as "3 workspaces".
func Count(n int, noun string) string { return prose.Count(n, noun) }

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

// Words turns an identifier such as "planned_and_finished" into plain words.
func Words[S ~string](identifier S) string { return strings.ReplaceAll(string(identifier), "_", " ") }
