package auth

import (
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/rights"
)

// Admins holds the ids of the tokens and bindings that make someone an admin of all organizations.
type Admins struct {
	// Own are those that make the caller one.
	All, Own []string
	// Fallback says that WEIR_ADMIN_TOKEN is set, which nobody can remove from within Weir.
	Fallback bool
}

// LocksOutCaller reports whether removing this token or binding takes the caller's own admin role away.
func (a Admins) LocksOutCaller(id string) bool { return slices.Equal(a.Own, []string{id}) }

// IsLast reports whether removing it leaves no admin at all.
func (a Admins) IsLast(id string) bool { return !a.Fallback && slices.Equal(a.All, []string{id}) }

// Admins lists who can manage tokens and bindings, so that a page can warn before the last way in is removed.
func (s *Service) Admins(ctx context.Context, who rights.Principal) (Admins, error) {
	tokens, err := s.Tokens(ctx, who)
	if err != nil {
		return Admins{}, err
	}
	bindings, err := s.Bindings(ctx, who)
	a := Admins{Fallback: s.cfg.AdminToken != ""}
	add := func(id string, roles []rights.Role, own bool) {
		if (rights.Principal{Roles: roles}).CanAdmin(rights.AllOrgs) {
			a.All = append(a.All, id)
			if own {
				a.Own = append(a.Own, id)
			}
		}
	}
	for _, t := range tokens {
		if t.ExpiresAt.After(time.Now()) {
			add(t.ID, t.Roles, who.Kind == rights.KindToken && who.ID == t.ID)
		}
	}
	for _, b := range bindings {
		if s.OIDCEnabled() {
			add(b.ID, []rights.Role{b.Role}, b.Email != "" && b.Email == who.Email || b.Group != "" && slices.Contains(who.Groups, b.Group))
		}
	}
	return a, err
}

// LooksLikeEmail reports a group that was probably meant as an email. It is allowed, as Google names its groups so.
func LooksLikeEmail(b rights.Binding) bool { return isEmail(b.Group) }
