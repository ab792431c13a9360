package changes

import (
	"cmp"
	"errors"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/ui"
)

// draft is the plan that an address asks for, or as much as there is to say in its place.
type draft struct {
	Title, Lead string
	// Form is set where the plan comes from fields that can be changed on the page.
	Form *planForm
	// Plan is nil while the form is incomplete or the plan is refused.
	Plan *plan.Plan
	// Follows names the change that the plan takes back or tries again.
	Follows change.Follows
	// DefaultReason stands in for one that the person does not give.
	DefaultReason string
	// End is set where the plan's grants can be given an end date.
	End *endField
	// Offers are other plans that may do what this one cannot.
	Offers []ui.Tab
}

// planForm holds the fields of an intent, or of a set_sharing step, and what is wrong with each.
type planForm struct {
	Kind   string
	Values map[string]string
	Errs   map[string]error
	// Gone counts the picked workspaces that no longer exist.
	Gone int
}

const setSharing = string(plan.SetSharing)

// draftPlan works out the plan of the page's address. A refusal comes with a draft that can still be shown.
func (s *server) draftPlan(p *ui.Page) (*draft, error) {
	d := &draft{Title: "Plan", Lead: "Nothing changes until the plan is applied."}
	var err error
	switch {
	case p.Value("undo") != "":
		err = s.draftUndo(p, d)
	case p.Value("retry") != "":
		err = s.draftRetry(p, d)
	case p.Value("reviewed") != "":
		err = s.draftReviewed(p, d)
	case p.Value("finding") != "":
		err = s.draftFix(p, d)
	case p.Value("action") == setSharing:
		err = s.draftSharing(p, d)
	case p.Value("action") != "":
		err = s.draftPair(p, d)
	default:
		err = s.draftIntent(p, d)
	}
	if err == nil {
		err = s.dateDraft(p, d)
	}
	if err == nil && d.Plan != nil {
		// Planning may have fetched workspaces that the page's graph lacks.
		p.View, err = s.Catalog.OpenLatest(p.Ctx, p.Who, p.Org)
	}
	return d, err
}

func (d *draft) set(valid plan.Plan, err error) error {
	if err == nil {
		d.Plan = &valid
	}
	return err
}

func (s *server) draftFix(p *ui.Page, d *draft) error {
	f, err := s.Triage.Finding(p.Ctx, p.View, p.Value("finding"))
	switch {
	case err != nil:
		return err
	case f.Fix == nil:
		return problem.New(problem.Conflict, "no_mend", "Weir cannot fix this finding for you. %s", f.Advice)
	}
	d.Title, d.Lead = f.Fix.Label, f.Message
	if in := f.Fix.Intent; in != nil {
		d.Offers = []ui.Tab{{Label: "Keep more consumers", Href: replan(p.Frame, "intent", in.Intent, "producers", in.Producers, "keep", in.Keep)}}
		return d.set(s.Changes.Plan(p.Ctx, p.Who, p.Org, *in))
	}
	return d.set(s.Changes.Preview(p.Ctx, p.Who, p.Org, f.Fix.Steps))
}

func (s *server) draftPair(p *ui.Page, d *draft) error {
	action := p.Value("action")
	if action != "admit" {
		step := plan.Step{Action: plan.Action(action), Producer: p.Value("producer"), Consumer: p.Value("consumer")}
		err := d.set(s.Changes.Preview(p.Ctx, p.Who, p.Org, []plan.Step{step}))
		if step.Action == plan.Grant || step.Action == plan.Revoke {
			d.Title = ui.Sentence(action) + " access"
		}
		if producer, consumer, unknown := namedPair(p); unknown == nil {
			d.offerExplicit(p, step.Action, producer, consumer)
			if step.Action == plan.Grant && p.View.Via(producer, consumer) == topology.ViaGrant {
				d.Title = "Change when access ends"
			}
		}
		return err
	}
	d.Title = "Let one more consumer in"
	producer, consumer, err := namedPair(p)
	if err != nil {
		return err
	}
	steps := plan.Admit(p.View.Graph, producer, consumer)
	if len(steps) == 0 {
		return d.set(plan.Plan{Notes: []string{p.View.Access(producer, consumer).Explanation}}, nil)
	}
	if producer.Sharing.Broad() {
		d.Lead = "Sharing becomes explicit, with the project’s current members and " + consumer.Name +
			" as consumers. Nobody loses access, but a workspace that joins the project later needs a grant."
	}
	return d.set(s.Changes.Preview(p.Ctx, p.Who, p.Org, steps))
}

func namedPair(p *ui.Page) (producer, consumer *topology.Workspace, err error) {
	producer, err = p.View.Workspace(p.Value("producer"))
	if err == nil {
		consumer, err = p.View.Workspace(p.Value("consumer"))
	}
	return producer, consumer, err
}

// offerExplicit adds the way round broad sharing, under which a consumer list cannot be changed.
func (d *draft) offerExplicit(p *ui.Page, action plan.Action, producer, consumer *topology.Workspace) {
	switch admitted := p.View.Via(producer, consumer) != ""; {
	case !producer.Sharing.Broad():
	case action == plan.Grant && !admitted:
		d.Offers = append(d.Offers, ui.Tab{
			Label: "Share with the project’s members and " + consumer.Name,
			Href:  replan(p.Frame, "action", "admit", "producer", producer.ID, "consumer", consumer.ID),
		})
	case admitted:
		d.Offers = append(d.Offers, ui.Tab{Label: "Narrow " + producer.Name, Href: replan(p.Frame, "intent", plan.IntentNarrow, "producers", selector.NameTerm(producer))})
	}
}

