package auth

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
)

type callerKey struct{}

// caller is who is asking, or why that is not known.
type caller struct {
	who     rights.Principal
	refusal *problem.Error
}

// Middleware identifies the caller by bearer token, else by cookie, for From and Require. It refuses nobody.
func (s *Service) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		who, err := s.identify(r)
		refusal, known := errors.AsType[*problem.Error](err)
		if err != nil && !known {
			if ctx.Err() == nil {
				s.log.ErrorContext(ctx, "check credentials", "error", err, "request_id", httpguard.RequestID(ctx))
			}
			refusal = httpguard.DatabaseDown()
		}
		httpguard.NameCaller(ctx, who.Name)
		next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, callerKey{}, caller{who, refusal})))
	})
}

// From returns the caller, or the zero Principal, who may do nothing.
func From(ctx context.Context) rights.Principal {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c.who
}

// Refusal says why the caller is unknown: 401, 429, or 503 while the database is down. It is nil for a known caller.
func Refusal(ctx context.Context) *problem.Error {
	c, ok := ctx.Value(callerKey{}).(caller)
	if !ok {
		return noCredentials()
	}
	return c.refusal
}

// Reidentify checks the request's credentials again, for a reply that stays open.
func (s *Service) Reidentify(r *http.Request) (rights.Principal, error) { return s.identify(r) }

func (s *Service) identify(r *http.Request) (rights.Principal, error) {
	// Other schemes may be meant for a proxy in front of Weir.
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		secret = strings.TrimSpace(secret)
		who, err := s.byBearer(r.Context(), secret)
		// A program that repeats one stale token is not guessing, and should keep hearing why it is refused.
		return who, s.countFailure(r, string(hash(secret)), err)
	}
	if secret := readCookie(r, sessionCookie); secret != "" {
		return s.bySession(r.Context(), secret)
	}
	return rights.Principal{}, noCredentials()
}

func noCredentials() *problem.Error {
	return unauthenticated("Send an API token in the header \"Authorization: Bearer …\", or sign in.")
}

func unauthenticated(format string, args ...any) *problem.Error {
	return problem.New(problem.Unauthenticated, "unauthenticated", format, args...)
}
