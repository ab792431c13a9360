package hcpsim

import (
	"net/http"
	"sync"
)

// Late holds requests that a gateway has given up on while the server is still to carry them out.
type Late struct {
	mu      sync.Mutex
	effects []func()
}

// Postpone answers the next count matching requests with a gateway's 504, and keeps their effect back until Land.
func (s *Server) Postpone(p Pattern, count int) *Late {
	late, fault := &Late{}, HTMLPage(http.StatusGatewayTimeout)
	fault.postpone = func(effect func()) {
		late.mu.Lock()
		defer late.mu.Unlock()
		late.effects = append(late.effects, effect)
	}
	s.Fail(p, count, fault)
	return late
}

// Land carries out the requests held so far, in the order in which they came.
func (l *Late) Land() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, effect := range l.effects {
		effect()
	}
	l.effects = nil
}
