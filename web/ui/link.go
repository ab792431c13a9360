package web

import (
	"net/url"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// link adds name and value pairs to a path as its query. Empty values are left out.
func link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Add(pair[0], pair[1])
		}
	}
	return withQuery(path, query)
}

// relink is the address u with these parameters replaced. An empty value removes one.
func relink(u *url.URL, pairs ...string) string {
	query := u.Query()
	for pair := range slices.Chunk(pairs, 2) {
		query.Del(pair[0])
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return withQuery(u.EscapedPath(), query)
}

func withQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func orgPath(org string) string { return "/orgs/" + url.PathEscape(org) }

// href is the address of a page of this organization, such as href("/findings", "kind", kind).
func (f *frame) href(path string, pairs ...string) string { return link(orgPath(f.Org)+path, pairs...) }

// apiHref is the address of one of this organization's REST resources, which take the dashboard's cookie.
func (f *frame) apiHref(path string, pairs ...string) string {
	return "/api/v1" + f.href(path, pairs...)
}

// planHref is the address of the plan page, with the way back to this one.
func (f *frame) planHref(pairs ...string) string {
	return f.href("/plan", slices.Concat(pairs, []string{"return", f.URL.RequestURI()})...)
}

// workspaceHref goes by id, so that the address outlives a rename.
func (f *frame) workspaceHref(id string) string { return f.href("/workspaces/" + url.PathEscape(id)) }

// focusHref is the address of the graph around one workspace.
func (f *frame) focusHref(w *topology.Workspace) string {
	return f.href("", "focus", w.ID, "show", w.ID)
}

// upstreamHref is the address of a workspace's own page on the upstream server, or "" if it has none.
func (f *frame) upstreamHref(w *topology.Workspace) string {
	if f.UpstreamURL == "" || f.Demo {
		return ""
	}
	return f.UpstreamURL + "/app/" + url.PathEscape(f.Org) + "/workspaces/" + url.PathEscape(w.Name)
}
