package hcpsim

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// Always is the count that keeps a fault until it is removed.
const Always = -1

// Fault is a way for a request to go wrong.
type Fault struct {
	// handled says that the request takes effect all the same.
	handled bool
	hangs   bool
	spoil   func(reply) reply
	// postpone is given the request's effect, to carry out later.
	postpone func(effect func())
}

func answering(out reply) Fault { return Fault{spoil: func(reply) reply { return out }} }

// Status answers with a JSON:API error of that status.
func Status(status int) Fault {
	if status == http.StatusTooManyRequests {
		return TooManyRequests("0.01")
	}
	return answering(errorReply(status, ""))
}

// TooManyRequests answers 429 with that X-RateLimit-Reset, which need not be a number.
func TooManyRequests(reset string) Fault {
	out := tooManyRequests()
	out.header = http.Header{}
	out.header.Set("X-RateLimit-Remaining", "0")
	out.header.Set("X-RateLimit-Reset", reset)
	return answering(out)
}

// HTMLPage answers as a proxy in front of the API would.
func HTMLPage(status int) Fault {
	page := fmt.Sprintf("<!DOCTYPE html>\n<html><body><h1>%d %s</h1></body></html>\n", status, http.StatusText(status))
	return answering(reply{status: status, contentType: "text/html", body: []byte(page)})
}

// Body answers with exactly that status and body.
func Body(status int, body string) Fault {
	return answering(reply{status: status, contentType: mediaType, body: []byte(body)})
}

// Ignore answers 204 and does nothing.
func Ignore() Fault { return answering(noContent()) }

// Drop closes the connection with no reply. Go's HTTP client repeats a GET by itself if the connection was a reused one.
func Drop() Fault { return answering(reply{}) }

// Hang gives no reply. The connection is dropped when the client gives up or the fault is removed.
func Hang() Fault {
	f := Drop()
	f.hangs = true
	return f
}

// Truncate handles the request, sends half of the reply's body and closes the connection.
func Truncate() Fault {
	return Fault{handled: true, spoil: func(out reply) reply {
		out.truncated = true
		return out
	}}
}

// RateHeaders handles the request and sends these as X-RateLimit-Limit and X-RateLimit-Reset.
func RateHeaders(limit, reset string) Fault {
	return Fault{handled: true, spoil: func(out reply) reply {
		if out.header == nil {
			out.header = http.Header{}
		}
		out.header.Set("X-RateLimit-Limit", limit)
		out.header.Set("X-RateLimit-Reset", reset)
		return out
	}}
}

// AfterWrite carries the request out and then fails with f.
func AfterWrite(f Fault) Fault {
	f.handled = true
	return f
}

// injected is a fault that waits for its requests.
type injected struct {
	Fault
	matcher
	left    int
	removed chan struct{}
}

// Fail makes the next count matching requests go wrong. Of several matching faults the earliest applies.
func (s *Server) Fail(p Pattern, count int, f Fault) (remove func()) {
	in := &injected{Fault: f, matcher: s.compile(p), left: count, removed: make(chan struct{})}
	s.stage.mu.Lock()
	defer s.stage.mu.Unlock()
	s.stage.faults = append(s.stage.faults, in)
	return func() { s.stage.removeFaults(func(other *injected) bool { return other == in }) }
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() { s.stage.removeFaults(func(*injected) bool { return true }) }

// stage holds the faults and hooks that tests have set.
type stage struct {
	mu     sync.Mutex
	faults []*injected
	hooks  []*hook
}

func (s *stage) removeFaults(picked func(*injected) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range keep(s.faults, picked) {
		close(in.removed)
	}
	s.faults = slices.DeleteFunc(s.faults, picked)
}

// faultFor spends and returns the fault that the request meets, or nil.
func (s *stage) faultFor(r Request) *injected {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.faults {
		if in.left != 0 && in.matches(r) {
			in.left = max(in.left-1, Always)
			return in
		}
	}
	return nil
}

func (in *injected) apply(c *call, handle handler) reply {
	if in == nil {
		return handle(c)
	}
	var out reply
	if in.handled {
		out = handle(c)
	}
	if in.postpone != nil {
		in.postpone(func() { handle(c) })
	}
	if in.hangs {
		select {
		case <-c.r.Context().Done():
		case <-in.removed:
		case <-c.closed.Done():
		}
	}
	return in.spoil(out)
}
