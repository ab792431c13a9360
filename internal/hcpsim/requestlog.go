package hcpsim

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// logLimit bounds the memory of a server that runs for days: at twice this many requests the older half is forgotten.
const logLimit = 150_000

// Request is a request that the server received.
type Request struct {
	At     time.Time
	Method string
	// Path leaves out /api/v2.
	Path     string
	RawQuery string
	Body     string
	// HasToken says that it came with an Authorization header, valid or not.
	HasToken bool
	// Status is 0 until there is a reply, and for a dropped connection.
	Status int
}

// Query returns the parameters of the request.
func (r Request) Query() url.Values {
	query, _ := url.ParseQuery(r.RawQuery)
	return query
}

type requestLog struct {
	mu      sync.Mutex
	entries []*Request
}

func (l *requestLog) add(c *call) (Request, *Request) {
	request := Request{
		At: time.Now(), Method: c.r.Method, Path: strings.TrimPrefix(c.r.URL.Path, apiPrefix), RawQuery: c.r.URL.RawQuery,
		Body: string(c.body), HasToken: c.r.Header.Get("Authorization") != "",
	}
	entry := new(request)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.entries) == 2*logLimit {
		l.entries = slices.Delete(l.entries, 0, logLimit)
	}
	l.entries = append(l.entries, entry)
	return request, entry
}

func (l *requestLog) finish(entry *Request, status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.Status = status
}

func (l *requestLog) visit(m matcher, f func(Request)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.entries {
		if m.matches(*entry) {
			f(*entry)
		}
	}
}

// Requests returns the matching requests in the order that they arrived, answered or not.
func (s *Server) Requests(p Pattern) (requests []Request) {
	s.log.visit(s.compile(p), func(r Request) { requests = append(requests, r) })
	return requests
}

// Count returns how many matching requests have arrived.
func (s *Server) Count(p Pattern) (n int) {
	s.log.visit(s.compile(p), func(Request) { n++ })
	return n
}

// RateLimited returns how many requests were answered with 429.
func (s *Server) RateLimited() (n int) {
	s.log.visit(s.compile(Everything), func(r Request) {
		if r.Status == http.StatusTooManyRequests {
			n++
		}
	})
	return n
}

// BlobGotToken reports whether any download of a blob came with a token, which it does not need.
func (s *Server) BlobGotToken() bool {
	return slices.ContainsFunc(s.Requests(ReadBlob), func(r Request) bool { return r.HasToken })
}

// ResetRequests forgets the requests so far.
func (s *Server) ResetRequests() {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.entries = nil
}
