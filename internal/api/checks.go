package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// ensurePatience is how long one request waits for grants. It is shorter than what proxies allow.
const ensurePatience = 15 * time.Second

type checkRequestJSON struct {
	Scans     []scan.Scan    `json:"scans" required:"false" doc:"All the workspaces that change together, as weir scan --dry-run --json prints them."`
	Base      []scan.Scan    `json:"base,omitempty" doc:"Scans of the code before the change. They stand in for the recorded ones."`
	Unchanged []string       `json:"unchanged,omitempty" doc:"The workspaces in scans whose code the change does not touch."`
	Plan      *tfplan.Digest `json:"plan,omitempty" doc:"What a Terraform plan does to sharing and outputs."`
}

type checkCodeInput struct {
	OrgParams
	Body checkRequestJSON
}

type verdictJSON struct {
	Passed   bool               `json:"passed" doc:"Whether there is no error."`
	Problems []checkProblemJSON `json:"problems" doc:"At most 1,000, errors first."`
	Errors   int                `json:"errors" doc:"Also counts those that are not listed."`
	Warnings int                `json:"warnings"`
	Old      int                `json:"old" doc:"How many of the warnings are not new."`
	Notes    []string           `json:"notes" doc:"The limits of this verdict."`
}

type checkProblemJSON struct {
	Code       verdict.Code      `json:"code" enum:"access_missing,forbidden,producer_missing,producer_empty,output_missing,output_in_use,output_hidden,reader_cut_off,apply_order,cycle,unresolved"`
	Severity   verdict.Severity  `json:"severity" enum:"error,warning"`
	New        bool              `json:"new" doc:"False if the old code has the problem too. It is then a warning."`
	Group      int               `json:"group" doc:"The same for the repeats of one problem, at other places or in other workspaces."`
	Message    string            `json:"message"`
	Fix        string            `json:"fix"`
	URL        *string           `json:"url" doc:"The page at which the fix can be made."`
	Producer   *refJSON          `json:"producer"`
	Consumer   *refJSON          `json:"consumer"`
	Output     *string           `json:"output"`
	Repository *string           `json:"repository" doc:"With file and line, the consumer's position."`
	File       *string           `json:"file"`
	Line       *int              `json:"line"`
	Cause      *verdict.Position `json:"cause,omitempty" doc:"The output or the declaration that is to blame."`
	Unseen     []verdict.Unseen  `json:"unseen,omitempty" doc:"The workspaces that may be hurt, as their reads are not known."`
}

type runCheckJSON struct {
	ID             string         `json:"id"`
	Workspace      refJSON        `json:"workspace"`
	Stage          string         `json:"stage" example:"pre_plan"`
	Enforcement    string         `json:"enforcement" example:"advisory"`
	Speculative    bool           `json:"speculative"`
	RunID          string         `json:"run_id"`
	RunURL         *string        `json:"run_url"`
	Commit         *string        `json:"commit"`
	PullRequestURL *string        `json:"pull_request_url"`
	Status         verdict.Status `json:"status" enum:"running,passed,failed,unjudged"`
	Message        string         `json:"message"`
	Verdict        *verdictJSON   `json:"verdict" doc:"Null while it is running. In a list it has only its first problem."`
	Undelivered    *string        `json:"undelivered" doc:"Why upstream did not take the verdict, or has yet to."`
	CreatedAt      time.Time      `json:"created_at"`
	FinishedAt     *time.Time     `json:"finished_at"`
}

type runChecksInput struct {
	OrgParams
	Workspace string `query:"workspace" doc:"A name or an id."`
	Status    string `query:"status" enum:"running,passed,failed,unjudged"`
	PageParams
}

type runCheckInput struct {
	OrgParams
	ID string `path:"id"`
}

type ensuredJSON struct {
	Workspace refJSON         `json:"workspace"`
	Ready     bool            `json:"ready" doc:"Whether no grant is still applying or waiting for a person."`
	Grants    []owedGrantJSON `json:"grants" doc:"The grants to this workspace that rules have made or ask for."`
	Notes     []string        `json:"notes"`
}

type owedGrantJSON struct {
	Producer refJSON            `json:"producer"`
	Rule     string             `json:"rule"`
	Status   reconcile.Standing `json:"status" enum:"granted,applying,proposed,awaiting_code,rejected"`
	ChangeID *string            `json:"change_id"`
}

