//go:build unix

package localpg_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/weir/weir/internal/platform/localpg"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func TestTheServerIsPrivateDurableAndNeverRoot(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(pgtest.Dir(t), "new")
	s, err := localpg.Start(t.Context(), dir, slog.New(slog.DiscardHandler))
	succeed(t, err)
	defer stop(t, s)

	for setting, want := range map[string]string{"listen_addresses": "", "fsync": "on", "data_checksums": "on", "server_encoding": "UTF8"} {
		wantValue(t, s.URL(), "SHOW "+setting, want)
	}
	for _, name := range []string{".", "postgres", "postgres/data", "locks", "postgres.log"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v", name, err)
		}
	}
	socket, err := os.Stat(filepath.Join(dir, "postgres", ".s.PGSQL.5432"))
	succeed(t, err)
	if socket.Sys().(*syscall.Stat_t).Uid == 0 {
		t.Error("Postgres runs as root")
	}
}

func TestAnyDirectoryNameWorks(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(pgtest.Dir(t), `it's "a", $long`+"`x` & 100% é"+strings.Repeat("x", 120))
	s := start(t, dir)
	putData(t, s)
	stop(t, s)
	wantData(t, start(t, dir))
}

func TestPostgresVariablesChangeNothing(t *testing.T) {
	dir := pgtest.Dir(t)
	for name, value := range map[string]string{
		"PGDATA": filepath.Join(dir, "other"), "PGHOST": dir, "PGPORT": "1", "PGUSER": "other", "PGDATABASE": "other", "PGSSLMODE": "require",
	} {
		t.Setenv(name, value)
	}
	wantValue(t, start(t, dir).URL(), "SELECT current_user || current_database()", "weirweir")
}

func TestTheFirstUserStartsTheServerAndTheLastStopsIt(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	users := make([]*localpg.Server, 3)
	var wg sync.WaitGroup
	for i := range users {
		wg.Go(func() {
			var err error
			if users[i], err = tryStart(t.Context(), dir); err != nil {
				t.Error(err)
			}
		})
	}
	if wg.Wait(); t.Failed() {
		return
	}
	putData(t, users[0])
	owners := 0
	for _, s := range users {
		wantData(t, s)
		if _, err := s.Recreate(t.Context(), "demo"); s.Owner() {
			owners++
			succeed(t, err)
		} else {
			failsWith(t, err, "another process is using")
		}
		stop(t, s)
	}
	if owners != 1 || serverPID(dir) != 0 {
		t.Errorf("%d owners; process %d is left", owners, serverPID(dir))
	}
}

func TestTheServerOfAKilledUserIsTakenOver(t *testing.T) {
	if dir := os.Getenv("LOCALPG_TEST_CHILD"); dir != "" {
		putData(t, start(t, dir))
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	dir := pgtest.Dir(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "LOCALPG_TEST_CHILD="+dir)
	stdin, _ := child.StdinPipe()
	defer stdin.Close()
	stdout, _ := child.StdoutPipe()
	succeed(t, child.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	succeed(t, child.Process.Kill())
	if _ = child.Wait(); line != "ready\n" {
		t.Fatalf("the child said %q", line)
	}

	orphan := serverPID(dir)
	s := start(t, dir)
	wantData(t, s)
	if !s.Owner() || serverPID(dir) != orphan {
		t.Errorf("owner: %t; process %d, was %d", s.Owner(), serverPID(dir), orphan)
	}
	if stop(t, s); serverPID(dir) != 0 {
		t.Error("the server was left running")
	}
}

func TestAKilledServerComesBackWithItsData(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	s := start(t, dir)
	putData(t, s)
	killed := serverPID(dir)
	if killed == 0 {
		t.Fatal("no server runs")
	}
	succeed(t, syscall.Kill(killed, syscall.SIGKILL))
	eventually(t, "a new server", func() bool {
		_, err := query(t.Context(), s.URL(), "SELECT 1")
		return err == nil && serverPID(dir) != killed
	})
	wantData(t, s)
}

func TestWhatACrashLeavesBehindDoesNotStopAStart(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	succeed(t, os.MkdirAll(filepath.Join(dir, "postgres", "unfinished", "base"), 0o700))
	s := start(t, dir)
	putData(t, s)
	locks := map[string]string{}
	for _, path := range []string{dataFile(dir, "postmaster.pid"), filepath.Join(dir, "postgres", ".s.PGSQL.5432.lock")} {
		text, err := os.ReadFile(path)
		succeed(t, err)
		_, locks[path], _ = strings.Cut(string(text), "\n")
	}
	stop(t, s)

	// After a reboot the server's process id may belong to another program.
	other := exec.Command("sleep", "600")
	succeed(t, other.Start())
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()
	for path, rest := range locks {
		succeed(t, os.WriteFile(path, fmt.Appendf(nil, "%d\n%s", other.Process.Pid, rest), 0o600))
	}
	wantData(t, start(t, dir))
}

func TestDataIsNeverDeleted(t *testing.T) {
	t.Parallel()
	dir := pgtest.Dir(t)
	s := start(t, dir)
	putData(t, s)
	_, err := s.Recreate(t.Context(), "weir")
	failsWith(t, err, "holds real data")
	failsWith(t, s.Drop(t.Context(), "weir"), "holds real data")
	stop(t, s)

	for name, text := range map[string]string{"PG_VERSION": "so it was left alone", "global/pg_control": "postgres.log ends with"} {
		path := dataFile(dir, name)
		succeed(t, os.Rename(path, path+".away"))
		_, err := tryStart(t.Context(), dir)
		failsWith(t, err, text)
		succeed(t, os.Rename(path+".away", path))
	}
	wantData(t, start(t, dir))
}

func TestADirectoryThatCannotBeUsedNamesTheSetting(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "file")
	succeed(t, os.WriteFile(file, nil, 0o600))
	for _, dir := range []string{"", file} {
		_, err := tryStart(t.Context(), dir)
		failsWith(t, err, "set WEIR_DATA_DIR")
	}
}
