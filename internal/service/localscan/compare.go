package localscan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Comparison is the code under check, beside the code before the change.
type Comparison struct {
	Result
	// Base holds scans of the old code, and Unchanged names the scanned workspaces that the change does not touch.
	// Both are empty where there is no base.
	Base      []scan.Scan
	Unchanged []string
	// Skipped counts the untouched workspaces that were not scanned.
	Skipped int
	// OnOtherBranches counts the workspaces that were not scanned because the change is not made to the branch that they follow.
	OnOtherBranches int
	// Strays lists those of Unmatched whose code the change edits.
	Strays []Unmatched
}

// located is a workspace and the folder that is its root module.
type located struct {
	dir       string
	workspace *topology.Settings
}

// at returns the scanner for the old code or, if base is nil, for the new. It asks git nothing, as a check records no scan.
func (s *Scanner) at(base *Base) *Scanner {
	other, checkout := *s, *s.Checkout
	other.Checkout, checkout.watched = &checkout, nil
	if base != nil {
		checkout.Files, checkout.Commit = base.files, base.Commit
	}
	return &other
}

// CompareOne is One for both the new code and the old. base may be nil.
func (s *Scanner) CompareOne(ctx context.Context, w topology.Settings, base *Base) (*Comparison, error) {
	now, err := s.at(nil).One(ctx, w)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Result: *now}
	if base != nil {
		// The folder may be new.
		if old, err := s.at(base).One(ctx, w); err == nil {
			c.Base = old.Scans
		}
	}
	return c, ctx.Err()
}

// Compare is All for both the new code and the old, and also scans the workspaces that the code declares. base may be nil.
// If more than most workspaces are untouched, it scans only those of them that the touched ones read.
func (s *Scanner) Compare(ctx context.Context, workspaces []topology.Settings, base *Base, most int) (*Comparison, error) {
	j := s.at(nil).start(ctx)
	touches := func(*tfcode.Folder) bool { return true }
	if base != nil && !base.relinks {
		touches = j.loader.Changes(base.changed, base.deletes).Touch
	}
	var mu sync.Mutex
	var untouched []located
	c, touched, reaches := &Comparison{}, map[string]bool{}, base.reaches(s.Checkout.Repository, workspaces)
	j.wanted = func(folder *tfcode.Folder, w *topology.Settings) bool {
		is := touches(folder)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case !reaches(w):
			c.OnOtherBranches++
			return false
		case is:
			touched[w.Name] = true
		default:
			untouched = append(untouched, located{folder.Dir, w})
		}
		return is
	}
	if err := j.visitAll(workspaces); err != nil {
		return nil, err
	}
	j.wanted = nil
	// An edited folder that is no workspace's may be that of one which untouched code declares.
	edited := base.editedFolders()
	isStray := func(u Unmatched) bool { return edited[u.Dir] && j.roots.Has(u.Dir) }
	if all := len(untouched); all > most && !slices.ContainsFunc(j.unmatched, isStray) {
		producers := j.producers()
		untouched = slices.DeleteFunc(untouched, func(l located) bool {
			return !producers[strings.ToLower(l.workspace.Name)] && !touched[l.workspace.Name]
		})
		c.Skipped = all - len(untouched)
	}
	j.scanEach(untouched)
	for _, name := range j.visitDeclared(workspaces, j.scans()) {
		touched[name] = true
	}
	now, err := j.result()
	if err != nil {
		return nil, err
	}
	c.Result = *now
	if base == nil {
		return c, nil
	}
	c.Strays = slices.DeleteFunc(slices.Clone(c.Unmatched), func(u Unmatched) bool { return !isStray(u) })
	return c, c.scanBase(s.at(base).start(ctx), workspaces, touched)
}

// scanBase scans the old code of the touched workspaces.
func (c *Comparison) scanBase(j *job, workspaces []topology.Settings, touched map[string]bool) error {
	var unchanged []scan.Scan
	hasCode := map[string]bool{}
	for _, s := range c.Scans {
		hasCode[s.Workspace] = !isBlank(&s)
		if !touched[s.Workspace] {
			unchanged, c.Unchanged = append(unchanged, s), append(c.Unchanged, s.Workspace)
		}
	}
	some := slices.DeleteFunc(slices.Clone(workspaces), func(w topology.Settings) bool { return !touched[w.Name] })
	m := newMatcher(j.Checkout, j.Org, some)
	// Only a workspace with no repository has to be looked for.
	if len(m.detached) == 0 && len(touched) == len(some) {
		j.visitFolders(nil, m)
	} else if err := j.visitAll(some); err != nil {
		return err
	}
	j.visitDeclared(workspaces, append(j.scans(), unchanged...))
	old, err := j.result()
	if err != nil {
		return err
	}
	// A workspace whose folder is new had its code elsewhere, if it had any. What it runs then stands for its old code.
	c.Base = slices.DeleteFunc(old.Scans, func(s scan.Scan) bool { return !touched[s.Workspace] || isBlank(&s) && hasCode[s.Workspace] })
	return nil
}

