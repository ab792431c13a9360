package hcpsim

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

type moment int

const (
	before moment = iota
	after
)

type hook struct {
	matcher
	moment moment
	run    func(Request)
}

// Before runs f for each matching request that the rate limit admits, before it takes effect.
// f may block and may call the server's methods; calls for different requests run concurrently.
func (s *Server) Before(p Pattern, f func(Request)) (remove func()) { return s.addHook(before, p, f) }

// After is Before for the moment when the request has taken effect and its reply is fixed but not yet sent.
func (s *Server) After(p Pattern, f func(Request)) (remove func()) { return s.addHook(after, p, f) }

// Once wraps a hook so that it runs for the first request only. Later requests do not wait for it.
func Once(f func()) func(Request) {
	var taken atomic.Bool
	return func(Request) {
		if taken.CompareAndSwap(false, true) {
			f()
		}
	}
}

func (s *Server) addHook(at moment, p Pattern, f func(Request)) (remove func()) {
	h := &hook{matcher: s.compile(p), moment: at, run: f}
	s.stage.mu.Lock()
	defer s.stage.mu.Unlock()
	s.stage.hooks = append(s.stage.hooks, h)
	return func() {
		s.stage.mu.Lock()
		defer s.stage.mu.Unlock()
		s.stage.hooks = slices.DeleteFunc(s.stage.hooks, func(other *hook) bool { return other == h })
	}
}

func (s *stage) runHooks(at moment, r Request) {
	s.mu.Lock()
	hooks := keep(s.hooks, func(h *hook) bool { return h.moment == at && h.matches(r) })
	s.mu.Unlock()
	for _, h := range hooks {
		h.run(r)
	}
}

// Pause holds one request still. Later ones pass.
type Pause struct {
	// Reached is closed once the request is being held.
	Reached <-chan struct{}
	once    sync.Once
	proceed chan bool
}

// PauseBefore holds the next matching request before it takes effect.
func (s *Server) PauseBefore(p Pattern) *Pause { return s.pause(before, p) }

// PauseAfter holds the next matching request after it has taken effect, with its reply fixed and unsent.
func (s *Server) PauseAfter(p Pattern) *Pause { return s.pause(after, p) }

// Release lets the request go on, even if its client has died meanwhile.
func (p *Pause) Release() { p.once.Do(func() { p.proceed <- true }) }

// Abort drops the request's connection. One held by PauseBefore never takes effect.
func (p *Pause) Abort() { p.once.Do(func() { p.proceed <- false }) }

func (s *Server) pause(at moment, pattern Pattern) *Pause {
	reached := make(chan struct{})
	p := &Pause{Reached: reached, proceed: make(chan bool, 1)}
	s.addHook(at, pattern, Once(func() {
		close(reached)
		select {
		case proceed := <-p.proceed:
			if proceed {
				return
			}
		case <-s.closed.Done():
		}
		panic(http.ErrAbortHandler)
	}))
	return p
}
