package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/replan"
)

// replanView prints a replan. Each thing that happens is a line. A terminal also gets a table of what is open, redrawn below those lines.
type replanView struct {
	out   *printer
	job   *replan.Replan
	org   string
	apply bool

	// said is the last line about each workspace, by id, and warned the last fault.
	said   map[string]string
	warned string
	// drawn is the table that is on the screen.
	drawn string
}

// preview says what would run.
func (v *replanView) preview(turns []topology.Turn) {
	stale := slices.DeleteFunc(slices.Clone(turns), func(t topology.Turn) bool { return !t.Unfinished() })
	v.said = map[string]string{}
	var later []*topology.Workspace
	for _, t := range turns {
		if t.Status == topology.TurnWaiting && len(t.Stale) == 0 {
			later = append(later, t.Workspace)
		}
	}
	if len(stale) > 0 {
		table(v.out, "WORKSPACE\tCHANGED\tNEXT", "", stale, func(t topology.Turn) row {
			look, what := describe(t)
			return row{look, []string{t.Workspace.Name, changedOutputs(t.Stale), what}}
		})
		v.out.line(plain, "")
	}
	// Reasons and links are too long for the table.
	doubted := map[string][]*topology.Workspace{}
	for _, t := range stale {
		if t.Why != "" || t.Run != nil {
			v.say(t)
		}
		if len(t.Stale) > 0 && !slices.ContainsFunc(t.Stale, func(s topology.Stale) bool { return s.Certain }) {
			doubted[t.Stale[0].Why] = append(doubted[t.Stale[0].Why], t.Workspace)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(doubted)) {
		v.out.line(plain, "%s may be stale. %s", plan.Names(doubted[why]), why)
	}
	if len(later) > 0 {
		v.out.line(plain, "After those, each of these runs only if an output that it uses changes: %s.", plan.Names(later))
	}
	v.out.notes(v.job.Notes()...)
}

func (v *replanView) ask(ctx context.Context) error {
	v.out.line(plain, "")
	v.out.line(bold, "Queue these runs in %s?", v.org)
	if v.apply {
		v.out.line(yellow, "  Weir confirms each plan, unless it destroys something, needs an override or is of new code.")
	} else {
		v.out.line(plain, "  Each plan that changes something waits for a person to confirm it.")
	}
	return v.out.awaitYes(ctx, "replan", "nothing was queued")
}

// changedOutputs is "vpc: subnet_ids; dns: zone_id?", where a question mark means that it may have changed.
func changedOutputs(stale []topology.Stale) string {
	var parts []string
	for _, s := range stale {
		part := s.Producer.Name
		if len(s.Outputs) > 0 {
			part += ": " + plan.List(s.Outputs)
		}
		if !s.Certain {
			part += " (maybe)"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// describe says in a few words where a workspace stands.
func describe(t topology.Turn) (style, string) {
	switch t.Status {
	case topology.TurnToQueue:
		return plain, "queue a run"
	case topology.TurnWaiting:
		if len(t.Behind) == 0 {
			return plain, "waits its turn (--parallelism)"
		}
		return plain, "waits for " + plan.Names(t.Behind)
	case topology.TurnRunning, topology.TurnBusy:
		if t.Run == nil || !t.Run.Active() {
			return plain, "waits for a run to show up"
		}
		return plain, runStatus(t.Run)
	case topology.TurnToConfirm:
		return plain, "confirm its run"
	case topology.TurnNeedsAPerson:
		return yellow, "waits for a person"
	case topology.TurnDone:
		return green, runStatus(t.Run)
	case topology.TurnFailed:
		return red, runStatus(t.Run)
	case topology.TurnHeld:
		return yellow, "held back by " + plan.Names(t.Behind)
	case topology.TurnCannotRun:
		if len(t.Behind) > 0 {
			return red, "cannot run (" + plan.Names(t.Behind) + ")"
		}
		return red, "cannot run"
	}
	return plain, "current"
}

func runStatus(run *topology.WatchedRun) string {
	status := strings.ReplaceAll(run.Status, "_", " ")
	switch {
	case run.Status == "planned_and_finished":
		status = "no changes"
	case run.Waits():
		status = "waits for a person"
	}
	switch run.QueuedBy {
	case topology.ByTrigger:
		return status + " (a trigger's run)"
	case topology.ByAnother:
		return status + " (somebody else's run)"
	}
	return status
}

func changes(run *topology.WatchedRun) string {
	if run == nil || run.Changes == nil || run.Status == "planned_and_finished" {
		return ""
	}
	return fmt.Sprintf("%d to add, %d to change, %d to destroy", run.Changes.Add, run.Changes.Change, run.Changes.Destroy)
}

// show prints what has happened since it was last called.
func (v *replanView) show(turns []topology.Turn, fault error) {
	if fault != nil && fault.Error() != v.warned {
		v.erase()
		v.warned = fault.Error()
		v.out.warn(v.warned)
	}
	for _, t := range turns {
		// A step that is about to be taken is no news, and neither is a workspace that nothing has happened to.
		quiet := t.Status == topology.TurnToQueue || t.Status == topology.TurnToConfirm || t.Run == nil && len(t.Stale) == 0
		if !quiet && !v.onlyInTable(t) {
			v.say(t)
		}
	}
	v.draw(turns)
}

// say prints all there is to tell about a turn, unless that was the last thing said of it.
func (v *replanView) say(t topology.Turn) {
	look, what := describe(t)
	line := t.Workspace.Name + ": " + what + "."
	if counts := changes(t.Run); counts != "" && t.Status != topology.TurnRunning {
		line += " " + counts + "."
	}
	if t.Why != "" {
		line += " " + t.Why
	}
	if t.Run != nil {
		line += " " + v.job.Link(t.Workspace, t.Run.ID)
	}
	if line != v.said[t.Workspace.ID] {
		v.erase()
		v.said[t.Workspace.ID] = line
		v.out.line(look, "%s", line)
	}
}

// onlyInTable keeps a terminal's lasting lines to a run's link, what needs a person, and how it ended.
func (v *replanView) onlyInTable(t topology.Turn) bool {
	if !v.live() {
		return false
	}
	linked := t.Run == nil || strings.HasSuffix(v.said[t.Workspace.ID], t.Run.ID)
	return linked && (t.Status == topology.TurnWaiting || t.Status == topology.TurnRunning || t.Status == topology.TurnBusy)
}

func (v *replanView) live() bool {
	return !v.out.json && isTerminal(v.out.console.Out) && os.Getenv("TERM") != "dumb"
}

// The terminal's codes that the table needs. With wrapping off, each of its rows takes exactly one line.
const (
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	eraseLinesAbove = "\r\x1b[%dA\x1b[J"
)

func (v *replanView) draw(turns []topology.Turn) {
	if !v.live() {
		return
	}
	open := slices.DeleteFunc(slices.Clone(turns), func(t topology.Turn) bool { return !t.Open() })
	slices.SortStableFunc(open, func(a, b topology.Turn) int { return waitingRank(a) - waitingRank(b) })
	// A table that scrolls off the screen cannot be erased.
	_, height, _ := term.GetSize(int(v.out.console.Out.(*os.File).Fd()))
	const otherLines = 5
	shown := min(len(open), max(height-otherLines, 1))
	var text strings.Builder
	if len(open) > 0 {
		buffered := &printer{console: Console{Out: &text}, color: v.out.color}
		buffered.line(plain, "")
		table(buffered, "WORKSPACE\tSTATUS\tCHANGES", "", open[:shown], func(t topology.Turn) row {
			look, what := describe(t)
			return row{look, []string{t.Workspace.Name, what, changes(t.Run)}}
		})
		buffered.line(plain, "%s to go. Ctrl-C stops, and leaves the runs alone.", prose.Count(len(open), "workspace"))
	}
	if text.String() != v.drawn {
		v.erase()
		v.drawn = text.String()
		fmt.Fprint(v.out.console.Out, wrapOff+v.drawn+wrapOn)
	}
}

// waitingRank puts the workspaces that have a run first, in case not all fit.
func waitingRank(t topology.Turn) int {
	if t.Status == topology.TurnWaiting {
		return 1
	}
	return 0
}

func (v *replanView) erase() {
	if v.drawn != "" {
		fmt.Fprintf(v.out.console.Out, eraseLinesAbove, strings.Count(v.drawn, "\n"))
		v.drawn = ""
	}
}
