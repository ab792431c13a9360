package httpguard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"
)

// apiToken finds a token's secret that was put in a path in place of its id.
var apiToken = regexp.MustCompile(`weir_[a-z2-7]{52}`)

// observe gives the request an id, logs it when it ends, and turns a panic into a 500.
func (g *guard) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		req := g.describe(r)
		r = r.WithContext(context.WithValue(r.Context(), requestKey{}, req))
		w.Header().Set("X-Request-Id", req.id)
		reply := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer g.logAccess(reply, r, req, time.Now())
		defer g.recoverPanic(reply, r)
		next.ServeHTTP(reply, r)
	})
}

// logAccess leaves the query out, as sign-in codes travel there.
func (g *guard) logAccess(reply middleware.WrapResponseWriter, r *http.Request, req *request, start time.Time) {
	status, level := cmp.Or(reply.Status(), http.StatusOK), slog.LevelInfo
	if status < http.StatusBadRequest && routine(r.URL.Path) {
		level = slog.LevelDebug
	}
	g.log.LogAttrs(r.Context(), level, "request",
		slog.String("method", r.Method),
		slog.String("path", apiToken.ReplaceAllString(r.URL.EscapedPath(), "REDACTED")),
		slog.Int("status", status),
		slog.Duration("took", time.Since(start).Round(time.Microsecond)),
		slog.String("client", req.client.String()),
		slog.String("caller", req.caller),
		slog.String("request_id", req.id))
}

func routine(path string) bool {
	return slices.Contains([]string{"/healthz", "/readyz", "/metrics"}, path) || strings.HasPrefix(path, "/static/")
}

func (g *guard) recoverPanic(reply middleware.WrapResponseWriter, r *http.Request) {
	cause := recover()
	if cause == nil {
		return
	}
	if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
		panic(cause)
	}
	g.log.ErrorContext(r.Context(), "request panicked",
		"panic", fmt.Sprint(cause), "stack", string(debug.Stack()), "request_id", RequestID(r.Context()))
	if reply.Status() != 0 {
		// Breaking the connection keeps half a reply from passing for a whole one.
		panic(http.ErrAbortHandler)
	}
	WriteProblem(reply, r, Internal(r.Context()))
}
