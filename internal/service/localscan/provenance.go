package localscan

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

const remoteBranches = "refs/remotes/origin/"

// provenance is what git says of the checkout as a whole, or nil where it cannot tell. It never contacts the remote.
// Call it after scanning: an uncommitted file of any kind matters if a scan has read it.
func (c *Checkout) provenance(ctx context.Context) *scan.Checkout {
	if c.watched == nil || c.Commit == "" {
		return nil
	}
	top := c.root.Name()
	status, err := exec.CommandContext(ctx, "git", "-C", top, "--no-optional-locks", "-c", "core.fsmonitor=false",
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none").Output()
	if err != nil {
		return nil
	}
	found := &scan.Checkout{}
	for entry := range strings.SplitSeq(string(status), "\x00") {
		// An entry is two letters of status, a space and a path.
		if len(entry) > 3 && c.changesScans(entry[:2], strings.TrimSuffix(entry[3:], "/")) {
			found.Uncommitted = entry[3:]
			if !scan.IsText(found.Uncommitted) {
				found.Uncommitted = "a file whose name cannot be shown"
			}
			break
		}
	}
	for ref := range strings.FieldsSeq(git(ctx, top, "for-each-ref", "--points-at", c.Commit, "--format=%(refname)", remoteBranches)) {
		if branch := strings.TrimPrefix(ref, remoteBranches); branch != "HEAD" && scan.IsText(branch) && len(found.TipOf) < scan.MaxBranches {
			found.TipOf = append(found.TipOf, branch)
		}
	}
	found.DefaultBranch = cmp.Or(strings.TrimPrefix(git(ctx, top, "symbolic-ref", "--quiet", remoteBranches+"HEAD"), remoteBranches), defaultBranchOfJob())
	if git(ctx, top, "for-each-ref", "--count=1", "refs/remotes/") != "" {
		found.FetchedAt = lastFetch(ctx, top, found.TipOf)
	}
	found.CommittedAt, found.Ancestors = history(ctx, top, c.Commit)
	return found
}

// withProvenance returns the scan with what git says of its folder, if git can tell.
func (p placed) withProvenance(checkout *scan.Checkout) scan.Scan {
	if checkout != nil {
		folder := *checkout
		folder.Dir, folder.NamesWorkspace = p.dir, p.named
		p.scan.Checkout = &folder
	}
	return p.scan
}

// changesScans reports whether an entry of git status could make a scan differ from one of the commit.
func (c *Checkout) changesScans(state, file string) bool {
	switch {
	case installed(file):
		return false
	case c.watched.wasRead(file):
		return true
	case state == "!!":
		return false
	}
	// A file that is gone was not read, although the commit's fileset would find it.
	gone := strings.Contains(state, "D") && path.Dir(file) != "." && c.watched.wasRead(path.Dir(file))
	return gone || tfcode.IsCode(path.Base(file)) || strings.HasSuffix(strings.TrimSuffix(file, ".json"), ".tfvars")
}

// installed reports whether terraform init put a file there. Those are never committed.
func installed(file string) bool { return slices.Contains(strings.Split(file, "/"), ".terraform") }

// defaultBranchOfJob asks GitLab CI or GitHub Actions, whose checkouts do not record the remote's default branch.
func defaultBranchOfJob() string {
	var event struct {
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	if content, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(content, &event) // Without it the branch is unknown, and the scan says so.
	}
	return cmp.Or(os.Getenv("CI_DEFAULT_BRANCH"), event.Repository.DefaultBranch)
}

// lastFetch is when a clone, a fetch or a push last wrote what the checkout knows of the remote.
func lastFetch(ctx context.Context, top string, branches []string) time.Time {
	written := func(names ...string) (latest time.Time) {
		args := []string{"rev-parse"}
		for _, name := range names {
			args = append(args, "--git-path", name)
		}
		for file := range strings.SplitSeq(git(ctx, top, args...), "\n") {
			if !filepath.IsAbs(file) {
				file = filepath.Join(top, file)
			}
			if info, err := os.Stat(file); err == nil && !info.IsDir() && info.ModTime().After(latest) {
				latest = info.ModTime().UTC()
			}
		}
		return latest
	}
	names := []string{"FETCH_HEAD", remoteBranches + "HEAD"}
	for _, branch := range branches[:min(len(branches), 20)] {
		names = append(names, remoteBranches+branch)
	}
	if latest := written(names...); !latest.IsZero() {
		return latest
	}
	// Housekeeping rewrites these too, so they come last.
	return written("packed-refs", "reftable/tables.list")
}

// history gives a commit's time and the commits before it. A shallow clone lacks those, but the commit still names its parents.
func history(ctx context.Context, top, commit string) (committed time.Time, ancestors []string) {
	const abbreviated = 12
	header, _, _ := strings.Cut(git(ctx, top, "cat-file", "commit", commit), "\n\n")
	var earlier []string
	for line := range strings.SplitSeq(header, "\n") {
		switch words := strings.Fields(line); {
		case len(words) == 2 && words[0] == "parent":
			earlier = append(earlier, words[1])
		case len(words) > 2 && words[0] == "committer":
			if seconds, err := strconv.ParseInt(words[len(words)-2], 10, 64); err == nil {
				committed = time.Unix(seconds, 0).UTC()
			}
		}
	}
	earlier = append(earlier, strings.Fields(git(ctx, top, "rev-list", "--first-parent", "--skip=1", "--max-count="+strconv.Itoa(scan.MaxAncestors), commit))...)
	for _, id := range earlier {
		id = id[:min(len(id), abbreviated)]
		if !slices.Contains(ancestors, id) && len(ancestors) < scan.MaxAncestors {
			ancestors = append(ancestors, id)
		}
	}
	return committed, ancestors
}

// watchedFS remembers which files were read.
type watchedFS struct {
	fs.FS
	// read holds those files and the folders above them.
	read sync.Map
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	file, err := w.FS.Open(name)
	if err == nil && !installed(name) {
		for ; name != "."; name = path.Dir(name) {
			w.read.Store(name, true)
		}
	}
	return file, err
}

func (w *watchedFS) wasRead(name string) bool {
	_, read := w.read.Load(name)
	return read
}

// ReadDir, Stat and Lstat look at files without reading them.
func (w *watchedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, name) }
func (w *watchedFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(w.FS, name) }
func (w *watchedFS) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(w.FS, name) }

// ReadLink counts as a read, as a link that points elsewhere changes the code.
func (w *watchedFS) ReadLink(name string) (string, error) {
	w.read.Store(name, true)
	return fs.ReadLink(w.FS, name)
}
