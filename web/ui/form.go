package web

import (
	"errors"
	"net/url"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/service/auth"
)

// refused reports whether err is a problem, which a page shows beside the form that it keeps filled in.
func refused(err error) bool {
	_, ok := errors.AsType[*problem.Error](err)
	return ok
}

// failed reports whether err leaves nothing to show but the failure page.
func failed(err error) bool { return err != nil && !refused(err) }

// unknownButton refuses a form whose "do" names none of its buttons.
func unknownButton() error {
	return problem.New(problem.Malformed, "malformed_request", "The form did not say what to do. Reload the page and press one of its buttons.")
}

// text is a field of several lines, with the line ends that were typed: browsers send CRLF.
func (p *page) text(name string) string { return strings.ReplaceAll(p.r.FormValue(name), "\r\n", "\n") }

// values is a repeated parameter of the form or the query.
func (p *page) values(name string) []string {
	_ = p.r.FormValue(name) // Parses the form.
	return p.r.Form[name]
}

// take reads a parameter that is meant for one showing, and keeps it out of the page's links.
func (p *page) take(name string) string {
	query, rest := p.URL.Query(), *p.URL
	value := query.Get(name)
	query.Del(name)
	rest.RawQuery, p.URL = query.Encode(), &rest
	return value
}

// returnTo is the page that the person came from, or otherwise.
func (p *page) returnTo(otherwise string) string {
	if target := p.value("return"); auth.ReturnTo(target) == target {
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
	switch section := (&frame{URL: u}).section(); {
	case section == "":
		return "Back to the graph"
	case strings.Count(u.EscapedPath(), "/") > 3:
		return "Back to the " + strings.TrimSuffix(section, "s")
	default:
		return "Back to " + section
	}
}

// sentence turns an identifier into a heading.
func sentence[S ~string](identifier S) string {
	text := words(identifier)
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
