package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/store"
)

// The limits of a token.
const (
	DefaultTokenDays = 90
	MaxTokenDays     = 3650
	maxTokenName     = 100
	maxTokenRoles    = 100
)

// TokenRequest asks for an API token.
type TokenRequest struct {
	Name  string
	Roles []rights.Role
	// ExpiresInDays is DefaultTokenDays when zero.
	ExpiresInDays int
}

// Validate reports what is wrong with the request.
func (t TokenRequest) Validate() error {
	invalid := func(format string, args ...any) error {
		return problem.New(problem.Invalid, "invalid_token_request", format, args...)
	}
	switch {
	case strings.TrimSpace(t.Name) == "":
		return invalid("Give the token a name. History shows it as the author of its changes.")
	case utf8.RuneCountInString(t.Name) > maxTokenName || hasControl(t.Name):
		return invalid("A token's name must be one line of at most %d characters.", maxTokenName)
	case len(t.Roles) == 0 || len(t.Roles) > maxTokenRoles:
		return invalid("A token needs between 1 and %d roles.", maxTokenRoles)
	case t.ExpiresInDays < 0 || t.ExpiresInDays > MaxTokenDays:
		return invalid("A token must expire in 1 to %d days.", MaxTokenDays)
	}
	for _, role := range t.Roles {
		if err := role.Validate(); err != nil {
			return err
		}
	}
	return nil
}

func hasControl(s string) bool {
	return !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl)
}

// CreateToken stores a new token and returns it with its secret, which cannot be had again.
func (s *Service) CreateToken(ctx context.Context, who rights.Principal, req TokenRequest) (rights.Token, string, error) {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return rights.Token{}, "", err
	}
	if err := req.Validate(); err != nil {
		return rights.Token{}, "", err
	}
	token := rights.Token{
		ID: newID("tok-"), Name: strings.TrimSpace(req.Name), CreatedBy: who.Name,
		ExpiresAt: time.Now().Add(time.Duration(cmp.Or(req.ExpiresInDays, DefaultTokenDays)) * 24 * time.Hour),
	}
	for _, role := range req.Roles {
		if !slices.Contains(token.Roles, role) {
			token.Roles = append(token.Roles, role)
		}
	}
	secret := tokenPrefix + newSecret()
	token, err := s.store.CreateToken(ctx, token, hash(secret))
	if err != nil {
		return rights.Token{}, "", fmt.Errorf("store the token: %w", err)
	}
	return token, secret, nil
}

// Tokens lists the tokens that are not revoked, newest first. Expired ones are among them.
func (s *Service) Tokens(ctx context.Context, who rights.Principal) ([]rights.Token, error) {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return nil, err
	}
	return s.store.Tokens(ctx)
}

// RevokeToken ends a token and the sessions that were opened with it.
func (s *Service) RevokeToken(ctx context.Context, who rights.Principal, id string) error {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return err
	}
	found, err := s.store.RevokeToken(ctx, id, who.Name)
	if err == nil && !found {
		// The id is not repeated, as it may be a secret given by mistake.
		return problem.New(problem.NotFound, "token_not_found", "There is no token with that id. Someone may have revoked it already.")
	}
	return err
}

func (s *Service) byToken(ctx context.Context, secret string) (rights.Principal, error) {
	if s.admin.matches(secret) {
		return s.admin.principal(), nil
	}
	unknown := unauthenticated("This token is not known to Weir. It may be mistyped or revoked. Ask an admin for a new one.")
	if !strings.HasPrefix(secret, tokenPrefix) {
		return rights.Principal{}, unknown
	}
	credential, found, err := s.store.TokenCredential(ctx, hash(secret))
	switch {
	case err != nil:
		return rights.Principal{}, fmt.Errorf("look up a token: %w", err)
	case !found:
		return rights.Principal{}, unknown
	case credential.Expired:
		return rights.Principal{}, unauthenticated("This token has expired. Ask an admin for a new one.")
	}
	s.noteUse(ctx, credential)
	return credential.Principal, nil
}

func (s *Service) noteUse(ctx context.Context, credential store.Credential) {
	if !credential.UseDue {
		return
	}
	if err := s.store.NoteTokenUse(ctx, credential.ID); err != nil && ctx.Err() == nil {
		s.log.WarnContext(ctx, "record a token's last use", "token_id", credential.ID, "error", err)
	}
}
