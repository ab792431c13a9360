package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

// RoleRequest asks for a role.
type RoleRequest struct {
	Name  rights.RoleName `json:"role" enum:"viewer,reporter,editor,admin"`
	Org   string          `json:"org" doc:"An organization's name, or * for all."`
	Scope string          `json:"scope,omitempty" doc:"For an editor or a reporter: a selector of name:, project: and tag: terms. Left out, the whole organization."`
}

type roleJSON struct {
	Role  rights.RoleName `json:"role" enum:"viewer,reporter,editor,admin"`
	Org   string          `json:"org" doc:"An organization's name, or * for all."`
	Scope string          `json:"scope,omitempty" doc:"The producers that an editor may change, or the workspaces that a reporter may scan. Left out, the whole organization."`
}

type tokenRequestJSON struct {
	Name          string        `json:"name" doc:"Shown as the author of its changes."`
	Roles         []RoleRequest `json:"roles" nullable:"false"`
	ExpiresInDays int           `json:"expires_in_days,omitempty" minimum:"1" maximum:"3650" default:"90"`
}

// Token is an API token, without its secret.
type Token struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Roles      []roleJSON `json:"roles"`
	CreatedBy  string     `json:"created_by"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  time.Time  `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"Exact to a minute. Null if it was never used."`
}

type newTokenJSON struct {
	Token
	Secret string `json:"secret" doc:"Shown this once."`
}

type idInput struct {
	ID string `path:"id"`
}

func (s *server) tokenRoutes() {
	registerAdmin(s, huma.Operation{
		OperationID: "list-tokens", Method: http.MethodGet, Path: "/tokens", Summary: "List API tokens, newest first",
	}, s.listTokens)
	registerAdmin(s, huma.Operation{
		OperationID: "create-token", Method: http.MethodPost, Path: "/tokens", Summary: "Create an API token",
		DefaultStatus: http.StatusCreated,
	}, s.createToken)
	registerAdmin(s, huma.Operation{
		OperationID: "revoke-token", Method: http.MethodDelete, Path: "/tokens/{id}", Summary: "Revoke an API token",
		Description: "Takes effect at once, also for its sessions and its queued changes.", Errors: []int{http.StatusNotFound},
	}, func(ctx context.Context, in *idInput) (*struct{}, error) {
		return &struct{}{}, s.Auth.RevokeToken(ctx, auth.From(ctx), in.ID)
	})
}

func (s *server) listTokens(ctx context.Context, in *PageParams) (*reply[List[Token]], error) {
	tokens, err := s.Auth.Tokens(ctx, auth.From(ctx))
	if err != nil {
		return nil, err
	}
	list, err := listOf(tokens, *in, func(t rights.Token) string { return t.ID }, newToken)
	return &reply[List[Token]]{list}, err
}

func (s *server) createToken(ctx context.Context, in *struct{ Body tokenRequestJSON }) (*reply[newTokenJSON], error) {
	token, secret, err := s.Auth.CreateToken(ctx, auth.From(ctx), auth.TokenRequest{
		Name: in.Body.Name, ExpiresInDays: in.Body.ExpiresInDays,
		Roles: convert(in.Body.Roles, func(r RoleRequest) rights.Role { return rights.Role(r) }),
	})
	return &reply[newTokenJSON]{newTokenJSON{newToken(token), secret}}, err
}

func newToken(t rights.Token) Token {
	return Token{
		ID: t.ID, Name: t.Name, Roles: convert(t.Roles, newRole), CreatedBy: t.CreatedBy,
		CreatedAt: t.CreatedAt.UTC(), ExpiresAt: t.ExpiresAt.UTC(), LastUsedAt: optionalTime(t.LastUsedAt),
	}
}

func newRole(r rights.Role) roleJSON { return roleJSON{Role: r.Name, Org: r.Org, Scope: r.Scope} }
