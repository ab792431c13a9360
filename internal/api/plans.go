package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
)

type intentJSON struct {
	Intent    string           `json:"intent" enum:"grant,revoke,narrow,align,rules"`
	Producers string           `json:"producers,omitempty" doc:"For all but rules: a selector."`
	Consumers string           `json:"consumers,omitempty" doc:"For grant and revoke: a selector."`
	SameTags  []plan.SameTag   `json:"same_tags,omitempty" doc:"For grant and revoke: pair only workspaces that agree on each entry. An entry is a tag key, whose values must be equal, or a list of tags, of which both must carry the same one."`
	ExpiresAt string           `json:"expires_at,omitempty" doc:"For grant: when the grants end, those in place too. RFC 3339, a date, or never. Left out, end dates stay."`
	To        topology.Sharing `json:"to,omitempty" enum:"explicit,project" doc:"For narrow: the mode, explicit by default."`
	Keep      string           `json:"keep,omitempty" doc:"For narrow and align: a selector of consumers to add to the seen readers."`
	Keeps     []plan.Keep      `json:"keeps,omitempty" doc:"For narrow and align: more consumers to add, each for one producer or for all."`
	Source    string           `json:"source,omitempty" doc:"For rules: the text of a rules file."`
}

// Step is one write.
type Step struct {
	Action       plan.Action      `json:"action" enum:"grant,revoke,set_sharing"`
	Producer     string           `json:"producer" doc:"An id in replies; a name or an id in requests."`
	Consumer     string           `json:"consumer,omitempty" doc:"On a grant or revoke."`
	Sharing      topology.Sharing `json:"sharing,omitempty" enum:"explicit,project,global" doc:"On set_sharing. Left out, the mode stays."`
	Consumers    []string         `json:"consumers,omitzero" doc:"On set_sharing: the whole list. Left out or null, the list stays; [] removes every consumer."`
	Rule         string           `json:"rule,omitempty" doc:"The rule that asks for the step. Ignored in requests."`
	Assumes      *plan.Assumption `json:"assumes,omitempty" doc:"On a plan's set_sharing: the access that it started from. The step stops if it would take access from a workspace that the plan did not show losing it. Left out, the step sets the list whatever it holds."`
	ExpiresAt    *time.Time       `json:"expires_at,omitempty" doc:"On a grant: when Weir is to revoke it. Left out, an end date that the grant has stays."`
	NeverExpires bool             `json:"never_expires,omitempty" doc:"On a grant: remove its end date."`
}

type warningJSON struct {
	ID         string    `json:"id" doc:"Acknowledges this warning alone."`
	Code       string    `json:"code" enum:"read_seen,reads_unknown,visibility_unknown,future_reader,run_active,widens,managed_elsewhere" doc:"Acknowledges every warning of this kind."`
	Message    string    `json:"message"`
	Workspaces []refJSON `json:"workspaces"`
}

type planJSON struct {
	Steps    []Step            `json:"steps" doc:"Can be submitted unchanged."`
	Warnings []warningJSON     `json:"warnings"`
	Notes    []string          `json:"notes" doc:"Which teams lose or gain a state, what was left out, and what else to know. Notes need no acknowledgement."`
	Names    map[string]string `json:"names" doc:"The name of each workspace in the steps, by id."`
}

type planInput struct {
	OrgParams
	AcknowledgeParams
	Format string `query:"format" enum:"json,tfvars" default:"json"`
	Body   intentJSON
}

type terraformInput struct {
	OrgParams
	SelectParams
	KindParams
	AcknowledgeParams
}

func (s *server) planRoutes() {
	tags := []string{tagChanges}
	register(s, huma.Operation{
		OperationID: "create-plan", Method: http.MethodPost, Path: orgPath + "/plans", Tags: tags,
		Summary: "Turn an intent into a plan", Responses: formats[planJSON](s, mediaText), Errors: []int{http.StatusConflict},
		Description: "Writes nothing. With format=tfvars the reply is the plan's result as Terraform variables; acknowledge is for that format.",
	}, s.createPlan)
	register(s, huma.Operation{
		OperationID: "export-terraform", Method: http.MethodGet, Path: orgPath + "/export/terraform", Tags: tags,
		Summary: "Export the sharing of the selected producers as Terraform", Responses: textFormats(mediaText),
		Description: "Refuses a consumer list that is unknown, and asks for visibility_unknown to be acknowledged where one may be partial.",
		Errors:      []int{http.StatusConflict},
	}, s.exportTerraform)
}

func (s *server) createPlan(ctx context.Context, in *planInput) (*formatted, error) {
	p, err := s.plan(ctx, in.Org, plan.Intent(in.Body))
	if err != nil {
		return nil, err
	}
	view, err := s.openForPlan(ctx, in.Org, p)
	if err != nil {
		return nil, err
	}
	if in.Format == "tfvars" {
		code, err := export.TFVars(view.Graph, p.Steps, splitLists(in.Acknowledge), p.Notes...)
		return download(mediaText, view.Org.Name+".auto.tfvars", code), err
	}
	return &formatted{Body: newPlan(view, p)}, nil
}

func (s *server) plan(ctx context.Context, org string, intent plan.Intent) (plan.Plan, error) {
	switch intent.Intent {
	case plan.IntentRules:
		return s.planRules(ctx, org, intent)
	case plan.IntentAlign:
		return s.Plans.PlanAlign(ctx, auth.From(ctx), org, intent)
	}
	return s.Plans.Plan(ctx, auth.From(ctx), org, intent)
}

func (s *server) exportTerraform(ctx context.Context, in *terraformInput) (*formatted, error) {
	sel, err := s.openSelection(ctx, in.Org, in.Select, in.Kind)
	if err != nil {
		return nil, err
	}
	code, err := s.Refetch.ExportTerraform(ctx, sel.View, sel.picked, splitLists(in.Acknowledge))
	return download(mediaText, sel.Org.Name+"-sharing.tf", code), err
}

// openForPlan returns the newest view, as an older one may lack a workspace of the plan. A snapshot first fetches the teams that the plan bears on.
func (s *server) openForPlan(ctx context.Context, org string, p plan.Plan) (*organization.View, error) {
	if s.snapshot != nil {
		if err := s.snapshot.FetchPeopleOfPlan(ctx, p.Steps); err != nil {
			return nil, err
		}
	}
	return s.Catalog.OpenLatest(ctx, auth.From(ctx), org)
}

func newPlan(view *organization.View, p plan.Plan) planJSON {
	names := map[string]string{}
	for _, step := range p.Steps {
		for _, id := range append([]string{step.Producer, step.Consumer}, step.Consumers...) {
			if w, ok := view.Find(id); ok {
				names[id] = w.Name
			}
		}
	}
	return planJSON{Steps: convert(p.Steps, newStep), Warnings: convert(p.Warnings, newWarning), Notes: orEmpty(append(view.People.Effect(p.Steps), p.Notes...)), Names: names}
}

func newStep(s plan.Step) Step { return Step(s) }

func newWarning(w plan.Warning) warningJSON {
	return warningJSON{ID: w.ID, Code: w.Code, Message: w.Message, Workspaces: convert(w.Workspaces, newRef)}
}
