package web

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// number and count are short for the templates.
func number(n int) string             { return topology.Number(n) }
func count(n int, noun string) string { return topology.Count(n, noun) }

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
