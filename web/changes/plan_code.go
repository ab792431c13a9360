package changes

import (
	"errors"
	"strings"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/consent"
)

// codeLines is how much of a file its page shows.
const codeLines = 400

// codeView is a page that shows Terraform code before it is downloaded.
type codeView struct {
	consent.Consent
	File string
	// Head is the first codeLines of Lines.
	Head  string
	Lines int
	Err   error
}

// writeCode runs an export with the warnings that the address acknowledges.
func writeCode(p *ui.Page, file string, write func(acknowledge []string) ([]byte, error)) (codeView, []byte) {
	v := codeView{File: file}
	code, err := write(nil)
	if open, ok := errors.AsType[*plan.UnacknowledgedError](err); ok {
		v.Consent = consent.To(p, open.Warnings)
		if len(v.Acknowledged()) < len(open.Warnings) {
			return v, nil
		}
		code, err = write(v.Acknowledged())
	}
	lines := strings.SplitAfter(strings.TrimSuffix(string(code), "\n"), "\n")
	v.Head, v.Lines, v.Err = strings.Join(lines[:min(len(lines), codeLines)], ""), len(lines), err
	return v, code
}

func showTFVars(p *ui.Page, planned plan.Plan) error {
	v, code := writeCode(p, p.Org+".auto.tfvars", func(acknowledge []string) ([]byte, error) {
		return export.TFVars(p.View.Graph, planned.Steps, acknowledge, planned.Notes...)
	})
	switch {
	case ui.Failed(v.Err):
		return v.Err
	case code != nil && p.Value("download") != "":
		return p.Download(export.File{Name: v.File, MediaType: "text/plain", Content: code})
	}
	return p.RenderStatus(ui.StatusOf(v.Err), tfvarsPage(p.Frame, v))
}

func (s *server) showTerraform(p *ui.Page) error {
	producers, err := p.View.Select(p.Value("select"), nil)
	if err != nil || len(producers) == 0 {
		return p.RenderStatus(ui.StatusOf(err), terraformPage(p.Frame, nil, err))
	}
	v, code := writeCode(p, p.Org+"-sharing.tf", func(acknowledge []string) ([]byte, error) {
		return s.Refetch.ExportTerraform(p.Ctx, p.View, producers, acknowledge)
	})
	switch {
	case ui.Failed(v.Err):
		return v.Err
	case code != nil && p.Value("download") != "":
		return p.Download(export.File{Name: v.File, MediaType: "text/plain", Content: code})
	}
	return p.RenderStatus(ui.StatusOf(v.Err), terraformPage(p.Frame, &v, nil))
}
