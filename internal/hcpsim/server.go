// Package hcpsim simulates the HCP Terraform API, with state, for the demo, tests and benchmarks.
//
// The methods of Server edit and inspect the estate from outside, as a person at the upstream site would, with no
// permission checks. They name a workspace as "name", "organization/name" or by id, and panic on an unknown one, which
// is a mistake in the caller. A bare name for something new goes into the first organization, "acme" if there is none.
// All of them are safe for concurrent use, also from hooks.
package hcpsim

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	apiPrefix   = "/api/v2"
	maxBodySize = 64 << 20
)

// Server is the simulated API.
type Server struct {
	mux     *http.ServeMux
	options atomic.Pointer[Options]
	address atomic.Pointer[url.URL]
	limiter limiter
	log     requestLog
	stage   stage
	client  *http.Client
	closed  context.Context
	close   context.CancelFunc

	// mu guards everything below and all that it points to.
	mu             sync.RWMutex
	lastID         uint64
	orgs           []*organization
	projects       map[string]*project
	workspaces     map[string]*workspace
	states         map[string]*stateVersion
	configurations map[string]*configuration
	runs           map[string]*run
	triggers       map[string]*trigger
	notifications  map[string]*notification
	tokens         map[string]*token
	// downloads holds the runs in progress, by the id of their configuration version and by that of their plan.
	downloads map[string]*taskRun
}

// New returns a server with no organization, which accepts OwnerToken.
func New(options Options) *Server {
	s := &Server{
		client:         newDeliveryClient(),
		projects:       map[string]*project{},
		workspaces:     map[string]*workspace{},
		states:         map[string]*stateVersion{},
		configurations: map[string]*configuration{},
		runs:           map[string]*run{},
		triggers:       map[string]*trigger{},
		notifications:  map[string]*notification{},
		downloads:      map[string]*taskRun{},
		tokens:         map[string]*token{OwnerToken: newOwner()},
	}
	s.closed, s.close = context.WithCancel(context.Background())
	s.options.Store(&options)
	s.mux = s.routes()
	return s
}

// ServeHTTP serves the API.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Close drops the requests that hang or are paused, so that the HTTP server around s can stop.
func (s *Server) Close() {
	s.close()
	s.client.CloseIdleConnections()
}

// Configure changes the options for the requests that arrive from now on.
func (s *Server) Configure(edit func(*Options)) {
	for {
		old := s.options.Load()
		next := *old
		edit(&next)
		if s.options.CompareAndSwap(old, &next) {
			return
		}
	}
}

// SetAddress tells the server its base URL, for links and the reads in states. Until then it uses each request's host.
func (s *Server) SetAddress(baseURL string) {
	u, err := url.Parse(baseURL)
	if err != nil || u.Host == "" {
		panic("hcpsim: the address must be a URL such as http://127.0.0.1:8081, not " + baseURL)
	}
	s.address.Store(&url.URL{Scheme: u.Scheme, Host: u.Host})
}

// call is one request on its way through the server.
type call struct {
	*Server
	r     *http.Request
	opts  *Options
	query url.Values
	body  []byte
	token *token // nil without a valid one
}

type handler func(*call) reply

// base is the URL at which the caller reaches the server.
func (c *call) base() *url.URL {
	if address := c.address.Load(); address != nil {
		return address
	}
	if c.r.TLS != nil {
		return &url.URL{Scheme: "https", Host: c.r.Host}
	}
	return &url.URL{Scheme: "http", Host: c.r.Host}
}

// serve takes a request through the limit, the hooks, any fault and its handler.
func (s *Server) serve(w http.ResponseWriter, r *http.Request, limited bool, handle handler) {
	// Until the body has been read, net/http does not notice that a client has gone.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodySize))
	if err != nil {
		errorReply(http.StatusBadRequest, "The request body could not be read").send(w)
		return
	}
	c := &call{Server: s, r: r, opts: s.options.Load(), query: r.URL.Query(), body: body, token: s.authenticate(r)}
	request, entry := s.log.add(c)
	c.identify(w.Header())

	var out reply
	if limited && !c.admit(w.Header()) {
		out = tooManyRequests()
		time.Sleep(c.opts.Latency)
	} else {
		time.Sleep(c.opts.Latency / 2)
		s.stage.runHooks(before, request)
		out = s.stage.faultFor(request).apply(c, handle)
		request.Status = out.status
		s.stage.runHooks(after, request)
		time.Sleep(c.opts.Latency / 2)
	}
	s.log.finish(entry, out.status)
	out.send(w)
}

func (s *Server) authenticate(r *http.Request) *token {
	secret, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	s.mu.RLock()
	defer s.mu.RUnlock()
	if t := s.tokens[secret]; ok && t != nil && !t.revoked {
		return t
	}
	return nil
}

func (c *call) identify(h http.Header) {
	h.Set("TFP-API-Version", cmp.Or(c.opts.APIVersion, "2.6"))
	switch c.opts.Product {
	case ProductHCP:
		h.Set("TFP-AppName", "HCP Terraform")
	case ProductEnterprise:
		h.Set("TFP-AppName", "Terraform Enterprise")
		h.Set("X-TFE-Version", "v202507-1")
		h.Set("X-TFE-Current-Version", "1.1.0")
	case ProductOldEnterprise:
		h.Set("X-TFE-Version", "v202208-3")
	}
}
