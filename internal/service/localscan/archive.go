package localscan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/terraform/tarball"
	"github.com/weir/weir/internal/terraform/tfcode"
)

const (
	// Up to parseWhole bytes of code are parsed whole, which also finds every syntax error. More is skimmed.
	parseWhole = 256 << 10
	// keepParsed is the memory up to which parsed modules are kept for the archive's next workspace.
	keepParsed = 32 << 20
)

// ErrNoCode is wrapped by the error for a working directory of which no block could be read.
var ErrNoCode = errors.New("its code could not be read")

// Archive is a configuration version in memory. It is safe for concurrent use, and scans one workspace at a time.
type Archive struct {
	files  *tarball.Files
	memory *account
	// unpacked is the memory of the files alone.
	unpacked int64

	mu     sync.Mutex
	loader *tfcode.Loader
	budget *tfcode.Budget
}

// ReadArchive reads a tar.gz within tarball's limits, and waits whenever other archives have taken the memory that
// it needs. The caller closes the result, and holds no other archive meanwhile.
func ReadArchive(ctx context.Context, packed io.Reader) (*Archive, error) {
	memory := &account{gate: archives}
	files, err := tarball.Read(packed, func(n int64) error { return memory.take(ctx, n) })
	if err != nil {
		memory.shrink(0)
		return nil, err
	}
	return &Archive{files: files, memory: memory, unpacked: memory.size()}, nil
}

// Close gives the archive's memory to those that wait for it.
func (a *Archive) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.files, a.loader = nil, nil
	a.memory.shrink(0)
}

// Holds reports whether the archive of one workspace has the code of another: it has its repository and branch, and its folder is there.
func (a *Archive) Holds(owner, other *topology.Settings) bool {
	_, err := fs.Lstat(a.files, cmp.Or(other.WorkingDirectory, "."))
	return err == nil && scan.SameRepository(owner.Repository, other.Repository) && !parseOrigin(owner.RepositoryURL).isElsewhere(other.RepositoryURL) &&
		sameBranch(owner.Branch, other.Branch, "") && owner.FollowsTags == other.FollowsTags
}

// Target is a workspace whose code is in an archive.
type Target struct {
	Org       string
	Workspace topology.Settings
	// Commit is empty if it is not known.
	Commit string
	// Variables, Consulted, CodeTokensOnly, Platform and TrustModules are those of tfcode.Options.
	Variables      func() ([]scan.Variable, error)
	Consulted      func(key string, env bool)
	CodeTokensOnly bool
	Platform       func() tfcode.Platform
	TrustModules   []string
}

// Scan scans a workspace at its working directory.
func (a *Archive) Scan(ctx context.Context, t Target) (scan.Scan, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loader == nil {
		a.budget = &tfcode.Budget{Skim: a.files.CodeSize() > parseWhole}
		a.loader = tfcode.NewLoader(a.files).Within(a.budget)
	}
	// If the wait is cut short, so is the scan.
	a.budget.Reserve = func(n int64) { _ = a.memory.take(ctx, n) }
	defer func() {
		if a.memory.size() > a.unpacked+keepParsed {
			a.loader = nil
			a.memory.shrink(a.unpacked)
		}
	}()
	w := &t.Workspace
	folder := a.loader.Folder(cmp.Or(w.WorkingDirectory, "."))
	if u := folder.NoCode(); u != nil {
		return scan.Scan{}, fmt.Errorf("%w at %q. %s", ErrNoCode, scan.Position(u.File, u.Line), u.Reason)
	}
	s := scanRoot(a.loader.Open(ctx, tfcode.Options{
		Dir: folder.Dir, Workspace: w.Name, Organization: t.Org, Project: w.Project.Name, Uploaded: true,
		Variables: t.Variables, Consulted: t.Consulted, CodeTokensOnly: t.CodeTokensOnly, Platform: t.Platform, TrustModules: t.TrustModules,
		LocalExecution: func() bool { return w.ExecutionMode == "local" },
	}), t.Org)
	s.Repository = w.Repository
	if t.Commit != "" {
		s.Commit = &t.Commit
	}
	return s, ctx.Err()
}

// AllowForOtherRuns takes the scan of a run that may have set variables of its own. The workspace's next run may not
// set them, so if it would then read another workspace, the scan becomes incomplete and cannot take that access away.
func (a *Archive) AllowForOtherRuns(ctx context.Context, t Target, variables hcp.RunVariables, s scan.Scan) (scan.Scan, error) {
	if !variables.HasOwn || !s.RestsOnVariables {
		return s, nil
	}
	t.Variables = func() ([]scan.Variable, error) { return variables.Usual, nil }
	usual, err := a.Scan(ctx, t)
	made := map[[2]string]bool{}
	for _, read := range s.Reads {
		made[[2]string{read.Organization, read.Workspace}] = true
	}
	s.Unresolved = slices.Clone(s.Unresolved)
	for _, read := range usual.Reads {
		if !made[[2]string{read.Organization, read.Workspace}] && len(s.Unresolved) < scan.MaxItems {
			s.Complete, s.Unresolved = false, append(s.Unresolved, scan.Unresolved{
				Address: read.Address, File: read.File, Line: read.Line,
				Reason: "The run set variables of its own, and without them this reads " + read.Workspace + ". Set them on the workspace.",
			})
		}
	}
	return s, err
}