// isBlank reports whether a scan found no code at all.
func isBlank(s *scan.Scan) bool {
	return len(s.Reads)+len(s.Outputs)+len(s.Declares) == 0 && slices.ContainsFunc(s.Unresolved, func(u scan.Unresolved) bool { return u.Address == "" && u.Line == 0 })
}

func (j *job) scans() (all []scan.Scan) {
	for _, name := range slices.Sorted(maps.Keys(j.found)) {
		all = append(all, j.found[name][0].scan)
	}
	return all
}

// producers names, in lower case, the workspaces that the scans so far read.
func (j *job) producers() map[string]bool {
	names := map[string]bool{}
	for _, s := range j.scans() {
		for _, r := range s.Reads {
			names[strings.ToLower(r.Workspace)] = true
		}
	}
	return names
}

func (j *job) scanEach(all []located) {
	byDir := map[string][]*topology.Settings{}
	for _, l := range all {
		byDir[l.dir] = append(byDir[l.dir], l.workspace)
	}
	inParallel(slices.Collect(maps.Keys(byDir)), func(dir string) {
		folder := j.loader.Folder(dir)
		inParallel(byDir[dir], func(w *topology.Settings) { j.scan(folder, w) })
		j.loader.Forget(folder)
	})
}

// visitDeclared scans the workspaces that some scans declare and that do not exist yet, or that they move to another folder.
func (j *job) visitDeclared(workspaces []topology.Settings, scans []scan.Scan) (names []string) {
	created, moved := Declared(workspaces, scans)
	moved = slices.DeleteFunc(moved, func(w topology.Settings) bool { return !scan.SameRepository(w.Repository, j.Checkout.Repository) })
	if len(created)+len(moved) == 0 {
		return nil
	}
	for _, w := range moved {
		delete(j.found, w.Name)
	}
	earlier := j.unmatched
	dirs := make([]string, len(earlier))
	for i, u := range earlier {
		dirs[i] = u.Dir
	}
	j.visitFolders(nil, newMatcher(j.Checkout, j.Org, moved))
	// A workspace that does not exist has no variables to ask for.
	offline := *j.Scanner
	j.Scanner, offline.Upstream = &offline, nil
	j.visitFolders(dirs, newMatcher(j.Checkout, j.Org, created))
	matched := map[string]bool{}
	for _, w := range slices.Concat(created, moved) {
		for _, p := range j.found[w.Name] {
			names, matched[p.dir] = append(names, w.Name), true
		}
	}
	j.unmatched = slices.DeleteFunc(slices.Clone(earlier), func(u Unmatched) bool { return matched[u.Dir] })
	return names
}

// Declared lists the workspaces that some scans declare and that do not exist, and those that they give another folder.
func Declared(existing []topology.Settings, scans []scan.Scan) (created, moved []topology.Settings) {
	byName, seen := map[string]*topology.Settings{}, map[string]bool{}
	for i, w := range existing {
		byName[strings.ToLower(w.Name)] = &existing[i]
	}
	for _, s := range scans {
		for _, d := range s.Declares {
			name := strings.ToLower(d.Name)
			if d.Kind == scan.SettingsBlock || name == "" || seen[name] {
				continue
			}
			seen[name] = true
			switch w := byName[name]; {
			case w == nil:
				created = append(created, topology.Settings{Name: d.Name, Repository: d.Repository, WorkingDirectory: d.WorkingDirectory})
			case d.WorkingDirectory != "" && d.Repository != "" && (d.WorkingDirectory != w.WorkingDirectory || !scan.SameRepository(d.Repository, w.Repository)):
				other := *w
				other.Repository, other.WorkingDirectory = d.Repository, d.WorkingDirectory
				moved = append(moved, other)
			}
		}
	}
	return created, moved
}

// NamedByBackends lists the workspaces that a cloud block or remote backend names, for a caller who cannot ask upstream.
// It takes those of one organization: the scanner's, or else that of the first. host is empty if their backends name none.
func (s *Scanner) NamedByBackends(ctx context.Context) (workspaces []topology.Settings, org, host string, err error) {
	j := s.start(ctx)
	dirs, err := j.loader.CodeFolders(ctx, s.Checkout.Dir)
	org, seen := s.Org, map[string]bool{}
	for _, dir := range dirs {
		folder := j.loader.Folder(dir)
		b := folder.Backend()
		j.loader.Forget(folder)
		if b == nil || b.Type != "cloud" && b.Type != "remote" || !scan.IsName(b.Name) || seen[strings.ToLower(b.Name)] {
			continue
		}
		org = cmp.Or(org, b.Organization)
		if b.Organization == "" || strings.EqualFold(b.Organization, org) {
			seen[strings.ToLower(b.Name)], host = true, cmp.Or(host, b.Host)
			workspaces = append(workspaces, topology.Settings{Name: b.Name})
		}
	}
	return workspaces, org, host, err
}
