package overview

import (
	"fmt"
	"strings"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/web/ui"
)

// chart is exposure over time as two stepped lines, in a box of 1000 by 100 that the page stretches.
type chart struct {
	First, Last past.Exposure
	// Top is the count at the upper edge.
	Top int
	// Allowed and Seen are SVG paths.
	Allowed, Seen string
}

// newChart takes at least one day, oldest first. Each count holds until the next.
func newChart(days []past.Exposure) chart {
	c := chart{First: days[0], Last: days[len(days)-1], Top: 1}
	for _, day := range days {
		c.Top = max(c.Top, day.Allowed)
	}
	// The last day has a width too.
	span := c.Last.Day.AddDate(0, 0, 1).Sub(c.First.Day).Hours()
	line := func(count func(past.Exposure) *int) string {
		var path strings.Builder
		drawing := false
		for _, day := range days {
			x := 1000 * day.Day.Sub(c.First.Day).Hours() / span
			if drawing {
				fmt.Fprintf(&path, "H%.1f", x)
			}
			n := count(day)
			if n != nil && !drawing {
				fmt.Fprintf(&path, "M%.1f %.1f", x, c.y(*n))
			} else if n != nil {
				fmt.Fprintf(&path, "V%.1f", c.y(*n))
			}
			drawing = n != nil
		}
		if drawing {
			path.WriteString("H1000")
		}
		return path.String()
	}
	c.Allowed = line(func(e past.Exposure) *int { return &e.Allowed })
	c.Seen = line(func(e past.Exposure) *int { return e.Seen })
	return c
}

func (c chart) y(n int) float64 { return 100 - 100*float64(n)/float64(c.Top) }

// trend is "4,210 → 1,893" for one line, or says what is unknown.
func trend(first, last *int) string {
	spell := func(n *int) string {
		if n == nil {
			return "unknown"
		}
		return ui.Number(*n)
	}
	return spell(first) + " → " + spell(last)
}
