package localscan

import (
	"cmp"
	"context"
	"maps"
	"reflect"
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
	j, c := s.at(nil).start(ctx), &Comparison{}
	touched, untouched, err := c.scanTouched(j, workspaces, base, len(workspaces) > most)
	if err != nil {
		return nil, err
	}
	// An edited folder that is no workspace's may be that of one which untouched code declares.
	edited := base.editedFolders()
	isStray := func(u Unmatched) bool { return edited[u.Dir] && j.roots.Has(u.Dir) }
	if all := len(untouched); all > most && !slices.ContainsFunc(j.unmatched, isStray) {
		producers := j.producers()
		untouched = slices.DeleteFunc(untouched, func(l located) bool {
			return !producers[strings.ToLower(l.workspace.Name)] && touched[l.workspace.Name] == notAtAll
		})
		c.Skipped = all - len(untouched)
	}
	j.scanEach(untouched)
	declared := Declared(workspaces, j.scans())
	if base != nil && len(declared.Created) > 0 {
		declared.findRenames(workspaces, j.scans(), s.at(base).start(ctx).scanEach(j.declarers(workspaces)))
	}
	for _, name := range j.visitDeclared(declared) {
		touched[name] = inCode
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

// touch is how a change bears on a workspace.
type touch int

const (
	notAtAll touch = iota
	inVariables
	inCode
)

// scanTouched scans the workspaces that the change may bear on, and locates the others. skim saves time where most of those stay unscanned.
func (c *Comparison) scanTouched(j *job, workspaces []topology.Settings, base *Base, skim bool) (touched map[string]touch, untouched []located, err error) {
	var changes *tfcode.Changes
	if base != nil && !base.relinks {
		if skim && !slices.ContainsFunc(base.changed, tfcode.BearsOnVariables) {
			j.survey = tfcode.NewLoader(j.Checkout.Files).Lacking(j.Checkout.Absent).Skimming()
		}
		changes = j.survey.Changes(base.changed, base.deletes)
	}
	var mu sync.Mutex
	touched, reaches := map[string]touch{}, base.reaches(j.Checkout.Repository, workspaces)
	j.wanted = func(folder *tfcode.Folder, w *topology.Settings) bool {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case !reaches(w):
			c.OnOtherBranches++
			return false
		case changes == nil || changes.TouchCode(folder):
			touched[w.Name] = inCode
		case changes.Touch(folder):
			touched[w.Name] = max(touched[w.Name], inVariables)
		default:
			untouched = append(untouched, located{folder.Dir, w})
			return false
		}
		return true
	}
	err = j.visitAll(workspaces)
	j.wanted = nil
	return touched, untouched, err
}

// scanBase scans the old code of the touched workspaces.
func (c *Comparison) scanBase(j *job, workspaces []topology.Settings, touched map[string]touch) error {
	var unchanged []scan.Scan
	now := map[string]*scan.Scan{}
	for i, s := range c.Scans {
		now[s.Workspace] = &c.Scans[i]
		if touched[s.Workspace] == notAtAll {
			unchanged, c.Unchanged = append(unchanged, s), append(c.Unchanged, s.Workspace)
		}
	}
	some := slices.DeleteFunc(slices.Clone(workspaces), func(w topology.Settings) bool { return touched[w.Name] == notAtAll })
	m := newMatcher(j.Checkout, j.Org, some)
	// Only a workspace with no repository has to be looked for.
	if len(m.detached) == 0 && len(touched) == len(some) {
		j.visitFolders(nil, m)
	} else if err := j.visitAll(some); err != nil {
		return err
	}
	j.visitDeclared(Declared(workspaces, append(j.scans(), unchanged...)))
	old, err := j.result()
	if err != nil {
		return err
	}
	// A workspace whose folder is new had its code elsewhere, if it had any. What it runs then stands for its old code.
	old.Scans = slices.DeleteFunc(old.Scans, func(s scan.Scan) bool {
		return touched[s.Workspace] == notAtAll || isBlank(&s) && now[s.Workspace] != nil && !isBlank(now[s.Workspace])
	})
	for _, was := range old.Scans {
		// A variable file counts as a change only to the workspaces whose scans it alters.
		if touched[was.Workspace] == inVariables && sameFacts(was, now[was.Workspace]) {
			c.Unchanged = append(c.Unchanged, was.Workspace)
		} else {
			c.Base = append(c.Base, was)
		}
	}
	return nil
}

func sameFacts(was scan.Scan, now *scan.Scan) bool {
	if now != nil {
		was.Commit, was.Provenance = now.Commit, now.Provenance
	}
	return reflect.DeepEqual(&was, now)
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

// scanEach returns all scans so far.
func (j *job) scanEach(all []located) []scan.Scan {
	byDir := map[string][]*topology.Settings{}
	for _, l := range all {
		byDir[l.dir] = append(byDir[l.dir], l.workspace)
	}
	inParallel(slices.Collect(maps.Keys(byDir)), func(dir string) {
		folder := j.loader.Folder(dir)
		inParallel(byDir[dir], func(w *topology.Settings) { j.scan(folder, w) })
		j.loader.Forget(folder)
	})
	return j.scans()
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
