package store

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/internal/platform/jobs"
)

// Topic says what has changed in an organization.
type Topic string

// The topics.
const (
	TopicGraph  Topic = "graph"
	TopicSync   Topic = "sync"
	TopicChange Topic = "change"
	// TopicRefresh says that a workspace was read on request, whether or not anything was new.
	TopicRefresh Topic = "refresh"
)

const (
	signalChannel = "weir"
	// awaitPoll bounds the delay of a waiter whose signal was lost with the listening connection.
	awaitPoll = 250 * time.Millisecond
)

// signals fans one LISTEN connection out to the waiters of this process.
type signals struct {
	mu      sync.Mutex
	waiters map[chan struct{}]string
}

func signalName(org string, topic Topic) string { return string(topic) + " " + strings.ToLower(org) }

// Subscribe returns a channel that receives after each commit on the topic, on any replica, until ctx ends.
// Signals that come faster than they are taken merge into one.
func (s *Store) Subscribe(ctx context.Context, org string, topic Topic) <-chan struct{} {
	ch := make(chan struct{}, 1)
	s.signals.mu.Lock()
	defer s.signals.mu.Unlock()
	if s.signals.waiters == nil {
		s.signals.waiters = map[chan struct{}]string{}
	}
	s.signals.waiters[ch] = signalName(org, topic)
	context.AfterFunc(ctx, func() {
		s.signals.mu.Lock()
		defer s.signals.mu.Unlock()
		delete(s.signals.waiters, ch)
	})
	return ch
}

// send wakes the waiters for name, or all of them if it is empty.
func (s *signals) send(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ch, wanted := range s.waiters {
		if name == "" || name == wanted {
			select {
			case ch <- struct{}{}:
			default:
			}
		}
	}
}

// Listen feeds the subscribers until ctx ends, and reconnects when it must.
func (s *Store) Listen(ctx context.Context) {
	for {
		err := s.listen(ctx)
		if !jobs.Pause(ctx, time.Second) {
			return
		}
		s.log.DebugContext(ctx, "listening to the database again", "cause", err)
	}
}

func (s *Store) listen(ctx context.Context) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer disconnect(conn)
	if _, err := conn.Exec(ctx, "LISTEN "+signalChannel); err != nil {
		return err
	}
	s.signals.send("") // Anything may have happened while nobody listened.
	for {
		n, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		s.signals.send(n.Payload)
	}
}

// Await asks done after each signal until it says yes, and reports whether that was within patience.
func (s *Store) Await(ctx context.Context, org string, topic Topic, patience time.Duration, done func() (bool, error)) (bool, error) {
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	signal := s.Subscribe(waiting, org, topic)
	for {
		if ok, err := done(); ok || err != nil {
			return ok, err
		}
		select {
		case <-waiting.Done():
			return false, ctx.Err()
		case <-signal:
		case <-time.After(awaitPoll):
		}
	}
}
