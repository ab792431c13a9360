// Package auth finds out who is asking and which roles they have now. Nothing is cached,
// so a revoked token or binding takes effect at once on every replica.
package auth

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/store"
)

// Service holds tokens, role bindings and sessions, and signs people in.
type Service struct {
	store     *store.Store
	cfg       Config
	log       *slog.Logger
	admin     adminToken
	provider  *provider
	throttle  *throttle
	workloads *workloads
}

// New checks the settings. It reaches neither the database nor the identity provider.
func New(st *store.Store, cfg Config, log *slog.Logger) (*Service, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	cfg.PublicURL = strings.TrimRight(cfg.PublicURL, "/")
	cfg.SessionLifetime = cmp.Or(cfg.SessionLifetime, defaultSessionLifetime)
	cfg.GroupsLifetime = max(cmp.Or(cfg.GroupsLifetime, defaultGroupsLifetime), cfg.SessionLifetime)
	cfg.OIDCGroupsClaim = cmp.Or(cfg.OIDCGroupsClaim, "groups")
	admin, err := newAdminToken(cfg.AdminToken)
	if err != nil {
		return nil, err
	}
	return &Service{store: st, cfg: cfg, log: log, admin: admin, provider: newProvider(cfg), throttle: newThrottle(), workloads: &workloads{cfg: cfg}}, nil
}

// Start makes the seeded bindings those of WEIR_BINDINGS, and sweeps out what has expired. Call it before serving.
func (s *Service) Start(ctx context.Context) error {
	if err := s.seedBindings(ctx); err != nil {
		return fmt.Errorf("store WEIR_BINDINGS: %w", err)
	}
	return s.store.SweepSignIns(ctx)
}

// Resolve gives id the roles that it has now: none, if its credential was revoked or has expired.
func (s *Service) Resolve(ctx context.Context, id rights.Identity) (rights.Principal, error) {
	who := rights.Principal{Identity: id}
	if s.retired(id) {
		return who, nil
	}
	var err error
	switch id.Kind {
	case rights.KindAdminToken:
		who.Roles = adminOfAll()
	case rights.KindToken:
		who.Roles, err = s.store.TokenRoles(ctx, id.ID)
	case rights.KindPerson:
		who.Roles, who.GroupsExpired, err = s.personRoles(ctx, id)
	case rights.KindLink:
		who.Roles, err = s.linkRoles(ctx, id)
	}
	if err != nil {
		return rights.Principal{}, fmt.Errorf("look up the roles of %s: %w", id.Name, err)
	}
	return who, nil
}

// personRoles goes by the latest sign-in and not by id, which may have been stored long ago.
// Weir learns that someone has left a group only when they sign in, so groups that are too old count for nothing.
func (s *Service) personRoles(ctx context.Context, id rights.Identity) (roles []rights.Role, groupsExpired bool, err error) {
	last, found, err := s.store.LastSignIn(ctx, id)
	if err != nil || !found {
		return nil, false, err
	}
	groupsExpired = last.Age > s.cfg.GroupsLifetime && len(last.Identity.Groups) > 0
	if groupsExpired {
		last.Identity.Groups = nil
	}
	roles, err = s.store.BoundRoles(ctx, last.Identity)
	return roles, groupsExpired, err
}

// retired reports whether id rests on a setting that has since been changed.
func (s *Service) retired(id rights.Identity) bool {
	switch id.Kind {
	case rights.KindAdminToken:
		return s.admin.fingerprint == "" || id.ID != s.admin.fingerprint
	case rights.KindPerson:
		return id.Issuer != s.cfg.OIDCIssuer
	}
	return false
}

func adminOfAll() []rights.Role { return []rights.Role{{Name: rights.Admin, Org: rights.AllOrgs}} }
