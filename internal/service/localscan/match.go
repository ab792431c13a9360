package localscan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// matcher tells which workspaces a folder is the root module of.
type matcher struct {
	org, repository string
	// byDir holds the workspaces of this repository, by their working directory.
	byDir map[string][]*topology.Settings
	// elsewhere holds one for a working directory whose repository has the same name on another host.
	elsewhere map[string]*topology.Settings
	// detached holds the workspaces that have no repository, and byName all of them.
	detached []*topology.Settings
	byName   map[string]*topology.Settings
}

func newMatcher(c *Checkout, org string, workspaces []topology.Settings) *matcher {
	m := &matcher{
		org: org, repository: c.Repository,
		byDir: map[string][]*topology.Settings{}, elsewhere: map[string]*topology.Settings{}, byName: map[string]*topology.Settings{},
	}
	for i := range workspaces {
		w := &workspaces[i]
		m.byName[strings.ToLower(w.Name)] = w
		switch dir := cmp.Or(w.WorkingDirectory, "."); {
		case w.Repository == "":
			m.detached = append(m.detached, w)
		case !scan.SameRepository(w.Repository, c.Repository):
		case c.origin.isElsewhere(w.RepositoryURL):
			m.elsewhere[dir] = w
		case c.Dir == "." || strings.HasPrefix(dir+"/", c.Dir+"/"):
			m.byDir[dir] = append(m.byDir[dir], w)
		}
	}
	return m
}

// match returns a folder's workspaces, or the reason why there are none.
func (m *matcher) match(dir string, folder *tfcode.Folder) (workspaces []*topology.Settings, reason string) {
	workspaces = slices.Clone(m.byDir[dir])
	reason = "No workspace of " + m.repository + " has this working directory"
	if m.repository == "" {
		reason = "The repository is not known (pass --repository)"
	} else if w := m.elsewhere[dir]; w != nil {
		reason = w.Name + " follows " + w.Repository + " on " + parseOrigin(w.RepositoryURL).host + ", which is not the host of git's origin (pass --repository if they are the same)"
	}
	b := folder.Backend()
	switch {
	case b == nil && len(folder.Faults) > 0:
		return workspaces, reason + ", and " + folder.Faults[0].File + " could not be read."
	case b == nil || b.Type != "cloud" && b.Type != "remote":
		return workspaces, reason + ", and the folder has no cloud block or remote backend."
	case b.Organization != "" && m.org != "" && !strings.EqualFold(b.Organization, m.org):
		return workspaces, reason + ", and its backend is in the organization " + b.Organization + "."
	}
	for _, w := range m.detached {
		if picks(b, w) && fitsWorkingDirectory(dir, w) {
			workspaces = append(workspaces, w)
		}
	}
	if w := m.byName[strings.ToLower(b.Name)]; w != nil {
		return workspaces, "Its backend names " + w.Name + ", whose code is in " + cmp.Or(strings.Trim(w.Repository+"/"+w.WorkingDirectory, "/"), "another folder") + "."
	}
	return workspaces, reason + ", and its backend picks no workspace that is without a repository."
}

// fitsWorkingDirectory is for a workspace with no repository, whose working directory is counted from some folder above the root module.
func fitsWorkingDirectory(dir string, w *topology.Settings) bool {
	return w.WorkingDirectory == "" || strings.HasSuffix("/"+dir, "/"+w.WorkingDirectory) || strings.HasSuffix("/"+w.WorkingDirectory, "/"+dir) || dir == "."
}

// namesWorkspace reports whether a folder's cloud block or remote backend picks w.
func namesWorkspace(folder *tfcode.Folder, org string, w *topology.Settings) bool {
	b := folder.Backend()
	return b != nil && (b.Type == "cloud" || b.Type == "remote") && (b.Organization == "" || org == "" || strings.EqualFold(b.Organization, org)) &&
		picks(b, w) && fitsWorkingDirectory(folder.Dir, w)
}

func picks(b *tfcode.Backend, w *topology.Settings) bool {
	switch {
	case b.Name != "":
		return strings.EqualFold(b.Name, w.Name)
	case b.Prefix != "":
		return strings.HasPrefix(strings.ToLower(w.Name), strings.ToLower(b.Prefix))
	case len(b.Tags)+len(b.Bindings) == 0 || b.Project != "" && w.Project.Name != "" && !strings.EqualFold(b.Project, w.Project.Name):
		return false
	}
	for _, name := range b.Tags {
		if !slices.ContainsFunc(w.Tags, func(t topology.Tag) bool { return strings.EqualFold(t.Key, name) }) {
			return false
		}
	}
	for key, want := range b.Bindings {
		if value, ok := w.Binding(key); !ok || value != want {
			return false
		}
	}
	return true
}
