package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/service/auth"
)

type meJSON struct {
	Kind     string     `json:"kind" enum:"token,person,admin_token,link,workload"`
	Name     string     `json:"name" doc:"Shown as the author of changes."`
	Email    *string    `json:"email" doc:"Only if the identity provider verified it."`
	Groups   []string   `json:"groups"`
	Roles    []roleJSON `json:"roles"`
	ReadOnly bool       `json:"read_only" doc:"Whether this server refuses every upstream write."`
}

type organizationJSON struct {
	Name         string     `json:"name"`
	Workspaces   int        `json:"workspaces"`
	FullyVisible bool       `json:"fully_visible" doc:"Whether Weir's token is known to see every workspace."`
	ListedAt     *time.Time `json:"listed_at" doc:"When the workspace list was last read to its end."`
	Sync         syncJSON   `json:"sync"`
}

type syncJSON struct {
	State             string     `json:"state" enum:"idle,running,failing"`
	Done              int        `json:"done"`
	Total             int        `json:"total"`
	CompletedAt       *time.Time `json:"completed_at" doc:"When the last full sync ended."`
	Error             *string    `json:"error"`
	Notes             []string   `json:"notes" doc:"What could not be read, and why."`
	NeedsConfirmation bool       `json:"needs_confirmation" doc:"Most workspaces have vanished from the list, and Weir keeps them until an admin syncs with confirm_missing."`
}

type syncRequestJSON struct {
	ConfirmMissing bool `json:"confirm_missing,omitempty" doc:"The same as the query parameter."`
}

type syncInput struct {
	OrgParams
	ConfirmMissing bool `query:"confirm_missing" doc:"For admins: accept that most of the organization really is gone."`
	Body           *syncRequestJSON
}

func (s *server) organizationRoutes() {
	tags := []string{tagServer}
	register(s, huma.Operation{
		OperationID: "get-me", Method: http.MethodGet, Path: "/me", Tags: tags,
		Summary: "Get the caller and their roles",
	}, s.getMe)
	register(s, huma.Operation{
		OperationID: "list-organizations", Method: http.MethodGet, Path: "/orgs", Tags: tags,
		Summary: "List the organizations that the caller may see",
	}, s.listOrganizations)
	register(s, huma.Operation{
		OperationID: "get-organization", Method: http.MethodGet, Path: orgPath, Tags: tags,
		Summary: "Get an organization and its sync status",
	}, s.getOrganization)
	register(s, huma.Operation{
		OperationID: "sync-organization", Method: http.MethodPost, Path: orgPath + "/sync", Tags: tags,
		Summary: "Read everything again", DefaultStatus: http.StatusAccepted,
		Description: "For editors and admins. sync.completed_at next moves once all of it has been read or has failed.",
	}, s.syncOrganization)
}

func (s *server) getMe(ctx context.Context, _ *struct{}) (*reply[meJSON], error) {
	who := auth.From(ctx)
	return &reply[meJSON]{meJSON{
		Kind: who.Kind, Name: who.Name, Email: orNull(who.Email), Groups: orEmpty(who.Groups),
		Roles: convert(who.Roles, newRole), ReadOnly: s.Changes.ReadOnly(),
	}}, nil
}

func (s *server) listOrganizations(ctx context.Context, in *PageParams) (*reply[List[organizationJSON]], error) {
	orgs, err := s.Catalog.Organizations(ctx, auth.From(ctx))
	if err != nil {
		return nil, err
	}
	list, err := listOf(orgs, *in, func(o mirror.Organization) string { return o.Name }, newOrganization)
	return &reply[List[organizationJSON]]{list}, err
}

func (s *server) getOrganization(ctx context.Context, in *OrgParams) (*reply[organizationJSON], error) {
	org, err := s.Catalog.Organization(ctx, auth.From(ctx), in.Org)
	return &reply[organizationJSON]{newOrganization(org)}, err
}

func (s *server) syncOrganization(ctx context.Context, in *syncInput) (*reply[organizationJSON], error) {
	confirm := in.ConfirmMissing || orZero(in.Body).ConfirmMissing
	if err := s.Sync.FullSync(ctx, auth.From(ctx), in.Org, confirm); err != nil {
		return nil, err
	}
	return s.getOrganization(ctx, &in.OrgParams)
}

func newOrganization(o mirror.Organization) organizationJSON {
	if o.Sync.NeedsConfirmation {
		o.Sync.Error += " If they really are gone, an admin can sync with confirm_missing=true."
	}
	return organizationJSON{
		Name: o.Name, Workspaces: o.Workspaces, FullyVisible: o.FullyVisible, ListedAt: optionalTime(o.ListedAt),
		Sync: syncJSON{
			State: o.Sync.State, Done: o.Sync.Done, Total: o.Sync.Total,
			CompletedAt: optionalTime(o.Sync.CompletedAt), Error: orNull(o.Sync.Error), Notes: orEmpty(o.Sync.Notes),
			NeedsConfirmation: o.Sync.NeedsConfirmation,
		},
	}
}
