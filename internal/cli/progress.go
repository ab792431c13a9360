package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/snapshot"
)

const redrawInterval = 100 * time.Millisecond

// fetching shows a snapshot's progress on standard error: on a terminal as one line that goes away at the end, and in a log as a line now and then.
func (p *printer) fetching() func(snapshot.Progress) {
	terminal, interval := isTerminal(p.console.Err), progressInterval
	if terminal {
		interval = redrawInterval
	}
	var (
		shownAt time.Time
		doing   string
		width   int
	)
	return func(now snapshot.Progress) {
		if now.Doing == doing && time.Since(shownAt) < interval {
			return
		}
		shownAt, doing = time.Now(), now.Doing
		line := ""
		if now.Doing != "" {
			line = prose.Clean(fmt.Sprintf("%s: %s of %s", now.Doing, prose.Number(now.Done), prose.Number(now.Total)))
		}
		switch {
		case terminal:
			fmt.Fprint(p.console.Err, "\r", strings.Repeat(" ", width), "\r", line)
			width = len(line)
		case line != "":
			p.aside("%s", line)
		}
	}
}
