package topology

import (
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/internal/prose/link"
)

// SourceURL is the address of a line of w's scanned code, at the scanned commit, on its repository's site.
// It is empty where the site or the commit is unknown, and for a module that Terraform installed.
func (w *Workspace) SourceURL(file string, line int) string {
	site := w.repositorySite()
	if site == nil || w.Scan.Commit == nil || file == "" || slices.Contains(strings.Split(file, "/"), ".terraform") {
		return ""
	}
	return link.Source(*site, *w.Scan.Commit, file, line)
}

// repositorySite prefers what the upstream API says of the repository to what the scan says.
func (w *Workspace) repositorySite() *url.URL {
	if w.Scan == nil || w.Scan.Repository == "" {
		return nil
	}
	if u, err := url.Parse(w.RepositoryURL); err == nil && (u.Scheme == "https" || u.Scheme == "http") && strings.EqualFold(w.Repository, w.Scan.Repository) {
		return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git")}
	}
	if w.Scan.RepositoryHost == "" {
		return nil
	}
	return &url.URL{Scheme: "https", Host: w.Scan.RepositoryHost, Path: "/" + w.Scan.Repository}
}
