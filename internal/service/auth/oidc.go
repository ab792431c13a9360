package auth

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
)

const (
	flowCookie   = "weir_signin"
	flowLifetime = 15 * time.Minute
)

// flow is one sign-in at the provider. It waits in the browser's cookie, so any replica can finish it
// and a visitor without credentials stores nothing.
type flow struct {
	state, nonce, verifier, returnTo string
}

func (f flow) encode() string {
	return strings.Join([]string{f.state, f.nonce, f.verifier, base64.RawURLEncoding.EncodeToString([]byte(f.returnTo))}, ".")
}

func decodeFlow(cookie string) (flow, bool) {
	parts := strings.Split(cookie, ".")
	if len(parts) != 4 {
		return flow{}, false
	}
	returnTo, err := base64.RawURLEncoding.DecodeString(parts[3])
	f := flow{state: parts[0], nonce: parts[1], verifier: parts[2], returnTo: ReturnTo(string(returnTo))}
	return f, err == nil && f.state != "" && f.nonce != "" && f.verifier != ""
}

// OIDCEnabled reports whether an identity provider is configured.
func (s *Service) OIDCEnabled() bool { return s.cfg.OIDCIssuer != "" }

// BeginOIDC starts a sign-in and returns the provider's address, to which the caller redirects.
func (s *Service) BeginOIDC(w http.ResponseWriter, r *http.Request, returnTo string) (string, error) {
	client, err := s.oidcClient(r)
	if err != nil {
		return "", err
	}
	f := flow{state: newSecret(), nonce: newSecret(), verifier: oauth2.GenerateVerifier(), returnTo: ReturnTo(returnTo)}
	setCookie(w, r, flowCookie, f.encode(), flowLifetime)
	return client.oauth.AuthCodeURL(f.state, oidc.Nonce(f.nonce), oauth2.S256ChallengeOption(f.verifier)), nil
}

// FinishOIDC takes the provider's callback, opens a session, and returns the path to which the caller redirects.
func (s *Service) FinishOIDC(w http.ResponseWriter, r *http.Request) (string, error) {
	client, err := s.oidcClient(r)
	if err != nil {
		return "", err
	}
	query := r.URL.Query()
	f, ok := decodeFlow(readCookie(r, flowCookie))
	if !ok || !sameSecret(f.state, query.Get("state")) {
		return "", s.countFailure(r, "", unauthenticated(
			"This sign-in took too long, or a newer one was started in this browser. Start again at %s.", s.cfg.PublicURL))
	}
	setCookie(w, r, flowCookie, "", -time.Second)
	if query.Has("error") || query.Get("code") == "" {
		return "", unauthenticated("The identity provider did not sign you in (%.200s). Try again, or ask its admin.",
			cmp.Or(query.Get("error_description"), query.Get("error"), "it gave no reason"))
	}
	p, err := client.identify(r.Context(), query.Get("code"), f)
	if err != nil {
		requestID := httpguard.RequestID(r.Context())
		s.log.WarnContext(r.Context(), "sign-in with OpenID Connect failed", "error", err, "request_id", requestID)
		return "", s.countFailure(r, "", unauthenticated(
			"Weir could not verify the identity provider's answer. Try again. If it keeps happening, ask an admin to look for the request id %s in the log.", requestID))
	}
	if err := s.admit(r.Context(), p); err != nil {
		return "", err
	}
	if err := s.openSession(w, r, p.Identity); err != nil {
		return "", err
	}
	return f.returnTo, nil
}

func (s *Service) oidcClient(r *http.Request) (*oidcClient, error) {
	if !s.OIDCEnabled() {
		return nil, problem.New(problem.NotFound, "oidc_off", "Single sign-on is not set up. Sign in with a token, or ask an admin to set WEIR_OIDC_ISSUER.")
	}
	client, err := s.provider.discover(r.Context())
	if err != nil {
		s.log.WarnContext(r.Context(), "reach the identity provider: check WEIR_OIDC_ISSUER",
			"issuer", s.cfg.OIDCIssuer, "error", err, "request_id", httpguard.RequestID(r.Context()))
		return nil, problem.New(problem.Unavailable, "oidc_unavailable",
			"The identity provider cannot be reached. Try again shortly, or sign in with a token. The server's log has the cause.")
	}
	return client, nil
}
