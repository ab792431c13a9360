//go:build unix

package localpg_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"

	"github.com/weir/weir/internal/platform/localpg"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func TestWithNoBinariesAndNoDownloadItNamesTheInstallCommand(t *testing.T) {
	t.Parallel()
	mirror := httptest.NewServer(http.NotFoundHandler())
	defer mirror.Close()
	dir, cache := pgtest.Dir(t), filepath.Join(t.TempDir(), "cache")
	for _, download := range []embedded.BinaryProvider{nil, embedded.DownloadProvider{BaseURL: mirror.URL, CacheDir: cache}} {
		_, err := localpg.StartUninstalled(t.Context(), dir, cache+"-empty", download)
		failsWith(t, err, "PostgreSQL 15 or newer is not installed", "`sudo apt install postgresql`", "brew install", "DATABASE_URL")
	}

	succeed(t, os.MkdirAll(dataFile(dir, ""), 0o700))
	succeed(t, os.WriteFile(dataFile(dir, "PG_VERSION"), []byte("16\n"), 0o600))
	_, err := localpg.StartUninstalled(t.Context(), dir, cache+"-empty", nil)
	failsWith(t, err, "PostgreSQL 16, which wrote the existing data", "`sudo apt install postgresql-16`")
}

func TestDownloadedBinariesRunAlsoAsRoot(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	installed := start(t, dir)
	putData(t, installed)
	stop(t, installed)

	// Like a real download, this one is closed to all but its owner.
	cache, released := filepath.Join(pgtest.Dir(t), "cache"), false
	succeed(t, os.Chmod(filepath.Dir(cache), 0o755))
	download := embedded.ProviderFunc(func(context.Context, embedded.BinaryRequest) (*embedded.Installation, error) {
		succeed(t, os.MkdirAll(filepath.Join(cache, "bin"), 0o700))
		for _, name := range []string{"postgres", "initdb", "pg_ctl"} {
			succeed(t, os.Symlink(filepath.Join(installed.Binaries(), name), filepath.Join(cache, "bin", name)))
		}
		return &embedded.Installation{Dir: cache, Release: func() error { released = true; return nil }}, nil
	})
	s, err := localpg.StartUninstalled(t.Context(), dir, cache, download)
	succeed(t, err)
	wantData(t, s)
	if stop(t, s); !released {
		t.Error("the download was not released")
	}
}

func TestAnotherMajorVersionStopsWithCommandsThatWork(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(pgtest.Dir(t), "it's here")
	s := start(t, dir)
	if _, err := os.Stat(filepath.Join(s.Binaries(), "pg_dump")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("this PostgreSQL has no pg_dump: install one to run this test")
	}
	putData(t, s)
	stop(t, s)
	version := dataFile(dir, "PG_VERSION")
	written, err := os.ReadFile(version)
	succeed(t, err)

	succeed(t, os.WriteFile(version, []byte("14\n"), 0o600))
	_, refusal := tryStart(t.Context(), dir)
	failsWith(t, refusal, "written by PostgreSQL 14", "Nothing was changed", "sudo apt install postgresql-14", "pg_dump", "pg_restore")
	succeed(t, os.WriteFile(version, written, 0o600))

	_, script, _ := strings.Cut(refusal.Error(), "who runs Weir:\n")
	upgrade := exec.Command("/bin/sh", "-c", script)
	upgrade.Env, upgrade.WaitDelay = []string{"PATH=" + os.Getenv("PATH"), "OLD=" + s.Binaries()}, time.Second
	if out, err := upgrade.CombinedOutput(); err != nil {
		t.Fatalf("%s\n%s\n%v", script, out, err)
	}
	wantData(t, start(t, dir))
	if _, err := os.Stat(filepath.Join(dir, "postgres", "data-14", "PG_VERSION")); err != nil {
		t.Errorf("the old data was not kept: %v", err)
	}
}
