package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/selector"
)

type workspacesSource struct{ *session }

var _ datasource.DataSourceWithConfigure = (*workspacesSource)(nil)

type workspaces struct {
	Select    string            `tfsdk:"select"`
	IDs       []string          `tfsdk:"ids"`
	Names     []string          `tfsdk:"names"`
	IDsByName map[string]string `tfsdk:"ids_by_name"`
}

func (*workspacesSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_workspaces"
}

func (*workspacesSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Lists the workspaces that a selector picks.",
		Attributes: map[string]schema.Attribute{
			"select":      schema.StringAttribute{Required: true, MarkdownDescription: "A selector, such as `project:services tag:env=prod`. `name:*` picks every workspace."},
			"ids":         schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Their ids."},
			"names":       schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "Their names."},
			"ids_by_name": schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The id of each, by its name."},
		},
	}
}

func (d *workspacesSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session, _ = req.ProviderData.(*session)
}

func (d *workspacesSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var found workspaces
	resp.Diagnostics.Append(req.Config.Get(ctx, &found)...)
	if resp.Diagnostics.HasError() {
		return
	}
	list, err := d.list(ctx, found.Select)
	if err != nil {
		resp.Diagnostics.Append(failure("Cannot list the workspaces", err))
		return
	}
	found.IDs, found.Names, found.IDsByName = []string{}, []string{}, map[string]string{}
	for _, w := range list.Items {
		found.IDs, found.Names, found.IDsByName[w.Name] = append(found.IDs, w.ID), append(found.Names, w.Name), w.ID
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, found)...)
}

// list refuses an answer that may be too short or too long, as a for_each over it would revoke or make grants.
func (s *session) list(ctx context.Context, source string) (*client.WorkspaceList, error) {
	if s == nil {
		return nil, errNotConfigured
	}
	if _, err := selector.ParseStrict(source); err != nil {
		return nil, err
	}
	org, err := s.api.GetOrganization(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	if org.ListedAt == nil {
		return nil, fmt.Errorf("the server has not finished listing %s, so some workspaces could be missing: try again when its first sync has ended", org.Name)
	}
	return s.api.ListWorkspacesAll(ctx, s.org, &client.ListWorkspacesParams{Select: source})
}
