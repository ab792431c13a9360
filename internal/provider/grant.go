package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/weir/weir/client"
)

// grantResource has no session while the provider's settings are unknown, which they never are in an apply.
type grantResource struct{ *session }

var (
	_ resource.ResourceWithConfigure      = (*grantResource)(nil)
	_ resource.ResourceWithImportState    = (*grantResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*grantResource)(nil)
	_ resource.ResourceWithValidateConfig = (*grantResource)(nil)
)

func (r *grantResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.session, _ = req.ProviderData.(*session)
}

func (r *grantResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var g grant
	resp.Diagnostics.Append(req.Plan.Get(ctx, &g)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.grant(ctx, &g, pair{}, &resp.Diagnostics); err != nil {
		resp.Diagnostics.Append(failure("Cannot allow "+g.reading(), err))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, g)...)
}

// Read drops the resource only on a definite answer that the consumer may not read.
func (r *grantResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var g grant
	resp.Diagnostics.Append(req.State.Get(ctx, &g)...)
	if resp.Diagnostics.HasError() || r.session == nil {
		return
	}
	switch answer, exists, err := r.access(ctx, g.pair()); {
	case err != nil:
		resp.Diagnostics.Append(failure("Cannot check the grant for "+g.reading(), err))
	case !exists, answer.Allowed != nil && !*answer.Allowed:
		resp.State.RemoveResource(ctx)
	case answer.Allowed == nil:
		resp.Diagnostics.AddWarning("Weir cannot tell whether a grant is still there", answer.Explanation)
	default:
		resp.Diagnostics.Append(ending(answer)...)
	}
}

// Update grants before it revokes. If the revoke fails, the state keeps the old pair, and the next apply adopts the new one.
func (r *grantResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var before, after grant
	resp.Diagnostics.Append(req.State.Get(ctx, &before)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &after)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if after.ID.IsUnknown() {
		if err := r.grant(ctx, &after, before.pair(), &resp.Diagnostics); err != nil {
			resp.Diagnostics.Append(failure("Cannot allow "+after.reading(), err))
			return
		}
		before.ApprovalTimeout = after.ApprovalTimeout
		if err := r.revoke(ctx, &before); err != nil {
			resp.Diagnostics.Append(failure("Cannot end the grant for "+before.reading(), err))
			return
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, after)...)
}

func (r *grantResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var g grant
	resp.Diagnostics.Append(req.State.Get(ctx, &g)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.revoke(ctx, &g); err != nil {
		resp.Diagnostics.Append(failure("Cannot end the grant for "+g.reading(), err))
	}
}

func (r *grantResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	producer, consumer, _ := strings.Cut(req.ID, "/")
	g := grant{Producer: types.StringValue(producer), Consumer: types.StringValue(consumer), Acknowledge: types.SetNull(types.StringType)}
	var answer *client.Answer
	err := errNotConfigured
	if producer == "" || consumer == "" || strings.Contains(consumer, "/") {
		err = fmt.Errorf("the id %q is not of the form producer/consumer, such as net-prod/app-prod", req.ID)
	} else if r.session != nil {
		if err = r.identify(ctx, &g); err == nil {
			answer, err = r.api.CheckAccess(ctx, r.org, g.pair().producer, g.pair().consumer, nil)
		}
	}
	if err == nil && via(answer) != client.AnswerViaGrant {
		err = fmt.Errorf("there is no such grant. %s", answer.Explanation)
	}
	if err != nil {
		resp.Diagnostics.Append(failure("Cannot import the grant", err))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, g)...)
}

// identify gives g the ids of the workspaces that it names.
func (s *session) identify(ctx context.Context, g *grant) error {
	producer, err := s.fetch(ctx, g.Producer.ValueString())
	if err != nil {
		return err
	}
	consumer, err := s.fetch(ctx, g.Consumer.ValueString())
	if err == nil {
		g.setPair(pair{producer.ID, consumer.ID})
	}
	return err
}

// grant identifies g, and makes or adopts its grant. own is the pair that the resource has had so far, if any.
func (s *session) grant(ctx context.Context, g *grant, own pair, diags *diag.Diagnostics) error {
	if err := s.identify(ctx, g); err != nil {
		return err
	}
	held, unlock := s.held.lock(g.pair())
	defer unlock()
	answer, err := s.api.CheckAccess(ctx, s.org, g.pair().producer, g.pair().consumer, nil)
	switch {
	case err != nil:
	case viaBroad(answer):
		diags.Append(notInForce(answer))
	case via(answer) != client.AnswerViaGrant:
		err = s.write(ctx, g.request(client.StepActionGrant))
	case g.pair() != own:
		diags.Append(adoption(answer))
		diags.Append(ending(answer)...)
	}
	*held = *held || err == nil
	return err
}

// revoke leaves a grant that this apply has given to another resource, as happens when a key or an index moves.
func (s *session) revoke(ctx context.Context, g *grant) error {
	held, unlock := s.held.lock(g.pair())
	defer unlock()
	if *held {
		return nil
	}
	// The same apply may have deleted either workspace, so these are not taken from an earlier fetch.
	for _, id := range []string{g.pair().producer, g.pair().consumer} {
		if _, err := s.api.RefreshWorkspace(ctx, s.org, id, nil); isMissing(err) {
			return nil
		} else if err != nil {
			return err
		}
	}
	answer, err := s.api.CheckAccess(ctx, s.org, g.pair().producer, g.pair().consumer, nil)
	if err != nil || answer.Allowed != nil && via(answer) != client.AnswerViaGrant {
		return err
	}
	r := g.request(client.StepActionRevoke)
	r.reason, r.acknowledge = "Its weir_grant resource is gone from the code.", s.accepted(g, answer.Consumer.Name)
	err = s.write(ctx, r)
	switch {
	case client.ErrorCode(err) != "warnings":
		return err
	case !hasWarning(err, client.WarningCodeReadSeen):
		return fmt.Errorf("what the workspace %s reads is unknown, so it may still need %s: %s",
			answer.Consumer.Name, answer.Producer.Name, cutOffAdvice(client.WarningCodeReadsUnknown))
	}
	return fmt.Errorf("the workspace %s is still seen to read %s, and its next run would fail: %s",
		answer.Consumer.Name, answer.Producer.Name, cutOffAdvice(client.WarningCodeReadSeen))
}

func hasWarning(err error, code string) bool {
	refusal, ok := errors.AsType[*client.Problem](err)
	return ok && slices.ContainsFunc(refusal.Warnings, func(w client.Warning) bool { return w.Code == code })
}
