package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

type bindingRequestJSON struct {
	Group string `json:"group,omitempty" doc:"A group, exactly as the identity provider names it. Give this or email."`
	Email string `json:"email,omitempty" doc:"Counts only once the identity provider has verified it."`
	RoleRequest
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"When the role ends. Left out, it does not. Creating the same binding again with another date moves it."`
}

type bindingJSON struct {
	ID        string          `json:"id"`
	Group     *string         `json:"group"`
	Email     *string         `json:"email"`
	Role      rights.RoleName `json:"role" enum:"viewer,reporter,editor,admin"`
	Org       string          `json:"org"`
	Scope     string          `json:"scope,omitempty"`
	Seeded    bool            `json:"seeded" doc:"Whether it is in WEIR_BINDINGS."`
	CreatedBy string          `json:"created_by"`
	CreatedAt time.Time       `json:"created_at"`
	ExpiresAt *time.Time      `json:"expires_at"`
}

func (s *server) bindingRoutes() {
	registerAdmin(s, huma.Operation{
		OperationID: "list-bindings", Method: http.MethodGet, Path: "/bindings", Summary: "List role bindings",
	}, s.listBindings)
	registerAdmin(s, huma.Operation{
		OperationID: "create-binding", Method: http.MethodPost, Path: "/bindings", Summary: "Give a role to a group or an email",
		DefaultStatus: http.StatusCreated, Errors: []int{http.StatusConflict},
	}, s.createBinding)
	registerAdmin(s, huma.Operation{
		OperationID: "remove-binding", Method: http.MethodDelete, Path: "/bindings/{id}", Summary: "Remove a role binding",
		Description: "Takes effect at once, also for queued changes. A seeded binding stays removed across restarts.",
		Errors:      []int{http.StatusNotFound},
	}, func(ctx context.Context, in *idInput) (*struct{}, error) {
		return &struct{}{}, s.Auth.RemoveBinding(ctx, auth.From(ctx), in.ID)
	})
}

func (s *server) listBindings(ctx context.Context, in *PageParams) (*reply[List[bindingJSON]], error) {
	bindings, err := s.Auth.Bindings(ctx, auth.From(ctx))
	if err != nil {
		return nil, err
	}
	list, err := listOf(bindings, *in, func(b rights.Binding) string { return b.ID }, newBinding)
	return &reply[List[bindingJSON]]{list}, err
}

func (s *server) createBinding(ctx context.Context, in *struct{ Body bindingRequestJSON }) (*reply[bindingJSON], error) {
	binding, err := s.Auth.CreateBinding(ctx, auth.From(ctx), auth.BindingRequest{
		Group: in.Body.Group, Email: in.Body.Email, Role: rights.Role(in.Body.RoleRequest), ExpiresAt: in.Body.ExpiresAt,
	})
	return &reply[bindingJSON]{newBinding(binding)}, err
}

func newBinding(b rights.Binding) bindingJSON {
	return bindingJSON{
		ID: b.ID, Group: orNull(b.Group), Email: orNull(b.Email), Role: b.Role.Name, Org: b.Role.Org, Scope: b.Role.Scope,
		Seeded: b.Seeded, CreatedBy: b.CreatedBy, CreatedAt: b.CreatedAt.UTC(), ExpiresAt: optionalTime(b.ExpiresAt),
	}
}
