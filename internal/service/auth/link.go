package auth

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/weir/weir/internal/domain/rights"
)

// LinkLifetime is how long a sign-in link waits to be used.
const LinkLifetime = time.Hour

// SignInLink makes a link that signs one browser in as admin of all organizations. It returns "" once sign-in is set up.
func (s *Service) SignInLink(ctx context.Context) (string, error) {
	if done, err := s.setUp(ctx); done || err != nil {
		return "", err
	}
	code := newSecret()
	if err := s.store.CreateSignInLink(ctx, hash(code), LinkLifetime); err != nil {
		return "", fmt.Errorf("store the sign-in link: %w", err)
	}
	return s.cfg.PublicURL + "/signin/link?code=" + code, nil
}

// SignInWithLink uses up the code of a sign-in link and opens a session.
func (s *Service) SignInWithLink(w http.ResponseWriter, r *http.Request, code string) error {
	valid, err := s.store.UseSignInLink(r.Context(), hash(code))
	if err != nil {
		return fmt.Errorf("look up the sign-in link: %w", err)
	}
	done, err := s.setUp(r.Context())
	switch {
	case err != nil:
		return err
	case done:
		return s.countFailure(r, "", unauthenticated("This link no longer works, as sign-in has been set up. Sign in the usual way."))
	case !valid:
		return s.countFailure(r, "", unauthenticated("This link has been used or has expired. Restart Weir to have it print a new one."))
	}
	return s.openSession(w, r, rights.Identity{Kind: rights.KindLink, ID: newID("link-"), Name: rights.ActorLink})
}

// setUp reports whether an admin of all organizations has a way in other than the link.
func (s *Service) setUp(ctx context.Context) (bool, error) {
	switch {
	case s.cfg.Demo:
		return false, nil
	case s.cfg.AdminToken != "":
		return true, nil
	}
	byToken, byBinding, err := s.store.AdminExists(ctx)
	if err != nil {
		return false, fmt.Errorf("look for an admin: %w", err)
	}
	return byToken || byBinding && s.OIDCEnabled(), nil
}

// linkRoles lets what was begun through a link go on while its session lasts, or while the link is the only way in.
func (s *Service) linkRoles(ctx context.Context, id rights.Identity) ([]rights.Role, error) {
	done, err := s.setUp(ctx)
	if err != nil {
		return nil, err
	}
	if done {
		if open, err := s.store.HasSession(ctx, id); !open || err != nil {
			return nil, err
		}
	}
	return adminOfAll(), nil
}
