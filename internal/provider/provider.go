// Package provider is the Terraform provider. It reaches Weir through the public client.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

const (
	identityVariable = "TFC_WORKLOAD_IDENTITY_TOKEN_WEIR"
	// keptConnections is above the parallelism that people give Terraform, so that a refresh dials once for each.
	keptConnections = 64
)

type weirProvider struct{ version string }

type settings struct {
	URL          types.String `tfsdk:"url"`
	Token        types.String `tfsdk:"token"`
	Organization types.String `tfsdk:"organization"`
}

// New returns the provider's constructor, as the framework takes it.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return &weirProvider{version} }
}

func (p *weirProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "weir", p.version
}

func (*weirProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages, through a Weir server, which workspaces may read each other's state.",
		Attributes: map[string]schema.Attribute{
			"url": schema.StringAttribute{Optional: true, MarkdownDescription: "The address of the Weir server. By default `WEIR_URL`."},
			"token": schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "A Weir API token. " +
				"By default `WEIR_TOKEN`, then the file that `WEIR_TOKEN_FILE` names, then the run's own identity in `" + identityVariable + "`."},
			"organization": schema.StringAttribute{Optional: true, MarkdownDescription: "By default `WEIR_ORG` or `WEIR_ORGANIZATION`, then the only one that the token sees."},
		},
	}
}

func (*weirProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &grantResource{} }}
}

func (*weirProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return &workspacesSource{} }}
}

func (p *weirProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var s settings
	// Settings that come from other resources are known by the apply. Until then there is no session.
	resp.Diagnostics.Append(req.Config.Get(ctx, &s)...)
	if resp.Diagnostics.HasError() || !req.Config.Raw.IsFullyKnown() {
		return
	}
	session, err := p.connect(ctx, s)
	if err != nil {
		resp.Diagnostics.Append(failure("Cannot use Weir", err))
		return
	}
	resp.ResourceData, resp.DataSourceData = session, session
}

func (p *weirProvider) connect(ctx context.Context, s settings) (*session, error) {
	address := cmp.Or(s.URL.ValueString(), os.Getenv("WEIR_URL"))
	if address == "" {
		return nil, errors.New("the provider has no address: set its url, or the variable WEIR_URL")
	}
	token, err := findToken(s)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = keptConnections
	api, err := client.New(client.Config{
		URL: address, Token: token, UserAgent: "terraform-provider-weir/" + p.version, HTTPClient: &http.Client{Transport: transport, Timeout: time.Minute},
	})
	if err != nil {
		return nil, fmt.Errorf("the provider's url (WEIR_URL) is %w", err)
	}
	org := cmp.Or(s.Organization.ValueString(), os.Getenv("WEIR_ORG"), os.Getenv("WEIR_ORGANIZATION"))
	if org == "" {
		org, err = api.OnlyOrganization(ctx)
	}
	if errors.Is(err, client.ErrSeveralOrganizations) {
		err = fmt.Errorf("%w: set the provider's organization, or the variable WEIR_ORG", err)
	}
	return &session{api: api, org: org, running: os.Getenv("TFC_WORKSPACE_NAME")}, err
}

func findToken(s settings) (string, error) {
	token := cmp.Or(s.Token.ValueString(), os.Getenv("WEIR_TOKEN"))
	if file := os.Getenv("WEIR_TOKEN_FILE"); token == "" && file != "" {
		content, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("cannot read WEIR_TOKEN_FILE: %w", err)
		}
		token = prose.Decode(content)
	}
	token = cmp.Or(strings.TrimSpace(token), os.Getenv(identityVariable))
	if token == "" {
		return "", errors.New("the provider has no token: set WEIR_TOKEN to a Weir API token, or set the environment variable " +
			"TFC_WORKLOAD_IDENTITY_AUDIENCE_WEIR on the workspace, so that each run brings its own identity")
	}
	return token, nil
}