func (s *server) draftSharing(p *ui.Page, d *draft) error {
	d.Title, d.Form = "Change access", newPlanForm(p, setSharing, "producer", "sharing", "consumers")
	form := d.Form
	if form.Values["producer"] == "" {
		return nil
	}
	if w, ok := p.View.Find(form.Values["producer"]); ok {
		form.Values["producer"] = w.Name
	}
	step := plan.Step{Action: plan.SetSharing, Producer: p.Value("producer"), Sharing: topology.Sharing(form.Values["sharing"])}
	if step.Sharing == "" {
		return nil
	}
	if source := form.Values["consumers"]; source != "" {
		if err := form.validate("consumers"); err != nil {
			return err
		}
		consumers, err := p.View.SelectToChange(source)
		if err != nil {
			return err
		}
		if len(consumers) == 0 {
			form.Errs["consumers"] = problem.New(problem.Invalid, "no_match", "No workspace matches this selector. To take every grant away, use Revoke.")
			return form.Errs["consumers"]
		}
		step.Consumers = []string{}
		for _, w := range consumers {
			if w.Name != form.Values["producer"] {
				step.Consumers = append(step.Consumers, w.ID)
			}
		}
	}
	return d.set(s.Changes.Preview(p.Ctx, p.Who, p.Org, []plan.Step{step}))
}

func (s *server) draftIntent(p *ui.Page, d *draft) error {
	kind, selectors, others := p.Value("intent"), []string{"producers", "consumers"}, []string{"same_tags"}
	valid := kind == plan.IntentGrant || kind == plan.IntentRevoke || kind == plan.IntentNarrow
	if kind == plan.IntentNarrow {
		selectors, others = []string{"producers"}, []string{"to", "keep"}
	} else if !valid {
		kind = plan.IntentGrant
	}
	form := newPlanForm(p, kind, append(others, selectors...)...)
	d.Title, d.Form = "Change access", form
	if kind == plan.IntentGrant {
		d.End = readEndField(p)
		d.End.OfferNever = true
	}
	form.fillProducers(p)
	for _, name := range selectors {
		// An empty field is a mistake only once the form has been sent.
		if !valid || form.Values[name] == "" && !p.URL.Query().Has(name) {
			return nil
		}
	}
	if form.Values["keep"] != "" {
		selectors = append(selectors, "keep")
	}
	if err := form.validate(selectors...); err != nil {
		return err
	}
	v := form.Values
	in := plan.Intent{Intent: kind, Producers: v["producers"], Consumers: v["consumers"], To: topology.Sharing(v["to"]), Keep: v["keep"]}
	in.SameTags = plan.ParseSameTags(v["same_tags"])
	if d.End != nil {
		var err error
		if in.ExpiresAt, err = d.End.text(); err != nil {
			return err
		}
	}
	err := d.set(s.Changes.Plan(p.Ctx, p.Who, p.Org, in))
	producer, consumer := onlyWorkspace(p, in.Producers), onlyWorkspace(p, in.Consumers)
	if problem.Code(err) == "reads_off" {
		offer := ui.Tab{Label: "Name the consumers yourself", Href: replan(p.Frame, "action", setSharing)}
		if producer != nil {
			offer.Href = replan(p.Frame, "action", setSharing, "producer", producer.ID)
		}
		d.Offers = append(d.Offers, offer)
	} else if producer != nil && consumer != nil && kind != plan.IntentNarrow {
		d.offerExplicit(p, plan.Action(kind), producer, consumer)
	}
	return err
}

// onlyWorkspace is the workspace that a selector picks, if it picks exactly one.
func onlyWorkspace(p *ui.Page, source string) *topology.Workspace {
	if picked, _ := p.View.Select(source, nil); len(picked) == 1 {
		return picked[0]
	}
	return nil
}

func newPlanForm(p *ui.Page, kind string, fields ...string) *planForm {
	form := &planForm{Kind: kind, Values: map[string]string{}, Errs: map[string]error{}}
	for _, name := range fields {
		form.Values[name] = p.Value(name)
	}
	return form
}

// fillProducers turns the workspaces that were picked in a table or on the graph into a selector.
func (form *planForm) fillProducers(p *ui.Page) {
	var picked []*topology.Workspace
	for _, id := range p.Values("workspace") {
		if w, ok := p.View.Find(id); ok {
			picked = append(picked, w)
		} else {
			form.Gone++
		}
	}
	if picked != nil {
		form.Values["producers"] = cmp.Or(form.Values["producers"], selector.NameTerm(picked...))
	}
}

// validate parses selectors ahead of the planner, so that each mistake can be shown at its field.
func (form *planForm) validate(fields ...string) error {
	var all error
	for _, name := range fields {
		if _, err := selector.ParseStrict(form.Values[name]); err != nil {
			form.Errs[name], all = err, errors.Join(all, err)
		}
	}
	return all
}

// replan is the address of another plan, with the same way back as this one.
func replan(f *ui.Frame, pairs ...string) string {
	return f.Href("/plan", append(pairs, "return", f.URL.Query().Get("return"))...)
}
