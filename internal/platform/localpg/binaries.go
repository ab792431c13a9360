//go:build unix

package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	minMajor      = 15
	downloadMajor = 17
)

// binaries is one installation of PostgreSQL.
type binaries struct {
	dir     string
	major   int
	release func() error
}

func (b binaries) close() {
	if b.release != nil {
		_ = b.release()
	}
}

// sources is where to look for binaries.
type sources struct {
	// path is searched in order; patterns match further directories, of which the newest version wins.
	path, patterns []string
	cacheDir       string
	// cached never uses the network. Both are nil where there is no cache directory.
	cached, download embedded.BinaryProvider
}

func systemSources() sources {
	s := sources{
		path: filepath.SplitList(os.Getenv("PATH")),
		patterns: []string{
			"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/lib/postgresql*/bin",
			"/usr/bin", "/usr/local/pgsql/bin",
			"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
			"/Applications/Postgres.app/Contents/Versions/*/bin",
		},
		// Root's own cache is closed to the account that runs Postgres.
		cacheDir: "/var/cache/weir-postgres",
	}
	if os.Geteuid() != 0 {
		base, err := os.UserCacheDir()
		if err != nil {
			return s
		}
		s.cacheDir = filepath.Join(base, "weir-postgres")
	}
	s.cached = embedded.DownloadProvider{CacheDir: s.cacheDir, Offline: true}
	s.download = embedded.DownloadProvider{CacheDir: s.cacheDir, Client: &http.Client{Timeout: 10 * time.Minute}}
	return s
}

// find returns binaries that can open c's data: installed ones, else downloaded ones.
func (s sources) find(ctx context.Context, c *cluster) (binaries, error) {
	want, err := c.major()
	if err != nil {
		return binaries{}, err
	}
	var other binaries
	for _, dir := range s.directories() {
		b, err := probe(ctx, c.account, dir)
		if err != nil || b.major < minMajor {
			continue
		}
		if want == 0 || b.major == want {
			return b, nil
		}
		if b.major > other.major {
			other = b
		}
	}
	major := cmp.Or(want, downloadMajor)
	if _, err := os.Stat(s.cacheDir); err == nil {
		if b, err := s.acquire(ctx, c.account, s.cached, major); err == nil {
			return b, nil
		}
	}
	if ctx.Err() != nil {
		return binaries{}, ctx.Err()
	}
	if other.major != 0 {
		return binaries{}, upgradeError(c, want, other)
	}
	if s.download != nil {
		c.log.Info("no PostgreSQL is installed; downloading it once", "version", major, "to", s.cacheDir)
	}
	b, err := s.acquire(ctx, c.account, s.download, major)
	if err != nil {
		return binaries{}, installError(want, err)
	}
	return b, nil
}

// directories lists those that hold a pg_ctl, best first. Links are followed to find the programs beside it.
func (s sources) directories() []string {
	var matches []string
	for _, pattern := range s.patterns {
		found, _ := filepath.Glob(pattern)
		slices.Reverse(found) // Versions from 10 on sort as text.
		matches = append(matches, found...)
	}
	var dirs []string
	for _, dir := range slices.Concat(s.path, matches) {
		program, err := filepath.EvalSymlinks(filepath.Join(dir, "pg_ctl"))
		if err == nil && filepath.IsAbs(program) && !slices.Contains(dirs, filepath.Dir(program)) {
			dirs = append(dirs, filepath.Dir(program))
		}
	}
	return dirs
}

// probe runs the server's own program, which shows that the account can reach it and that its libraries are there.
func probe(ctx context.Context, as account, dir string) (binaries, error) {
	if _, err := os.Stat(filepath.Join(dir, "initdb")); err != nil {
		return binaries{}, err
	}
	out, err := as.command(ctx, filepath.Join(dir, "postgres"), "--version").CombinedOutput()
	if err != nil {
		return binaries{}, fmt.Errorf("%s does not run: %w: %s", filepath.Join(dir, "postgres"), err, strings.TrimSpace(string(out)))
	}
	_, version, _ := strings.Cut(string(out), "(PostgreSQL) ")
	return binaries{dir: dir, major: leadingNumber(version)}, nil
}

func (s sources) acquire(ctx context.Context, as account, from embedded.BinaryProvider, major int) (binaries, error) {
	versions := map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}
	if from == nil || versions[major] == "" {
		return binaries{}, errors.New("no download is available")
	}
	got, err := from.Acquire(ctx, embedded.BinaryRequest{Version: versions[major], GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return binaries{}, err
	}
	dir := filepath.Join(got.Dir, "bin")
	b, err := probe(ctx, as, dir)
	if err != nil && as.other != nil {
		if err = makeReadable(s.cacheDir); err == nil {
			b, err = probe(ctx, as, dir)
		}
	}
	b.release = got.Release
	if err != nil {
		b.close()
		return binaries{}, err
	}
	return b, nil
}

// makeReadable opens the download cache, which holds only public programs, to the account.
func makeReadable(cacheDir string) error {
	return filepath.WalkDir(cacheDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner := info.Mode().Perm() & 0o500
		return os.Chmod(path, info.Mode().Perm()|owner>>3|owner>>6)
	})
}
