package localscan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Checkout is the files that a scan may read.
type Checkout struct {
	// Files has the checkout's root as its own. Dir is the folder in it that was asked for.
	Files fs.FS
	Dir   string
	// Repository is OWNER/NAME, and Host is where git's origin has it. They and Commit are empty if they are not known.
	Repository, Host, Commit string

	// Absent is what the repository has and Files lacks.
	Absent tfcode.Absent

	root    *os.Root
	watched *watchedFS
	// origin is set only if the repository was taken from it.
	origin origin
}

// OpenCheckout opens the git checkout that dir is in, or dir alone. repository, if set, stands in for git's origin.
func OpenCheckout(ctx context.Context, dir, repository string) (*Checkout, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if info, statErr := os.Stat(start); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	c := &Checkout{Repository: parseOrigin(repository).repository}
	if repository != "" && c.Repository == "" {
		return nil, errors.New("--repository must be OWNER/NAME, such as acme/infra")
	}
	top := gitRoot(start)
	if top != "" {
		c.Commit = git(ctx, top, "rev-parse", "--verify", "--quiet", "HEAD")
		if address := git(ctx, top, "config", "--get", "remote.origin.url"); strings.Contains(address, ":") {
			c.takeOrigin(parseOrigin(address))
		}
	}
	top = cmp.Or(top, start)
	relative, err := filepath.Rel(top, start)
	if err != nil {
		return nil, err
	}
	if c.root, err = os.OpenRoot(top); err != nil {
		return nil, err
	}
	c.watched = &watchedFS{FS: c.root.FS()}
	c.Files, c.Dir = c.watched, filepath.ToSlash(relative)
	c.Absent = absentFrom(ctx, top)
	return c, nil
}

func (c *Checkout) takeOrigin(o origin) {
	if c.Repository == "" {
		c.Repository, c.origin = o.repository, o
	}
	if c.Repository == o.repository {
		c.Host = o.host
	}
}

// Close releases a checkout that OpenCheckout opened.
func (c *Checkout) Close() error { return c.root.Close() }

func gitRoot(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// git answers "" where git is missing or refuses: a scan is still of use without its commit.
func git(ctx context.Context, dir string, args ...string) string {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (c *Checkout) stamp(s *scan.Scan) {
	s.Repository, s.RepositoryHost = c.Repository, c.Host
	if c.Commit != "" {
		s.Commit = &c.Commit
	}
	s.Normalize()
}
