package hcp

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// assumedLimit is HCP Terraform's, and holds until the first reply.
	assumedLimit = 30
	routineShare = 0.33

	// After a 429 the pace is multiplied by slowdown, though never below minPace,
	// and then regains recovery a second. Pace is a part of the budget: 1 is all of it.
	slowdown = 0.7
	minPace  = 0.1
	recovery = 0.05

	maxSlack = 50 * time.Millisecond
)

// budget spaces requests evenly, which suits a fixed window and a token bucket alike.
// A turn is given to the best waiter when it comes, never booked ahead, so no queue stands before an urgent call.
type budget struct {
	share float64

	mu sync.Mutex
	// limit is in requests a second; 0 means that the server has none.
	limit             float64
	next, nextRoutine time.Time
	slowedAt          time.Time
	slowedTo          float64
	waiters           []*waiter
	timer             *time.Timer
}

type waiter struct {
	priority Priority
	turn     chan struct{}
}

func newBudget(share float64) *budget {
	return &budget{share: share, limit: assumedLimit, slowedTo: 1}
}

// wait returns when one request may be sent.
func (b *budget) wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &waiter{priority: priorityOf(ctx), turn: make(chan struct{})}
	b.update(func(time.Time) { b.waiters = append(b.waiters, w) })
	select {
	case <-w.turn:
		return nil
	case <-ctx.Done():
		b.update(func(time.Time) { b.remove(w) })
		return ctx.Err()
	}
}

// setLimit takes the limit from a successful reply.
func (b *budget) setLimit(limit float64) {
	b.update(func(now time.Time) {
		if limit == b.limit {
			return
		}
		b.limit = limit
		// The turn after the latest was spaced for the old limit.
		b.next = later(b.next, now.Add(b.interval(b.share*b.pace(now))))
	})
}

// refused takes a 429 for a request sent at the given time. It reports whether that was the general
// limit, in which case everyone waits; the limit of one endpoint is for that caller alone to wait out.
func (b *budget) refused(sent time.Time, h rateHeaders) (general bool) {
	b.update(func(now time.Time) {
		general = !h.longWindow() && (h.limit == 0 || b.limit == 0 || h.limit == b.limit)
		if !general {
			return
		}
		b.next = later(b.next, now.Add(h.pause()))
		// Requests that were already on their way say nothing about the slower pace.
		if sent.After(b.slowedAt) {
			b.slowedTo, b.slowedAt = max(minPace, b.pace(now)*slowdown), now
		}
	})
	return general
}

// update applies a change, hands out the turns that are due, and sets the timer for the next.
func (b *budget) update(change func(now time.Time)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	change(now)
	if b.timer != nil {
		b.timer.Stop()
	}
	for len(b.waiters) > 0 {
		w, due := b.best(now)
		if due.After(now) {
			b.timer = time.AfterFunc(due.Sub(now), func() { b.update(func(time.Time) {}) })
			return
		}
		b.spend(w.priority, now)
		b.remove(w)
		close(w.turn)
	}
}

// best returns the waiter to serve next, and when. Equals are served in order of arrival.
func (b *budget) best(now time.Time) (*waiter, time.Time) {
	var best *waiter
	for _, w := range b.waiters {
		held := w.priority == Routine && b.nextRoutine.After(later(now, b.next))
		if !held && (best == nil || w.priority.outranks(best.priority)) {
			best = w
		}
	}
	if best == nil {
		return b.waiters[0], b.nextRoutine
	}
	return best, b.next
}

func (b *budget) spend(p Priority, now time.Time) {
	// A late timer may be made up for, by no more than half of the unspent limit.
	slack := min(maxSlack, time.Duration((1-b.share)/2*float64(time.Second)))
	b.next = later(b.next, now.Add(-slack)).Add(b.interval(b.share * b.pace(now)))
	if p == Routine {
		b.nextRoutine = now.Add(b.interval(routineShare))
	}
}

func (b *budget) pace(now time.Time) float64 {
	return min(1, b.slowedTo+recovery*now.Sub(b.slowedAt).Seconds())
}

// interval is the time between requests that spends this part of the limit. Rounded down, it would overspend.
func (b *budget) interval(part float64) time.Duration {
	if b.limit == 0 {
		return 0
	}
	return time.Duration(math.Ceil(float64(time.Second) / (b.limit * part)))
}

func (b *budget) remove(w *waiter) {
	b.waiters = slices.DeleteFunc(b.waiters, func(other *waiter) bool { return other == w })
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