func (s *server) checkRoutes() {
	tags := []string{tagWorkspaces}
	register(s, huma.Operation{
		OperationID: "check-code", Method: http.MethodPost, Path: orgPath + "/checks", Tags: tags,
		Summary: "Judge code that is not merged or applied yet", Description: "For viewers. It records nothing, and answers 200 whether or not the code passes.",
	}, func(ctx context.Context, in *checkCodeInput) (*reply[verdictJSON], error) {
		v, err := s.Checks.Check(ctx, auth.From(ctx), in.Org, verdict.Case{Scans: in.Body.Scans, Base: in.Body.Base, Unchanged: in.Body.Unchanged, Plan: in.Body.Plan})
		return &reply[verdictJSON]{newVerdict(v)}, err
	})
	register(s, huma.Operation{
		OperationID: "list-checks", Method: http.MethodGet, Path: orgPath + "/checks", Tags: tags,
		Summary: "List the run task's checks of the last 30 days, newest first",
	}, func(ctx context.Context, in *runChecksInput) (*reply[List[runCheckJSON]], error) {
		page, err := s.Checks.List(ctx, auth.From(ctx), in.Org, in.Workspace, verdict.Status(in.Status), in.page())
		return &reply[List[runCheckJSON]]{newList(page, newRunCheck)}, err
	})
	register(s, huma.Operation{
		OperationID: "get-check", Method: http.MethodGet, Path: orgPath + "/checks/{id}", Tags: tags, Summary: "Get one of the run task's checks",
	}, func(ctx context.Context, in *runCheckInput) (*reply[runCheckJSON], error) {
		c, err := s.Checks.Get(ctx, auth.From(ctx), in.Org, in.ID)
		return &reply[runCheckJSON]{newRunCheck(c)}, err
	})
	register(s, huma.Operation{
		OperationID: "ensure-workspace", Method: http.MethodPost, Path: workspacePath + "/ensure", Tags: tags,
		Summary:     "Have the rules give a new workspace its access now",
		Description: "For viewers. It discovers the workspace, and waits up to 15 seconds for the grants of automatic rules. Call it again while one is applying.",
		Errors:      []int{http.StatusConflict, http.StatusBadGateway, http.StatusServiceUnavailable},
	}, func(ctx context.Context, in *WorkspaceParams) (*reply[ensuredJSON], error) {
		e, err := s.Rules.Ensure(ctx, auth.From(ctx), in.Org, in.Workspace, ensurePatience)
		return &reply[ensuredJSON]{ensuredJSON{
			Workspace: newRef(e.Workspace), Ready: e.Ready(), Notes: orEmpty(e.Notes),
			Grants: convert(e.Grants, func(o reconcile.Owed) owedGrantJSON {
				return owedGrantJSON{newRef(o.Producer), o.Rule, o.Standing, orNull(o.ChangeID)}
			}),
		}}, err
	})
}

// VerdictDocument is a verdict as the API sends it, for a command that prints JSON.
func VerdictDocument(v verdict.Verdict) any { return newVerdict(v) }

func newVerdict(v verdict.Verdict) verdictJSON {
	return verdictJSON{Passed: v.Passed, Errors: v.Errors, Warnings: v.Warnings, Old: v.Old, Notes: orEmpty(v.Notes), Problems: convert(v.Problems, func(p verdict.Problem) checkProblemJSON {
		return checkProblemJSON{
			Code: p.Code, Severity: p.Severity, New: p.New, Group: p.Group, Message: p.Message, Fix: p.Fix, URL: orNull(p.URL),
			Producer: optionalRef(p.Producer), Consumer: optionalRef(p.Consumer),
			Output: orNull(p.Output), Repository: orNull(p.Repository), File: orNull(p.File), Line: orNull(p.Line), Cause: p.Cause, Unseen: p.Unseen,
		}
	})}
}

func newRunCheck(c verdict.Check) runCheckJSON {
	r := c.Run
	j := runCheckJSON{
		ID: c.ID, Workspace: newRef(r.Workspace), Stage: r.Stage, Enforcement: r.Enforcement, Speculative: r.Speculative,
		RunID: r.RunID, RunURL: orNull(r.RunURL), Commit: orNull(r.Commit), PullRequestURL: orNull(r.PullRequestURL),
		Status: c.Status, Message: c.Message(), Undelivered: orNull(c.Undelivered), CreatedAt: c.CreatedAt.UTC(), FinishedAt: optionalTime(c.FinishedAt),
	}
	if c.Verdict != nil {
		j.Verdict = new(newVerdict(*c.Verdict))
	}
	return j
}
