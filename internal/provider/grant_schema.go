package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/weir/weir/client"
)

const maxApproval = 24 * time.Hour

// grant is a weir_grant. The ids say which edge it is; the names are as its code gives them.
type grant struct {
	ID              types.String `tfsdk:"id"`
	Producer        types.String `tfsdk:"producer"`
	Consumer        types.String `tfsdk:"consumer"`
	ProducerID      types.String `tfsdk:"producer_id"`
	ConsumerID      types.String `tfsdk:"consumer_id"`
	Reason          types.String `tfsdk:"reason"`
	Acknowledge     types.Set    `tfsdk:"acknowledge"`
	ApprovalTimeout types.String `tfsdk:"approval_timeout"`
}

func (g *grant) pair() pair { return pair{g.ProducerID.ValueString(), g.ConsumerID.ValueString()} }

func (g *grant) setPair(p pair) {
	g.ID, g.ProducerID, g.ConsumerID = types.StringValue(p.producer+"/"+p.consumer), types.StringValue(p.producer), types.StringValue(p.consumer)
}

// reading is "app to read net", for a diagnostic.
func (g *grant) reading() string {
	return g.Consumer.ValueString() + " to read " + g.Producer.ValueString()
}

func (g *grant) acknowledged() (codes []string) {
	for _, element := range g.Acknowledge.Elements() {
		if code, ok := element.(types.String); ok && code.ValueString() != "" {
			codes = append(codes, code.ValueString())
		}
	}
	return codes
}

func (g *grant) request(action string) request {
	approval, _ := time.ParseDuration(g.ApprovalTimeout.ValueString()) // It has been validated, and none means zero.
	return request{action: action, pair: g.pair(), reason: g.Reason.ValueString(), acknowledge: g.acknowledged(), approval: approval}
}

func (*grantResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_grant"
}

func (*grantResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Lets one workspace read the state of another. It leaves the producer's other consumers alone.",
		Attributes: map[string]schema.Attribute{
			"producer":    schema.StringAttribute{Required: true, MarkdownDescription: "The name or id of the workspace whose state is read."},
			"consumer":    schema.StringAttribute{Required: true, MarkdownDescription: "The name or id of the workspace that reads it."},
			"reason":      schema.StringAttribute{Optional: true, MarkdownDescription: "Why, for history and for whoever approves it."},
			"acknowledge": schema.SetAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "The codes of warnings to accept, such as `managed_elsewhere`."},
			"approval_timeout": schema.StringAttribute{Optional: true,
				MarkdownDescription: "How long an apply waits for an approval, such as `30m`, up to `24h`. By default it does not wait."},
			"id":          schema.StringAttribute{Computed: true, MarkdownDescription: "The two ids, as `producer/consumer`."},
			"producer_id": schema.StringAttribute{Computed: true, MarkdownDescription: "The producer's id."},
			"consumer_id": schema.StringAttribute{Computed: true, MarkdownDescription: "The consumer's id."},
		},
	}
}

func (*grantResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var g grant
	resp.Diagnostics.Append(req.Config.Get(ctx, &g)...)
	if resp.Diagnostics.HasError() {
		return
	}
	invalid := func(attribute, format string, args ...any) {
		resp.Diagnostics.AddAttributeError(path.Root(attribute), "Invalid "+attribute, fmt.Sprintf(format, args...))
	}
	for attribute, value := range map[string]types.String{"producer": g.Producer, "consumer": g.Consumer} {
		if name := value.ValueString(); given(value) && (name == "" || strings.ContainsAny(name, "/ \t\r\n")) {
			invalid(attribute, "%q is not a workspace. Give one name or id, such as net-prod, with no organization before it.", name)
		}
	}
	if given(g.Producer) && g.Producer.ValueString() != "" && strings.EqualFold(g.Producer.ValueString(), g.Consumer.ValueString()) {
		invalid("consumer", "%s is both the producer and the consumer. A workspace can always read its own state, so leave this pair out.", g.Producer.ValueString())
	}
	if wait, err := time.ParseDuration(g.ApprovalTimeout.ValueString()); given(g.ApprovalTimeout) && (err != nil || wait < 0 || wait > maxApproval) {
		invalid("approval_timeout", `%s is not a time from "0" to "24h". Write it with a unit, as in "30m".`, g.ApprovalTimeout)
	}
	for _, code := range g.acknowledged() {
		if !slices.Contains(revokeWarnings, code) {
			invalid("acknowledge", "%q is not a warning that a grant can raise. Use %s.", code, strings.Join(revokeWarnings, " or "))
		}
	}
}

// revokeWarnings is every warning that one grant or revoke can raise.
var revokeWarnings = []string{client.WarningCodeManagedElsewhere, client.WarningCodeReadSeen, client.WarningCodeReadsUnknown}

func given(value types.String) bool { return !value.IsNull() && !value.IsUnknown() }
