package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// pumpRecheck is how often a busy pump looks for work that is new or more pressing.
	pumpRecheck = 50 * time.Millisecond
	// failurePause keeps a task whose rows did not change from spinning.
	failurePause = time.Second
)

// ErrStillDue from a task says that nothing went wrong, and that it is to run again shortly.
var ErrStillDue = errors.New("it stays due")

// pump keeps a job's tasks in flight until none is due. A slow task holds one slot and no more.
type pump struct {
	Job
	log      *slog.Logger
	stopping <-chan struct{}
	running  atomic.Bool
}

func (p *pump) run(ctx context.Context) {
	p.running.Store(true)
	defer p.running.Store(false)

	busy := map[string]bool{}
	finished := make(chan string, p.Width)
	var waiting []Task
	var listed time.Time
	for {
		if p.stopped(ctx) {
			waiting = nil
		} else if len(busy) < p.Width && (len(waiting) == 0 || time.Since(listed) > pumpRecheck) {
			waiting = slices.DeleteFunc(p.due(ctx), func(t Task) bool { return busy[t.Key] })
			listed = time.Now()
		}
		for ; len(waiting) > 0 && len(busy) < p.Width; waiting = waiting[1:] {
			if task := waiting[0]; !busy[task.Key] {
				busy[task.Key] = true
				go func() {
					p.perform(ctx, task)
					finished <- task.Key
				}()
			}
		}
		if len(busy) == 0 {
			return
		}
		select {
		case key := <-finished:
			delete(busy, key)
		case <-time.After(pumpRecheck):
		}
	}
}

func (p *pump) stopped(ctx context.Context) bool {
	select {
	case <-p.stopping:
		return true
	default:
		return ctx.Err() != nil
	}
}

func (p *pump) due(ctx context.Context) []Task {
	tasks, err := p.Next(ctx)
	if err != nil {
		p.report(ctx, "", err)
		return nil
	}
	return tasks
}

func (p *pump) perform(ctx context.Context, task Task) {
	defer func() {
		if v := recover(); v != nil {
			p.report(ctx, task.Key, fmt.Errorf("panic: %v\n%s", v, debug.Stack()))
			Pause(ctx, failurePause)
		}
	}()
	switch err := task.Run(ctx); {
	case errors.Is(err, ErrStillDue):
		Pause(ctx, pumpRecheck)
	case err != nil:
		p.report(ctx, task.Key, err)
		Pause(ctx, failurePause)
	}
}

func (p *pump) report(ctx context.Context, key string, err error) {
	if !p.stopped(ctx) {
		p.log.ErrorContext(ctx, "background work failed and will be tried again", "queue", p.Queue, "task", key, "error", err)
	}
}

// Pause waits for d and reports whether ctx is still alive.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
