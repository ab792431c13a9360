package jobs

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// backlog stands in for the rows of a job: a task stays due until it has run without an error.
type backlog struct {
	mu      sync.Mutex
	due     map[string]func() error
	started []string
	log     bytes.Buffer
}

func (b *backlog) add(key string, work func() error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.due[key] = work
}

func (b *backlog) order() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.started, " ")
}

// next lists the tasks in the order of their keys.
func (b *backlog) next(context.Context) (tasks []Task, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(b.due)) {
		work := b.due[key]
		tasks = append(tasks, Task{Key: key, Run: func(context.Context) error {
			b.mu.Lock()
			b.started = append(b.started, key)
			b.mu.Unlock()
			if err := work(); err != nil {
				return err
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			delete(b.due, key)
			return nil
		}})
	}
	return tasks, nil
}

func newPump(width int, due map[string]func() error) (*pump, *backlog) {
	b := &backlog{due: due}
	return &pump{Job: Job{Queue: "test", Width: width, Next: b.next}, log: slog.New(slog.NewTextHandler(&b.log, nil))}, b
}

func takes(d time.Duration) func() error {
	return func() error {
		time.Sleep(d)
		return nil
	}
}

// timed runs the pump until nothing is due, on the fake clock of its test.
func timed(t *testing.T, p *pump) time.Duration {
	start := time.Now()
	p.run(t.Context())
	return time.Since(start)
}

func TestASlowTaskHoldsOneSlotAndIsNotStartedTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, b := newPump(2, map[string]func() error{"a": takes(3 * time.Second), "b": takes(2 * time.Second), "c": takes(2 * time.Second)})
		if took := timed(t, p); took != 4*time.Second || len(b.started) != 3 || b.started[2] != "c" {
			t.Errorf("%q ran in %s, want c after b and beside a, in 4s", b.order(), took)
		}
	})
}

func TestMorePressingWorkGoesAheadOfWhatWasListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, b := newPump(1, map[string]func() error{"b": takes(time.Second), "c": takes(time.Second)})
		time.AfterFunc(time.Second/2, func() { b.add("a", takes(time.Second)) })
		if p.run(t.Context()); b.order() != "b a c" {
			t.Errorf("the order is %q", b.order())
		}
	})
}

func TestATaskThatStaysDueRunsAgainAfterAPause(t *testing.T) {
	for name, c := range map[string]struct {
		first  func() error
		pause  time.Duration
		logged string
	}{
		"an error":  {func() error { return errors.New("disk full") }, failurePause, "disk full"},
		"a panic":   {func() error { panic("out of range") }, failurePause, "panic: out of range"},
		"still due": {func() error { return ErrStillDue }, pumpRecheck, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, b := newPump(1, map[string]func() error{})
				b.add("a", func() error {
					b.add("a", takes(0))
					return c.first()
				})
				if took := timed(t, p); took != c.pause || b.order() != "a a" {
					t.Errorf("%q ran in %s, want twice in %s", b.order(), took, c.pause)
				}
				if log := b.log.String(); !strings.Contains(log, c.logged) || c.logged == "" && log != "" {
					t.Errorf("the log is %q, want %q", log, c.logged)
				}
			})
		})
	}
}

func TestStoppingLetsTheTaskInFlightEndAndStartsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, b := newPump(1, map[string]func() error{"a": takes(2 * time.Second), "b": takes(time.Second)})
		stopping := make(chan struct{})
		p.stopping = stopping
		time.AfterFunc(time.Second, func() { close(stopping) })
		if took := timed(t, p); took != 2*time.Second || b.order() != "a" {
			t.Errorf("%q ran in %s", b.order(), took)
		}
	})
}
