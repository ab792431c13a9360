// Package httpguard is the middleware that every request passes, whoever sends it.
package httpguard

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/internal/domain/problem"
)

// MaxBody is the size of the largest request body, in bytes.
const MaxBody = 1 << 20

// bodyTimeout bounds the wait for a body that the guard reads itself.
const bodyTimeout = 30 * time.Second

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; " +
	"font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Config holds the guard's settings.
type Config struct {
	TrustedProxies []string `name:"trusted-proxies" env:"WEIR_TRUSTED_PROXIES" placeholder:"CIDR" help:"Addresses or ranges of the reverse proxies whose X-Forwarded-For, X-Forwarded-Proto and X-Request-Id headers are believed."`
	// PublicURL is the address that people use. It may differ from the Host that a proxy sends.
	PublicURL string `kong:"-"`
}

type guard struct {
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
	g := &guard{proxies: trusted, crossSite: http.NewCrossOriginProtection(), log: log}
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
		refusal := limitBody(w, r)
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

// limitBody reads a body of unknown length at once, so that no handler acts on the first part of one that is too long.
func limitBody(w http.ResponseWriter, r *http.Request) *problem.Error {
	if r.ContentLength >= 0 && r.ContentLength <= MaxBody {
		return nil
	}
	// Both calls fail only on writers that have no connection.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	if r.ContentLength < 0 {
		body, err := io.ReadAll(io.LimitReader(r.Body, MaxBody+1))
		if err != nil {
			return problem.New(problem.Malformed, "malformed_request", "The request's body broke off. Send it again.")
		}
		if len(body) <= MaxBody {
			_ = control.SetReadDeadline(time.Time{})
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			return nil
		}
	}
	// Many clients read no reply until they have sent the whole request.
	if r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, 8*MaxBody)
	}
	return problem.New(problem.TooLarge, "body_too_large", "The request's body is over the limit of 1 MiB. Send it in smaller parts.")
}

// checkAddress refuses what Postgres cannot hold, and a query from which Go would silently drop a parameter.
func checkAddress(u *url.URL) *problem.Error {
	if _, err := url.ParseQuery(u.RawQuery); err != nil {
		return problem.New(problem.Malformed, "malformed_request", "The query does not parse (%s). Percent-encode its values.", err)
	}
	query, _ := url.QueryUnescape(u.RawQuery)
	if text := u.Path + query; !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return problem.New(problem.Malformed, "malformed_request", "The address holds a NUL or bytes that are not UTF-8. Remove them.")
	}
	return nil
}
