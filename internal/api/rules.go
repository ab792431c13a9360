package api

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/reconcile"
)

const tagRules = "Rules"

type rulesVersionJSON struct {
	Version int       `json:"version" doc:"Counts from 1."`
	Source  string    `json:"source"`
	By      string    `json:"by" doc:"The admin who saved it, on whose rights its automatic rules run."`
	At      time.Time `json:"at"`
}

type diagnosticJSON struct {
	Line    int    `json:"line"`
	Column  int    `json:"column" doc:"In characters, from 1."`
	Message string `json:"message"`
}

type rulesApplyJSON struct {
	Source      string   `json:"source" doc:"The text of a rules file."`
	Base        *int     `json:"base,omitempty" minimum:"0" doc:"The version that was in force at the plan, 0 for none. Left out, any will do."`
	Steps       []Step   `json:"steps,omitempty" doc:"Steps of the file's plan. Left out, the file is only saved."`
	Reason      string   `json:"reason,omitempty" doc:"Why, for history."`
	Acknowledge []string `json:"acknowledge,omitempty" doc:"Codes or ids of warnings."`
}

type rulesAppliedJSON struct {
	Rules  rulesVersionJSON `json:"rules"`
	Change *changeJSON      `json:"change" doc:"Null if there were no steps."`
}

type rulesText struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Version     string `header:"Weir-Rules-Version" doc:"The version in force, or 0 if none was ever saved."`
	Body        []byte
}

type rulesVersionsInput struct {
	OrgParams
	PageParams
}

type saveRulesInput struct {
	OrgParams
	Base    string `query:"base" pattern:"^[0-9]{1,9}$" patternDescription:"a version number" doc:"The version that was edited, 0 for none. Left out, any will do."`
	RawBody []byte `contentType:"text/plain"`
}

type applyRulesInput struct {
	OrgParams
	Body rulesApplyJSON
}

type rulesAppliedReply struct {
	Status int
	Body   rulesAppliedJSON
}

func (s *server) rulesRoutes() {
	const path = orgPath + "/rules"
	tags := []string{tagRules}
	register(s, huma.Operation{
		OperationID: "get-rules", Method: http.MethodGet, Path: path, Tags: tags,
		Summary: "Get the rules file", Responses: textFormats(mediaText),
	}, s.getRules)
	register(s, huma.Operation{
		OperationID: "list-rules-versions", Method: http.MethodGet, Path: path + "/versions", Tags: tags,
		Summary: "List the versions of the rules file, newest first",
	}, s.listRulesVersions)
	register(s, huma.Operation{
		OperationID: "save-rules", Method: http.MethodPut, Path: path, Tags: tags, Errors: []int{http.StatusConflict},
		Summary:     "Save the rules file",
		Description: "For admins. What the rules ask for is then proposed or, under an automatic rule, applied. A bad file changes nothing.",
	}, s.saveRules)
	// An empty file is valid, and has no rules.
	s.api.OpenAPI().Paths[path].Put.RequestBody.Required = false

	applied := map[string]*huma.MediaType{mediaJSON: {Schema: schemaOf[rulesAppliedJSON](s)}}
	register(s, huma.Operation{
		OperationID: "apply-rules", Method: http.MethodPost, Path: path + "/apply", Tags: tags, Errors: []int{http.StatusConflict},
		Summary:     "Save the rules file and apply its plan",
		Description: "For admins. The file and the change are stored together or not at all. A step that the file's plan lacks is refused with plan_stale.",
		Responses: map[string]*huma.Response{
			"200": {Description: "Saved, applied and read back"},
			"202": {Description: "Saved, and still running after 10 seconds", Content: applied},
			"502": {Description: "Saved, and the change failed in whole or in part", Content: map[string]*huma.MediaType{
				mediaJSON: applied[mediaJSON], httpguard.ProblemType: {Schema: schemaOf[problemJSON](s)},
			}},
		},
	}, s.applyRules)
}

func (s *server) getRules(ctx context.Context, in *OrgParams) (*rulesText, error) {
	saved, err := s.Rules.Get(ctx, auth.From(ctx), in.Org)
	return &rulesText{ContentType: mediaText + "; charset=utf-8", Version: strconv.Itoa(saved.Version), Body: []byte(saved.Source)}, err
}

func (s *server) listRulesVersions(ctx context.Context, in *rulesVersionsInput) (*reply[List[rulesVersionJSON]], error) {
	versions, err := s.Rules.Versions(ctx, auth.From(ctx), in.Org)
	if err != nil {
		return nil, err
	}
	list, err := listOf(versions, in.PageParams, func(v reconcile.Saved) string { return strconv.Itoa(v.Version) }, newRulesVersion)
	return &reply[List[rulesVersionJSON]]{list}, err
}

// planRules refuses the fields of other intents: whoever sent one expects it to limit the plan.
func (s *server) planRules(ctx context.Context, org string, in plan.Intent) (plan.Plan, error) {
	if in.Producers != "" || in.Consumers != "" || len(in.SameTags) > 0 || in.To != "" || in.Keep != "" {
		return plan.Plan{}, problem.New(problem.Invalid, "invalid_intent", "A rules intent has only one field, source, which is the text of a rules file. Remove the others.")
	}
	return s.Rules.Plan(ctx, auth.From(ctx), org, in.Source)
}

// swallowedRule matches a file of one line whose comment holds a rule, which is what curl -d makes of a commented file.
var swallowedRule = regexp.MustCompile(`^[^\r\n]*(#|//)[^\r\n]*(share|forbid)\s*"[^"\r\n]*"\s*\{[^\r\n]*$`)

func (s *server) saveRules(ctx context.Context, in *saveRulesInput) (*reply[rulesVersionJSON], error) {
	if swallowedRule.Match(in.RawBody) {
		return nil, invalidRequest("Nothing was saved: the file has no line ends, so a comment hides the rules after it. " +
			"curl -d removes line ends; send the file with --data-binary.")
	}
	var base *int
	if version, err := strconv.Atoi(in.Base); err == nil {
		base = &version
	}
	saved, err := s.Rules.Save(ctx, auth.From(ctx), in.Org, string(in.RawBody), base)
	return &reply[rulesVersionJSON]{newRulesVersion(saved)}, err
}

func (s *server) applyRules(ctx context.Context, in *applyRulesInput) (*rulesAppliedReply, error) {
	saved, submitted, err := s.Rules.Apply(ctx, auth.From(ctx), in.Org, in.Body.Source, in.Body.Base, change.Request{
		Steps:  convert(in.Body.Steps, func(s Step) plan.Step { return plan.Step(s) }),
		Reason: in.Body.Reason, Acknowledge: splitLists(in.Body.Acknowledge),
	})
	if err != nil {
		return nil, err
	}
	out := &rulesAppliedReply{Status: http.StatusOK, Body: rulesAppliedJSON{Rules: newRulesVersion(saved)}}
	if submitted != nil {
		result := s.awaitChange(ctx, *submitted)
		out.Status, out.Body.Change = result.Status, &result.Body
	}
	return out, nil
}

func newRulesVersion(saved reconcile.Saved) rulesVersionJSON {
	return rulesVersionJSON{Version: saved.Version, Source: saved.Source, By: saved.By, At: saved.At.UTC()}
}

func diagnosticsOf(err error) []diagnosticJSON {
	mistakes, ok := errors.AsType[*rules.Error](err)
	if !ok {
		return nil
	}
	return convert(mistakes.Diagnostics, func(d rules.Diagnostic) diagnosticJSON { return diagnosticJSON(d) })
}
