package localscan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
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
	c := &Checkout{Repository: repositoryOf(repository)}
	if repository != "" && c.Repository == "" {
		return nil, errors.New("--repository must be OWNER/NAME, such as acme/infra")
	}
	top := gitRoot(start)
	if top != "" {
		c.Commit = git(ctx, top, "rev-parse", "--verify", "--quiet", "HEAD")
		if origin := git(ctx, top, "config", "--get", "remote.origin.url"); strings.Contains(origin, ":") {
			if c.Repository = cmp.Or(c.Repository, repositoryOf(origin)); c.Repository != "" && c.Repository == repositoryOf(origin) {
				c.Host = siteOf(origin)
			}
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

// repositoryOf takes OWNER/NAME from itself or from a git address, which may hold a password.
func repositoryOf(address string) string {
	name := strings.TrimSpace(address)
	if strings.Contains(name, "://") {
		u, err := url.Parse(name)
		if err != nil || u.Host == "" {
			return ""
		}
		name = u.Path
	} else if i := strings.LastIndex(name, ":"); i >= 0 {
		name = name[i+1:]
	}
	name = strings.TrimSuffix(strings.Trim(name, "/"), ".git")
	if !strings.Contains(name, "/") || strings.ContainsAny(name, "@?#") || !scan.IsText(name) {
		return ""
	}
	return name
}

// siteOf takes from a git address the host that serves the repository's pages. A name without a dot is an alias of ssh's.
func siteOf(address string) string {
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || !strings.Contains(u.Host, ".") || !scan.IsHost(u.Host):
		return ""
	case u.Scheme == "https":
		return u.Host
	}
	return strings.TrimPrefix(u.Hostname(), "ssh.")
}

func (c *Checkout) stamp(s *scan.Scan) {
	if s.Repository, s.RepositoryHost = c.Repository, c.Host; c.Commit != "" {
		s.Commit = &c.Commit
	}
	s.Normalize()
}
