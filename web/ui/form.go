package ui

import (
	"errors"
	"net/url"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/service/auth"
)

// Refused reports whether err is a problem, which a page shows beside the form that it keeps filled in.
func Refused(err error) bool {
	_, ok := errors.AsType[*problem.Error](err)
	return ok
}

// Failed reports whether err leaves nothing to show but the failure page.
func Failed(err error) bool { return err != nil && !Refused(err) }

// UnknownButton refuses a form whose "do" names none of its buttons.
func UnknownButton() error {
	return problem.New(problem.Malformed, "malformed_request", "The form did not say what to do. Reload the page and press one of its buttons.")
}

// Text is a field of several lines, with the line ends that were typed: browsers send CRLF.
func (p *Page) Text(name string) string { return strings.ReplaceAll(p.R.FormValue(name), "\r\n", "\n") }

// Values is a repeated parameter of the form or the query.
func (p *Page) Values(name string) []string {
	_ = p.R.FormValue(name) // Parses the form.
	return p.R.Form[name]
}

// Take reads a parameter that is meant for one showing, and keeps it out of the page's links.
func (p *Page) Take(name string) string {
	query, rest := p.URL.Query(), *p.URL
	value := query.Get(name)
	query.Del(name)
	rest.RawQuery, p.URL = query.Encode(), &rest
	return value
}

// ReturnTo is the page that the person came from, or otherwise.
func (p *Page) ReturnTo(otherwise string) string {
	if target := p.Value("return"); auth.ReturnTo(target) == target {
		return target
	}
	return otherwise
}

// backLabel words a link to a page of the dashboard.
func backLabel(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return "Back"
	}
	switch section := (&Frame{URL: u}).section(); {
	case section == "":
		return "Back to the graph"
	case strings.Count(u.EscapedPath(), "/") > 3:
		return "Back to the " + strings.TrimSuffix(section, "s")
	default:
		return "Back to " + section
	}
}

// Sentence turns an identifier into a heading.
func Sentence[S ~string](identifier S) string {
	text := Words(identifier)
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// BadSearch reports whether err is the fault of what was typed into the search box.
func BadSearch(err error) bool {
	code := problem.Code(err)
	return code == "invalid_selector" || code == "workspace_not_found"
}
