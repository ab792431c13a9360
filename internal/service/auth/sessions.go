package auth

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
)

const (
	sessionCookie = "weir_session"
	// maxReturnTo keeps the address within a cookie.
	maxReturnTo = 2000
)

// SignInWithToken opens a session for an API token or the admin token. It ends no later than that token.
func (s *Service) SignInWithToken(w http.ResponseWriter, r *http.Request, secret string) error {
	who, err := s.byToken(r.Context(), strings.TrimSpace(secret))
	if err != nil {
		return s.countFailure(r, "", err)
	}
	return s.openSession(w, r, who.Identity)
}

// SignOut ends the request's session, if it has one.
func (s *Service) SignOut(w http.ResponseWriter, r *http.Request) error {
	if err := s.endSession(r); err != nil {
		return err
	}
	setCookie(w, r, sessionCookie, "", -time.Second)
	return nil
}

// openSession replaces the request's session, so that a cookie known before sign-in is worth nothing after it.
func (s *Service) openSession(w http.ResponseWriter, r *http.Request, id rights.Identity) error {
	ctx := r.Context()
	if err := s.endSession(r); err != nil {
		return err
	}
	if err := s.store.SweepSignIns(ctx); err != nil {
		return err
	}
	secret := newSecret()
	if err := s.store.CreateSession(ctx, hash(secret), id, s.cfg.SessionLifetime); err != nil {
		return fmt.Errorf("store the session: %w", err)
	}
	setCookie(w, r, sessionCookie, secret, s.cfg.SessionLifetime)
	httpguard.NameCaller(ctx, id.Name)
	return nil
}

func (s *Service) endSession(r *http.Request) error {
	secret := readCookie(r, sessionCookie)
	if secret == "" {
		return nil
	}
	if err := s.store.EndSession(r.Context(), hash(secret)); err != nil {
		return fmt.Errorf("end the session: %w", err)
	}
	return nil
}

func (s *Service) bySession(ctx context.Context, secret string) (rights.Principal, error) {
	credential, found, err := s.store.SessionCredential(ctx, hash(secret))
	switch {
	case err != nil:
		return rights.Principal{}, fmt.Errorf("look up a session: %w", err)
	case !found || credential.Expired || s.retired(credential.Identity):
		return rights.Principal{}, unauthenticated("Your session has ended. Sign in again.")
	case credential.Kind == rights.KindAdminToken || credential.Kind == rights.KindLink:
		credential.Roles = adminOfAll()
	}
	s.noteUse(ctx, credential)
	return credential.Principal, nil
}

// cookieName has the __Host- prefix under HTTPS, with which no sibling domain can plant the cookie.
func cookieName(r *http.Request, name string) string {
	if httpguard.IsHTTPS(r) {
		return "__Host-" + name
	}
	return name
}

// setCookie removes the cookie when life is negative.
func setCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r, name), Value: value, Path: "/", MaxAge: int(life / time.Second),
		HttpOnly: true, Secure: httpguard.IsHTTPS(r), SameSite: http.SameSiteLaxMode,
	})
}

func readCookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(cookieName(r, name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// ReturnTo returns target if it is a path on this site, and "/" otherwise.
func ReturnTo(target string) string {
	u, err := url.Parse(target)
	if err != nil || len(target) > maxReturnTo || hasControl(target) || !strings.HasPrefix(target, "/") {
		return "/"
	}
	// Browsers read a backslash as a slash, and two slashes as another host. http.Redirect cleans all before the query.
	path, _, _ := strings.Cut(target, "?")
	if strings.HasPrefix(path, "//") || strings.Contains(path, `\`) || strings.HasPrefix(u.Path, "/signin") {
		return "/"
	}
	return target
}
