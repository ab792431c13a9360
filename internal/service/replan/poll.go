package replan

import (
	"context"
	"slices"
	"time"
)

// The waits of a replan, in beats.
const (
	// A run that moves is polled at most every movingBeats, and one that waits for a person every waitingBeats.
	movingBeats, waitingBeats = 2, 5
	// freshBeats is how long a look at a workspace is good to act on.
	freshBeats = 12
	// graceBeats is how long upstream has to show a run that it is expected to make, or to act on a confirmation.
	graceBeats = 40
	// quickPollsInARow keeps many runs that wait for people from slowing the polls of the few that move, and the other way round.
	quickPollsInARow = 3
)

// beatFor keeps polling at a twelfth of the rate limit, which is 400 ms for HCP Terraform's 30 requests a second.
func beatFor(asked time.Duration, limit float64) time.Duration {
	const usualLimit, share = 30, 12
	if asked > 0 {
		return asked
	}
	if limit == 0 || limit > usualLimit {
		limit = usualLimit
	}
	return time.Duration(share / limit * float64(time.Second))
}

// look is one thing to poll: a run, or a workspace in which one is expected.
type look struct {
	track  *track
	run    *watch
	readAt time.Time
}

// poll reads whatever has gone unread the longest, if that is due.
func (r *Replan) poll(ctx context.Context) error {
	var quick, slow []look
	for _, t := range r.selected {
		waits := false
		for _, run := range t.runs {
			waits = waits || run.Waits() && time.Since(run.confirmedAt) > graceBeats*r.beat
		}
		// Whatever is behind a run that waits for a person waits too.
		group, beats := &quick, time.Duration(movingBeats)
		if waits {
			group, beats = &slow, waitingBeats
		}
		for _, run := range t.runs {
			if run.Active() && time.Since(run.readAt) >= beats*r.beat {
				*group = append(*group, look{t, run, run.readAt})
			}
		}
		if r.expectsRun(t) && time.Since(t.readAt) >= beats*r.beat {
			*group = append(*group, look{t, nil, t.readAt})
		}
	}
	r.quickPolls++
	if len(quick) == 0 || len(slow) > 0 && r.quickPolls > quickPollsInARow {
		quick, r.quickPolls = slow, 0
	}
	if len(quick) == 0 {
		return nil
	}
	return r.take(ctx, slices.MinFunc(quick, func(a, b look) int { return a.readAt.Compare(b.readAt) }))
}

func (r *Replan) take(ctx context.Context, l look) error {
	t := l.track
	if l.run != nil {
		if err := r.readRun(ctx, t, l.run.ID); err != nil || l.run.Active() {
			return err
		}
		t.checkedAt = time.Time{}
	}
	if err := r.reread(ctx, t); err != nil || t.lostAt.IsZero() || time.Since(t.lostAt) < graceBeats*r.beat {
		return err
	}
	// The run whose reply was lost has not become the current one. Unless it is pending, there is none.
	if err := r.findPending(ctx, t); err != nil {
		return err
	}
	t.lostAt = time.Time{}
	return nil
}
