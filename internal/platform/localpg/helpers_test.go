//go:build unix

package localpg_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/platform/localpg"
)

func tryStart(ctx context.Context, dir string) (*localpg.Server, error) {
	return localpg.StartDisposable(ctx, dir)
}

func start(t *testing.T, dir string) *localpg.Server {
	t.Helper()
	s, err := tryStart(t.Context(), dir)
	succeed(t, err)
	t.Cleanup(func() { stop(t, s) })
	return s
}

func stop(t *testing.T, s *localpg.Server) {
	t.Helper()
	succeed(t, s.Stop(context.WithoutCancel(t.Context())))
}

// query runs sql on a connection of its own, and returns the first value of its last result, if any.
func query(ctx context.Context, url, sql string) (string, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func wantValue(t *testing.T, url, sql, want string) {
	t.Helper()
	if got, err := query(t.Context(), url, sql); err != nil || got != want {
		t.Fatalf("%s gave %q, %v; want %q", sql, got, err, want)
	}
}

func putData(t *testing.T, s *localpg.Server) {
	t.Helper()
	wantValue(t, s.URL(), "SET synchronous_commit = on; CREATE TABLE kept AS SELECT 'precious'", "")
}

func wantData(t *testing.T, s *localpg.Server) {
	t.Helper()
	wantValue(t, s.URL(), "TABLE kept", "precious")
}

func dataFile(dir, name string) string { return filepath.Join(dir, "postgres", "data", name) }

// serverPID is 0 while no server runs.
func serverPID(dir string) int {
	text, _ := os.ReadFile(dataFile(dir, "postmaster.pid"))
	line, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(line)
	return pid
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("want an error with %q, got: %v", part, err)
		}
	}
}

func eventually(t *testing.T, what string, cond func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !cond(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for " + what)
		}
	}
}
