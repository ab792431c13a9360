// Package httpguard is the middleware that every request passes, whoever sends it.
package httpguard

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/weir/weir/internal/domain/problem"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; " +
	"font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Config holds the guard's settings.
type Config struct {
	TrustedProxies []string `name:"trusted-proxies" env:"WEIR_TRUSTED_PROXIES" placeholder:"CIDR" help:"Addresses or ranges of the reverse proxies whose X-Forwarded-For, X-Forwarded-Proto and X-Request-Id headers are believed."`
	// PublicURL is the address that people use. It may differ from the Host that a proxy sends.
	PublicURL string `kong:"-"`
	// BodyLimit, if set, replaces MaxBody. The handler of a request that is allowed more must use ReadBody,
	// so that no memory is spent on a caller who has not been identified.
	BodyLimit func(*http.Request) int64 `kong:"-"`
	// PingDatabase, if set, lets Internal tell an outage from a fault in Weir.
	PingDatabase func(context.Context) error `kong:"-"`
}

type guard struct {
	cfg       Config
	proxies   proxies
	https     bool
	crossSite *http.CrossOriginProtection
	log       *slog.Logger
}

// New returns the middleware for the root router.
func New(cfg Config, log *slog.Logger) (func(http.Handler) http.Handler, error) {
	trusted, err := parseProxies(cfg.TrustedProxies)
	if err != nil {
		return nil, err
	}
	g := &guard{cfg: cfg, proxies: trusted, crossSite: http.NewCrossOriginProtection(), log: log}
	if cfg.PublicURL != "" {
		u, err := url.Parse(cfg.PublicURL)
		if err != nil || g.crossSite.AddTrustedOrigin(u.Scheme+"://"+u.Host) != nil {
			return nil, fmt.Errorf("WEIR_PUBLIC_URL is %q: give an address such as https://weir.example.com", cfg.PublicURL)
		}
		g.https = u.Scheme == "https"
	}
	return func(next http.Handler) http.Handler { return g.observe(g.screen(next)) }, nil
}

// screen sets the protective headers, and refuses what no handler should see.
func (g *guard) screen(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setHeaders(w.Header(), IsHTTPS(r))
		limit := int64(MaxBody)
		if g.cfg.BodyLimit != nil {
			limit = g.cfg.BodyLimit(r)
		}
		refusal := limitBody(w, r, limit)
		if refusal == nil {
			refusal = checkAddress(r.URL)
		}
		if refusal == nil && g.crossSite.Check(r) != nil {
			refusal = problem.New(problem.Forbidden, "cross_site",
				"This request came from another site, so nothing was changed. Open Weir at its own address and try again there.")
		}
		if refusal != nil {
			WriteProblem(w, r, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func setHeaders(h http.Header, https bool) {
	h.Set("Content-Security-Policy", contentSecurityPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
	h.Set("Cache-Control", "no-store")
	if https {
		h.Set("Strict-Transport-Security", "max-age=31536000")
	}
}

// checkAddress refuses what Postgres cannot hold, and a query from which Go would silently drop a parameter.
func checkAddress(u *url.URL) *problem.Error {
	if _, err := url.ParseQuery(u.RawQuery); err != nil {
		return problem.New(problem.Malformed, "malformed_request", "Weir cannot read the query in this address (%s). Percent-encode its values.", err)
	}
	query, _ := url.QueryUnescape(u.RawQuery)
	if unstorable(u.Path + query) {
		return problem.New(problem.Malformed, "malformed_request", "The address contains a NUL character or bytes that are not UTF-8. Remove them.")
	}
	return nil
}
