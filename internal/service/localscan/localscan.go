// Package localscan scans the code on the caller's machine: it finds the checkout, tells which workspace each
// folder is, and evaluates them all. It talks to the upstream API with the caller's own token, and never to Weir.
package localscan

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/terraform/tfcode"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// Scanner scans one checkout.
type Scanner struct {
	Checkout *Checkout
	// Org is the organization of the workspaces. A cloud block that names another matches none of them.
	Org string
	// Upstream gives the workspaces' variables. If it is nil they count as unreadable.
	Upstream *Upstream
	// NoWorkspaceVars declares that the workspaces have no variables that matter.
	NoWorkspaceVars bool
	Overrides       []tfcode.Override
	TrustModules    []string
}

// Result is what a Scanner found. Each list is sorted.
type Result struct {
	Scans []scan.Scan `json:"scans"`
	// Unmatched lists the root modules that are no workspace's.
	Unmatched []Unmatched `json:"unmatched"`
	// Notes says why variables could not be read.
	Notes []string `json:"notes"`
}

// Unmatched is a root module that was not scanned.
type Unmatched struct {
	Dir    string `json:"dir"`
	Reason string `json:"reason"`
}

// Complete reports whether there are scans, and all of them are complete.
func (r *Result) Complete() bool {
	return len(r.Scans) > 0 && !slices.ContainsFunc(r.Scans, func(s scan.Scan) bool { return !s.Complete })
}

// job is one call of a Scanner.
type job struct {
	*Scanner
	ctx    context.Context
	loader *tfcode.Loader
	// survey loads a folder only to tell whose it is, and whether it is wanted. Unless few are, it is loader.
	survey *tfcode.Loader
	// wanted, if it is set, picks the workspaces to scan.
	wanted func(*tfcode.Folder, *topology.Settings) bool
	// notCreated says that the workspaces being scanned do not exist yet.
	notCreated bool

	mu sync.Mutex
	// found holds, by a workspace's name, a scan of each folder that claims to be it.
	found     map[string][]placed
	unmatched []Unmatched
	roots     *tfcode.Roots
	notes     []string
}

type placed struct {
	dir  string
	scan scan.Scan
	// named says that the folder's backend picks the workspace.
	named bool
}

func (s *Scanner) start(ctx context.Context) *job {
	loader := tfcode.NewLoader(s.Checkout.Files).Lacking(s.Checkout.Absent)
	return &job{Scanner: s, ctx: ctx, loader: loader, survey: loader, found: map[string][]placed{}, roots: tfcode.NewRoots()}
}

// One scans the checkout's Dir as the root module of this workspace, of which only the name must be known.
func (s *Scanner) One(ctx context.Context, w topology.Settings) (*Result, error) {
	if err := checkName(w.Name); err != nil {
		return nil, err
	}
	j := s.start(ctx)
	folder := j.loader.Folder(s.Checkout.Dir)
	if len(folder.Blocks) == 0 && len(folder.Faults) == 1 && folder.Faults[0].Line == 0 {
		return nil, fmt.Errorf("there is no code to scan in %s. %s", s.Checkout.Dir, folder.Faults[0].Reason)
	}
	j.scan(folder, &w)
	return j.result()
}

func checkName(workspace string) error {
	if !scan.IsName(workspace) {
		return fmt.Errorf("%q is not a workspace's name, which has only letters, digits, dashes and underscores", workspace)
	}
	return nil
}

// All scans each of these workspaces whose root module is in the checkout's Dir, or below it.
func (s *Scanner) All(ctx context.Context, workspaces []topology.Settings) (*Result, error) {
	j := s.start(ctx)
	if err := j.visitAll(workspaces); err != nil {
		return nil, err
	}
	return j.result()
}

func (j *job) visitAll(workspaces []topology.Settings) error {
	dirs, err := j.loader.CodeFolders(j.ctx, j.Checkout.Dir)
	if err == nil {
		j.visitFolders(dirs, newMatcher(j.Checkout, j.Org, workspaces))
	}
	return err
}

// visitFolders visits some folders, and the working directories of the matcher's workspaces.
func (j *job) visitFolders(dirs []string, m *matcher) {
	for dir := range m.byDir {
		dirs = append(dirs, dir)
	}
	slices.Sort(dirs)
	inParallel(slices.Compact(dirs), func(dir string) {
		if j.ctx.Err() == nil {
			j.visit(dir, m)
		}
	})
}

// inParallel has more goroutines than cores, as some wait for the upstream API.
func inParallel[T any](items []T, f func(T)) {
	var group errgroup.Group
	group.SetLimit(max(8, runtime.GOMAXPROCS(0)))
	for _, item := range items {
		group.Go(func() error {
			f(item)
			return nil
		})
	}
	_ = group.Wait()
}

