package web

import (
	"errors"
	"mime"
	"strings"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/plan"
)

// codeLines is how much of a file its page shows.
const codeLines = 400

// codeView is a page that shows Terraform code before it is downloaded.
type codeView struct {
	consent
	File string
	// Head is the first codeLines of Lines.
	Head  string
	Lines int
	Err   error
}

// writeCode runs an export with the warnings that the address acknowledges.
func writeCode(p *page, file string, write func(acknowledge []string) ([]byte, error)) (codeView, []byte) {
	v := codeView{File: file}
	code, err := write(nil)
	if open, ok := errors.AsType[*plan.UnacknowledgedError](err); ok {
		v.consent = p.consentTo(open.Warnings)
		if len(v.acknowledged()) < len(open.Warnings) {
			return v, nil
		}
		code, err = write(v.acknowledged())
	}
	lines := strings.SplitAfter(strings.TrimSuffix(string(code), "\n"), "\n")
	v.Head, v.Lines, v.Err = strings.Join(lines[:min(len(lines), codeLines)], ""), len(lines), err
	return v, code
}

func (p *page) download(file string, content []byte) error {
	p.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	p.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file}))
	_, _ = p.w.Write(content) // A failed write means that the browser has left.
	return nil
}

func showTFVars(p *page, steps []plan.Step) error {
	v, code := writeCode(p, p.Org+".auto.tfvars", func(acknowledge []string) ([]byte, error) {
		return export.TFVars(p.view.Graph, steps, acknowledge)
	})
	switch {
	case failed(v.Err):
		return v.Err
	case code != nil && p.value("download") != "":
		return p.download(v.File, code)
	}
	return p.renderStatus(statusOf(v.Err), tfvarsPage(p.frame, v))
}

func showTerraform(p *page) error {
	producers, err := p.view.Select(p.value("select"), nil)
	if err != nil || len(producers) == 0 {
		return p.renderStatus(statusOf(err), terraformPage(p.frame, nil, err))
	}
	v, code := writeCode(p, p.Org+"-sharing.tf", func(acknowledge []string) ([]byte, error) {
		return export.Terraform(p.view.Graph, producers, acknowledge)
	})
	switch {
	case failed(v.Err):
		return v.Err
	case code != nil && p.value("download") != "":
		return p.download(v.File, code)
	}
	return p.renderStatus(statusOf(v.Err), terraformPage(p.frame, &v, nil))
}
