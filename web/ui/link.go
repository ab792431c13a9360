package ui

import (
	"net/url"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose/link"
)

// Link adds name and value pairs to a path as its query. Empty values are left out.
func Link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Add(pair[0], pair[1])
		}
	}
	return WithQuery(path, query)
}

// Relink is the address u with these parameters replaced. An empty value removes one.
func Relink(u *url.URL, pairs ...string) string {
	query := u.Query()
	for pair := range slices.Chunk(pairs, 2) {
		query.Del(pair[0])
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return WithQuery(u.EscapedPath(), query)
}

// WithQuery joins a path and its query, if it has one.
func WithQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// OrgPath is the address of an organization's graph, and the start of its other addresses.
func OrgPath(org string) string { return "/orgs/" + url.PathEscape(org) }

// Href is the address of a page of this organization, such as href("/findings", "kind", kind).
func (f *Frame) Href(path string, pairs ...string) string { return Link(OrgPath(f.Org)+path, pairs...) }

// APIHref is the address of one of this organization's REST resources, which take the dashboard's cookie.
func (f *Frame) APIHref(path string, pairs ...string) string {
	return "/api/v1" + f.Href(path, pairs...)
}

// PlanHref is the address of the plan page, with the way back to this one.
func (f *Frame) PlanHref(pairs ...string) string {
	return f.Href("/plan", slices.Concat(pairs, []string{"return", f.URL.RequestURI()})...)
}

// WorkspaceHref goes by id, so that the address outlives a rename.
func (f *Frame) WorkspaceHref(id string) string { return f.Href("/workspaces/" + url.PathEscape(id)) }

// FocusHref is the address of the graph around one workspace.
func (f *Frame) FocusHref(w *topology.Workspace) string {
	return f.Href("", "focus", w.ID, "show", w.ID)
}

// UpstreamHref is the address of a workspace's own page on the upstream server, or "" if it has none.
func (f *Frame) UpstreamHref(w *topology.Workspace) string {
	return f.pages().Workspace(f.Org, w.Name)
}

func (f *Frame) pages() link.Pages {
	if f.Demo {
		return ""
	}
	return link.Pages(f.UpstreamURL)
}

// ChangeHref is the address of a change's page.
func (f *Frame) ChangeHref(id string, pairs ...string) string {
	return f.Href("/changes/"+url.PathEscape(id), pairs...)
}

// FindingHref is the address of a finding's page.
func (f *Frame) FindingHref(id string, pairs ...string) string {
	return f.Href("/findings/"+url.PathEscape(id), pairs...)
}
