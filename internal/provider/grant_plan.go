package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/weir/weir/client"
)

// ModifyPlan shows what Weir would say to the apply. A change of names is never a replacement: whether they
// still mean the same workspaces may not be known until the apply, and a replacement would revoke first.
func (r *grantResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var before, after *grant
	resp.Diagnostics.Append(req.State.Get(ctx, &before)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &after)...)
	if resp.Diagnostics.HasError() {
		return
	}
	if before != nil && after != nil && before.Producer.Equal(after.Producer) && before.Consumer.Equal(after.Consumer) {
		after.setPair(before.pair())
		resp.Diagnostics.Append(resp.Plan.Set(ctx, after)...)
		return
	}
	if r.session == nil {
		return
	}
	var next pair
	if after != nil && given(after.Producer) && given(after.Consumer) {
		next = r.previewGrant(ctx, after, before == nil, &resp.Diagnostics)
	}
	if before != nil && next != before.pair() {
		r.previewRevoke(ctx, before, after != nil && next == pair{}, &resp.Diagnostics)
	}
}

// previewGrant returns the pair that the names mean today, or none if one is not there yet.
func (s *session) previewGrant(ctx context.Context, g *grant, isNew bool, diags *diag.Diagnostics) pair {
	producer, consumer := g.Producer.ValueString(), g.Consumer.ValueString()
	plan, refusal := s.preview(ctx, client.StepActionGrant, pair{producer, consumer})
	switch code := client.ErrorCode(refusal); {
	case isMissing(refusal):
		diags.AddWarning("A workspace does not exist yet for "+g.reading(), refusal.Error()+" If this apply makes it, there is nothing to do, as long as the grant depends on it.")
		return pair{}
	case refusal != nil && code != "sharing_broad":
		diags.Append(failure("Cannot allow "+g.reading(), refusal))
		return pair{}
	}
	answer, err := s.api.CheckAccess(ctx, s.org, producer, consumer, nil)
	switch {
	// The preview may just have discovered a workspace, which answers can lack for a second.
	case isMissing(err):
		return pair{}
	case err != nil:
		diags.Append(failure("Cannot allow "+g.reading(), err))
		return pair{}
	case viaBroad(answer):
		diags.Append(notInForce(answer))
	case refusal != nil:
		diags.AddWarning("The apply cannot allow "+g.reading()+" as things stand", refusal.Error())
	case via(answer) == client.AnswerViaGrant && isNew:
		diags.Append(adoption(answer))
		diags.Append(ending(answer)...)
	case via(answer) != client.AnswerViaGrant:
		open := slices.DeleteFunc(plan.Warnings, func(w client.Warning) bool { return slices.Contains(g.acknowledged(), w.Code) })
		if len(open) > 0 {
			diags.AddWarning("Weir warns against allowing "+g.reading(), unacknowledged(open))
		}
	}
	return pair{*answer.Producer.ID, *answer.Consumer.ID}
}

// previewRevoke only warns, as the same apply may give the grant to another resource.
func (s *session) previewRevoke(ctx context.Context, g *grant, maybeRenamed bool, diags *diag.Diagnostics) {
	plan, err := s.preview(ctx, client.StepActionRevoke, g.pair())
	if isMissing(err) || client.ErrorCode(err) == "sharing_broad" {
		return
	} else if err != nil {
		diags.Append(failure("Cannot plan to end the grant for "+g.reading(), err))
		return
	}
	for _, w := range plan.Warnings {
		detail := w.Message
		switch {
		case w.Code == client.WarningCodeManagedElsewhere:
		case !slices.Contains(s.accepted(g, w.Workspaces[len(w.Workspaces)-1].Name), w.Code):
			detail += " The apply will stop here: " + cutOffAdvice(w.Code) + "."
		case w.Code == client.WarningCodeReadsUnknown:
			detail += " Apply this plan only if you know that it no longer needs the grant."
		default:
			detail += " That is fine if this apply also removes the read. If not, do not apply this plan."
		}
		if maybeRenamed {
			detail += " Nothing is revoked if the new values turn out to mean the same two workspaces, as after a rename."
		}
		diags.AddWarning("This plan ends the grant for "+g.reading(), detail)
	}
}

// cutOffAdvice says how to get past a warning that stops a revoke.
func cutOffAdvice(code string) string {
	first := "remove that read and apply its workspace first"
	if code == client.WarningCodeReadsUnknown {
		first = "scan the code that its workspace runs first"
	}
	return first + ", or put this resource back with acknowledge = [\"" + code + "\"], apply, and remove it again"
}

// accepted lists the warnings that do not stop the revoke of g. Weir cannot see that the same apply removes
// the read, so approving the plan is enough, unless this is known to be a run of another workspace.
func (s *session) accepted(g *grant, consumerName string) []string {
	if s.running == "" || strings.EqualFold(s.running, consumerName) {
		return revokeWarnings
	}
	codes := append(g.acknowledged(), client.WarningCodeManagedElsewhere)
	if slices.Contains(codes, client.WarningCodeReadSeen) {
		// Whoever accepts cutting off a reader accepts cutting off a possible one.
		codes = append(codes, client.WarningCodeReadsUnknown)
	}
	return codes
}

func (s *session) preview(ctx context.Context, action string, p pair) (*client.Plan, error) {
	steps := []client.Step{{Action: action, Producer: p.producer, Consumer: p.consumer}}
	return s.api.PreviewSteps(ctx, s.org, client.PreviewRequest{Steps: steps}, nil)
}

// adoption names the pair in its summary, as Terraform shows only one of the warnings that have the same.
func adoption(a *client.Answer) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Adopting the grant for "+a.Consumer.Name+" to read "+a.Producer.Name,
		a.Consumer.Name+" is on the consumer list of "+a.Producer.Name+" already. This resource takes that grant over, so destroying the resource revokes it.")
}

// ending tells of an end date. Someone set it on purpose, so the resource never removes it.
func ending(a *client.Answer) diag.Diagnostics {
	if a.ExpiresAt.IsZero() {
		return nil
	}
	return diag.Diagnostics{diag.NewWarningDiagnostic("The grant for "+a.Consumer.Name+" to read "+a.Producer.Name+" has an end date",
		"It ends on "+a.ExpiresAt.UTC().Format("2 Jan 2006, 15:04 UTC")+", whatever this resource says. "+
			"To keep it, ask an editor of "+a.Producer.Name+" to run: weir grant "+a.Producer.Name+" "+a.Consumer.Name+" --for forever")}
}

func notInForce(a *client.Answer) diag.Diagnostic {
	return diag.NewWarningDiagnostic(a.Producer.Name+" is shared broadly", a.Consumer.Name+" can read "+a.Producer.Name+" through "+via(a)+
		" sharing, under which no consumer list is in force. If the producer is narrowed without it, the next plan makes the grant.")
}