func (j *job) visit(dir string, m *matcher) {
	folder := j.survey.Folder(dir)
	workspaces, reason := m.match(dir, folder)
	inParallel(workspaces, func(w *topology.Settings) {
		if j.wanted == nil || j.wanted(folder, w) {
			j.scan(j.loader.Folder(dir), w)
		}
	})
	hasBackend := folder.Backend() != nil
	if hasBackend || len(workspaces) > 0 {
		j.survey.Forget(folder)
		j.loader.Forget(folder)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.roots.Add(folder)
	if len(workspaces) == 0 && (hasBackend || !slices.Contains(strings.Split(dir, "/"), "modules")) {
		j.unmatched = append(j.unmatched, Unmatched{Dir: dir, Reason: reason})
	}
}

func (j *job) orgOf(folder *tfcode.Folder) string {
	if b := folder.Backend(); b != nil {
		return cmp.Or(j.Org, b.Organization)
	}
	return j.Org
}

func (j *job) scan(folder *tfcode.Folder, w *topology.Settings) {
	org := j.orgOf(folder)
	options := tfcode.Options{
		Dir: folder.Dir, Workspace: w.Name, Organization: org, Project: w.Project.Name, Overrides: j.Overrides, TrustModules: j.TrustModules,
		LocalExecution: func() bool { return w.ExecutionMode == "local" },
	}
	var unreadable error
	switch {
	case j.NoWorkspaceVars:
		options.Variables = tfcode.NoVariables
	case j.notCreated:
		options.Variables = tfcode.NotCreated
	case j.Upstream != nil:
		// The caller may know no more than the workspace's name.
		known := sync.OnceValues(func() (hcp.Workspace, error) { return j.Upstream.complete(j.ctx, org, w) })
		options.LocalExecution = func() bool {
			found, _ := known()
			return cmp.Or(w.ExecutionMode, found.ExecutionMode) == "local"
		}
		options.Platform = sync.OnceValue(func() tfcode.Platform {
			found, _ := known()
			return j.Upstream.platform(j.ctx, found)
		})
		options.Variables = func() (variables []scan.Variable, err error) {
			found, err := known()
			if err == nil {
				variables, err = j.Upstream.variables(j.ctx, found)
			}
			unreadable = err
			return variables, err
		}
	}
	root := j.loader.Open(j.ctx, options)
	s := scanRoot(root, org)
	s.RestsOnVariables = s.RestsOnVariables && !j.NoWorkspaceVars
	j.Checkout.stamp(&s)
	j.mu.Lock()
	defer j.mu.Unlock()
	if unreadable != nil && root.MissedVariables() {
		j.notes = append(j.notes, "Variables could not be read: "+unreadable.Error())
	}
	j.found[w.Name] = append(j.found[w.Name], placed{folder.Dir, s, namesWorkspace(folder, j.Org, w)})
}

// scanRoot is the whole scan of a root module, apart from where its code came from.
func scanRoot(root *tfcode.Module, org string) scan.Scan {
	s := root.Scan()
	s.Untaken = root.Untaken(&s)
	tfedit.Describe(&s, root, org)
	s.Normalize()
	return s
}

func (j *job) result() (*Result, error) {
	r := &Result{Scans: []scan.Scan{}, Unmatched: []Unmatched{}, Notes: append([]string{}, j.notes...)}
	checkout := j.Checkout.provenance(j.ctx)
	for name, candidates := range j.found {
		s := candidates[0].withProvenance(checkout)
		if len(candidates) > 1 {
			s = scan.Scan{Workspace: name}
			for _, c := range candidates[:min(len(candidates), scan.MaxItems)] {
				s.Unresolved = append(s.Unresolved, scan.Unresolved{
					File: c.dir, Reason: "This folder is one of several whose cloud or backend block matches the workspace. Scan the right one with --workspace.",
				})
			}
			j.Checkout.stamp(&s)
		}
		r.Scans = append(r.Scans, s)
	}
	for _, u := range j.unmatched {
		if j.roots.Has(u.Dir) {
			r.Unmatched = append(r.Unmatched, u)
		}
	}
	slices.SortFunc(r.Scans, func(a, b scan.Scan) int { return cmp.Compare(a.Workspace, b.Workspace) })
	slices.SortFunc(r.Unmatched, func(a, b Unmatched) int { return cmp.Compare(a.Dir, b.Dir) })
	slices.Sort(r.Notes)
	r.Notes = slices.Compact(r.Notes)
	return r, j.ctx.Err()
}
