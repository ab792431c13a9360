package httpguard

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/netip"
	"regexp"
)

// request is what the guard knows of a request beyond its headers.
type request struct {
	id           string
	client       netip.Addr
	https        bool
	caller       string
	pingDatabase func(context.Context) error
}

type requestKey struct{}

var plainID = regexp.MustCompile(`^[A-Za-z0-9._=-]{1,128}$`)

func (g *guard) describe(r *http.Request) *request {
	req := &request{id: rand.Text()[:16], client: parseAddr(r.RemoteAddr), https: g.https || r.TLS != nil, pingDatabase: g.cfg.PingDatabase}
	if g.proxies.contains(req.client) {
		req.client = g.proxies.client(req.client, r.Header)
		req.https = req.https || forwardedHTTPS(r.Header)
		if id := r.Header.Get("X-Request-Id"); plainID.MatchString(id) {
			req.id = id
		}
	}
	return req
}

func requestFrom(ctx context.Context) (*request, bool) {
	req, ok := ctx.Value(requestKey{}).(*request)
	return req, ok
}

// RequestID returns the id under which the request is logged, or "" outside a request.
func RequestID(ctx context.Context) string {
	if req, ok := requestFrom(ctx); ok {
		return req.id
	}
	return ""
}

// Client returns the sender's address, seen through trusted proxies.
func Client(r *http.Request) netip.Addr {
	if req, ok := requestFrom(r.Context()); ok {
		return req.client
	}
	return parseAddr(r.RemoteAddr)
}

// IsHTTPS reports whether the sender used HTTPS, as the connection, a trusted proxy or the public URL says.
func IsHTTPS(r *http.Request) bool {
	if req, ok := requestFrom(r.Context()); ok {
		return req.https
	}
	return r.TLS != nil
}

// NameCaller adds the caller's name to the request's line in the access log.
func NameCaller(ctx context.Context, name string) {
	if req, ok := requestFrom(ctx); ok {
		req.caller = name
	}
}
