package changes

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/consent"
)

// endField is the part of the plan's form that says when its grants end.
type endField struct {
	Date string
	// Never is the box that removes end dates. OfferNever says that there may be one to remove.
	Never, OfferNever bool
}

func readEndField(p *ui.Page) *endField {
	field := &endField{Date: p.Value("expires_at"), Never: p.Value("never_expires") != ""}
	if field.Date == plan.Never {
		field.Date, field.Never = "", true
	}
	field.OfferNever = field.Never
	return field
}

// text is what plan.ParseEnd reads.
func (e *endField) text() (string, error) {
	switch {
	case e.Never && e.Date != "":
		return "", problem.New(problem.Invalid, "invalid_expiry", "You gave an end date and also asked to remove it. Clear one of the two.")
	case e.Never:
		return plan.Never, nil
	}
	return e.Date, nil
}

// dateDraft gives the grants of a plan that comes from no intent the end that the form asks for.
func (s *server) dateDraft(p *ui.Page, d *draft) error {
	if d.End != nil || d.Follows.Undo != "" || !d.hasSteps() || !slices.ContainsFunc(d.Plan.Steps, func(s plan.Step) bool { return s.Action == plan.Grant }) {
		return nil
	}
	// Without the date that was asked for, the plan must not be applied.
	undated := *d.Plan
	d.Plan, d.End = nil, readEndField(p)
	d.End.OfferNever = d.End.Never || slices.ContainsFunc(undated.Steps, func(s plan.Step) bool { return s.ExpiresAt != nil || hasEnd(p.View.Graph, s) })
	text, err := d.End.text()
	if err != nil {
		return err
	}
	if text == "" {
		return d.set(undated, nil)
	}
	end, err := plan.ParseEnd(text)
	if err != nil {
		return err
	}
	dated, err := s.Changes.Preview(p.Ctx, p.Who, p.Org, plan.Until(undated.Steps, end))
	if err != nil {
		return err
	}
	// Of the notes so far, keep those that the steps alone do not give. The rest depend on the date.
	alone, err := plan.Validate(p.View.Graph, undated.Steps, p.View.Policy)
	if err == nil {
		dated.Notes = append(topology.Without(undated.Notes, alone.Notes), dated.Notes...)
	}
	return d.set(dated, nil)
}

func hasEnd(g *topology.Graph, s plan.Step) bool {
	producer, ok := g.Find(s.Producer)
	return ok && slices.ContainsFunc(producer.Grants, func(grant topology.Grant) bool { return grant.ConsumerID == s.Consumer && grant.ExpiresAt != nil })
}

// digest stands for the steps on screen. It leaves out their end date, which is a field of the same form and needs no preview.
// A date that brings more grants into the plan changes the digest, so those are shown first.
func (d *draft) digest() string {
	if d.End == nil {
		return consent.Digest(d.Plan.Steps)
	}
	return consent.Digest(plan.Until(d.Plan.Steps, plan.End{Never: true}))
}
