package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/prose"
)

// failure is an error as --json prints it.
type failure struct {
	Status      int                 `json:"status,omitempty"`
	Code        string              `json:"code,omitempty"`
	Detail      string              `json:"detail"`
	Diagnostics []client.Diagnostic `json:"diagnostics,omitempty"`
}

// finish prints the document if JSON was asked for, and any error, and returns the command's status.
// An err that is an Exit is that status, and no failure.
func (p *printer) finish(document any, err error) error {
	var failed *failure
	if _, status := errors.AsType[Exit](err); err != nil && !status {
		failed, err = newFailure(err), ExitFailed
		// A write that fails still says what it planned and did.
		r, _ := document.(*report)
		document = struct {
			*report
			Error *failure `json:"error"`
		}{r, failed}
	}
	if p.json {
		encoder := json.NewEncoder(p.console.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(document); err != nil {
			return err
		}
	}
	if failed != nil {
		p.failure(failed)
	}
	return err
}

func (p *printer) failure(f *failure) {
	for _, d := range f.Diagnostics {
		p.aside("%s:%d:%d: %s", p.file, d.Line, d.Column, d.Message)
	}
	detail := f.Detail
	if n := len(f.Diagnostics); n > 0 {
		detail = "The rules file has " + prose.Count(n, "mistake") + "."
	}
	p.aside("Error: %s", detail)
}

func newFailure(err error) *failure {
	f := &failure{Detail: err.Error()}
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		f.Status, f.Code, f.Diagnostics = problem.Status, problem.Code, problem.Diagnostics
	} else if mistakes, ok := errors.AsType[*rules.Error](err); ok {
		f.Code = "invalid_rules"
		for _, d := range mistakes.Diagnostics {
			f.Diagnostics = append(f.Diagnostics, client.Diagnostic{Line: d.Line, Column: d.Column, Message: d.Message})
		}
	} else if errors.Is(err, context.Canceled) {
		f.Detail = "interrupted"
	} else if errors.Is(err, client.ErrNoAnswer) || errors.Is(err, client.ErrNotWeir) {
		f.Detail += ". Check WEIR_URL and any proxy before it"
	}
	return f
}
