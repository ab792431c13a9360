package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
)

const (
	// statusClientLeft is for the access log only.
	statusClientLeft = 499
	maxFaults        = 10
	unknownField     = "there is no such field; check its spelling"
)

type problemJSON struct {
	httpguard.Document
	Warnings    []warningJSON    `json:"warnings,omitempty" doc:"With the code warnings: those that are not acknowledged yet."`
	Errors      []faultJSON      `json:"errors,omitempty" doc:"With the code invalid_request: what is wrong, and where."`
	Diagnostics []diagnosticJSON `json:"diagnostics,omitempty" doc:"With the code invalid_rules: each mistake in the file."`
}

type faultJSON struct {
	Location string `json:"location" example:"body.steps[0].action"`
	Message  string `json:"message"`
}

func (p *problemJSON) Error() string             { return p.Detail }
func (p *problemJSON) GetStatus() int            { return p.Status }
func (p *problemJSON) ContentType(string) string { return httpguard.ProblemType }

// problemFor is the reply to a service's error.
func (s *server) problemFor(ctx context.Context, err error) *problemJSON {
	p := &problemJSON{Document: httpguard.NewDocument(ctx, s.shown(ctx, err))}
	if open, ok := errors.AsType[*plan.UnacknowledgedError](err); ok {
		p.Warnings = convert(open.Warnings, newWarning)
	}
	p.Diagnostics = diagnosticsOf(err)
	return p
}

// shown returns the part of err that is safe to show, and logs an error that has none.
func (s *server) shown(ctx context.Context, err error) *problem.Error {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return p
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return problem.New(statusClientLeft, "canceled", "The request was canceled.")
	}
	s.Log.ErrorContext(ctx, "request failed", "error", err, "request_id", httpguard.RequestID(ctx))
	return httpguard.Internal(ctx)
}

// translateRefusal gives huma's own refusals a code, and drops the values that they repeat.
func translateRefusal(ctx huma.Context, _ string, body any) (any, error) {
	refusal, ok := body.(*huma.ErrorModel)
	if !ok {
		return body, nil
	}
	faults := newFaults(refusal.Errors)
	code, detail := "invalid_request", describeFaults(faults)
	switch refusal.Status {
	case http.StatusUnprocessableEntity:
	case http.StatusBadRequest:
		code = "malformed_request"
		if len(faults) == 0 {
			detail = "This request needs a JSON body."
		}
	case http.StatusUnsupportedMediaType:
		code, detail = "unsupported_media_type", `Send the body as JSON, with the header "Content-Type: application/json".`
	case http.StatusRequestTimeout:
		code, detail = "request_timeout", "The request's body took too long to arrive. Send it again."
	default:
		code, detail = "internal", "The request's body could not be read. Send it again."
	}
	p := problem.New(problem.Kind(refusal.Status), code, "%s", detail)
	return &problemJSON{Document: httpguard.NewDocument(ctx.Context(), p), Errors: faults}, nil
}

func newFaults(details []*huma.ErrorDetail) []faultJSON {
	return convert(details[:min(len(details), maxFaults)], func(d *huma.ErrorDetail) faultJSON {
		message := d.Message
		if message == "unexpected property" {
			message = unknownField
		}
		return faultJSON{Location: fmt.Sprintf("%.100s", d.Location), Message: message}
	})
}

func describeFaults(faults []faultJSON) string {
	parts := convert(faults, func(f faultJSON) string { return f.Location + ": " + f.Message })
	slices.Sort(parts)
	return "The request is not valid. " + strings.Join(parts, ". ") + "."
}
