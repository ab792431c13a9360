package auth

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
)

const (
	// Each sign-in has a cookie of its own, whose name starts with flowCookie, so that two tabs can sign in at once.
	flowCookie   = "weir_signin_"
	maxFlows     = 5
	flowLifetime = 15 * time.Minute
	// flowMemory is how long a sign-in that was left unfinished still knows the page that was asked for.
	flowMemory = 24 * time.Hour
)

// flow is one sign-in at the provider. It waits in the browser's cookie, so any replica can finish it
// and a visitor without credentials stores nothing.
type flow struct {
	state, nonce, verifier, returnTo string
	deadline                         int64
}

func flowCookieFor(state string) string { return flowCookie + hex.EncodeToString(hash(state)[:6]) }

// forgetOldFlows makes room for one more. A browser sends its oldest cookies first.
func forgetOldFlows(w http.ResponseWriter, r *http.Request) {
	var names []string
	for _, cookie := range r.Cookies() {
		if suffix, ok := strings.CutPrefix(cookie.Name, cookieName(r, flowCookie)); ok {
			names = append(names, flowCookie+suffix)
		}
	}
	for _, name := range names[:max(0, len(names)+1-maxFlows)] {
		setCookie(w, r, name, "", -time.Second)
	}
}

func (f flow) encode() string {
	returnTo := base64.RawURLEncoding.EncodeToString([]byte(f.returnTo))
	return strings.Join([]string{f.state, f.nonce, f.verifier, returnTo, strconv.FormatInt(f.deadline, 10)}, ".")
}

func decodeFlow(cookie string) (flow, bool) {
	parts := strings.Split(cookie, ".")
	if len(parts) != 5 {
		return flow{}, false
	}
	returnTo, err := base64.RawURLEncoding.DecodeString(parts[3])
	f := flow{state: parts[0], nonce: parts[1], verifier: parts[2], returnTo: ReturnTo(string(returnTo))}
	f.deadline, _ = strconv.ParseInt(parts[4], 10, 64) // Zero has passed.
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
	f.deadline = time.Now().Add(flowLifetime).Unix()
	forgetOldFlows(w, r)
	setCookie(w, r, flowCookieFor(f.state), f.encode(), flowMemory)
	return client.oauth.AuthCodeURL(f.state, oidc.Nonce(f.nonce), oauth2.S256ChallengeOption(f.verifier)), nil
}

// FinishOIDC takes the provider's callback, opens a session, and returns the path to which the caller redirects.
// With an error it still returns that path, if it is known, for the next attempt.
func (s *Service) FinishOIDC(w http.ResponseWriter, r *http.Request) (string, error) {
	client, err := s.oidcClient(r)
	if err != nil {
		return "", err
	}
	state := r.URL.Query().Get("state")
	f, ok := decodeFlow(readCookie(r, flowCookieFor(state)))
	if !ok || !sameSecret(f.state, state) {
		return "", s.countFailure(r, "", unauthenticated(
			"This sign-in has been used, or was not started in this browser. Start again at %s.", s.cfg.PublicURL))
	}
	setCookie(w, r, flowCookieFor(state), "", -time.Second)
	return f.returnTo, s.finishFlow(w, r, client, f)
}

func (s *Service) finishFlow(w http.ResponseWriter, r *http.Request, client *oidcClient, f flow) error {
	if time.Now().Unix() > f.deadline {
		return unauthenticated("This sign-in took too long. Try again.")
	}
	query := r.URL.Query()
	if query.Has("error") || query.Get("code") == "" {
		return unauthenticated("The identity provider did not sign you in (%.200s). Try again, or ask its admin.",
			cmp.Or(query.Get("error_description"), query.Get("error"), "it gave no reason"))
	}
	p, err := client.identify(r.Context(), query.Get("code"), f)
	if err != nil {
		requestID := httpguard.RequestID(r.Context())
		s.log.WarnContext(r.Context(), "sign-in with OpenID Connect failed", "error", err, "request_id", requestID)
		return s.countFailure(r, "", unauthenticated(
			"Weir could not verify the identity provider's answer. Try again. If it keeps happening, ask an admin to look for the request id %s in the log.", requestID))
	}
	if err := s.admit(r.Context(), p); err != nil {
		return err
	}
	return s.openSession(w, r, p.Identity)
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
