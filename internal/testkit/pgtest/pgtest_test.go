package pgtest_test

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/testkit/pgtest"
)

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func TestEachTestGetsItsOwnDatabaseAndEnoughConnections(t *testing.T) {
	for range 10 {
		url := pgtest.URL(t)
		for range 14 {
			connect(t, url)
		}
		if _, err := connect(t, url).Exec(t.Context(), "CREATE TABLE mine ()"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheDatabaseIsDroppedAfterTheTest(t *testing.T) {
	var url string
	t.Run("user", func(t *testing.T) { url = pgtest.URL(t) })
	if _, err := pgx.Connect(t.Context(), url); err == nil || !strings.Contains(err.Error(), "does not exist") {
		t.Fatalf("connecting afterwards: %v", err)
	}
}

func TestAPrivateServerRestartsWithItsData(t *testing.T) {
	t.Parallel()
	s := pgtest.Private(t)
	before := connect(t, s.URL)
	if _, err := before.Exec(t.Context(), "CREATE TABLE kept ()"); err != nil {
		t.Fatal(err)
	}
	s.Restart()
	if before.Ping(t.Context()) == nil {
		t.Error("a connection survived the restart")
	}
	if _, err := connect(t, s.URL).Exec(t.Context(), "TABLE kept"); err != nil {
		t.Error(err)
	}
}

func TestNothingOutlivesTheTestBinary(t *testing.T) {
	if os.Getenv("PGTEST_CHILD") != "" {
		fmt.Println(pgtest.URL(t))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	for _, end := range []string{"exits", "is killed"} {
		t.Run(end, func(t *testing.T) {
			child := exec.Command(os.Args[0], "-test.run=^TestNothingOutlivesTheTestBinary$")
			child.Env = append(os.Environ(), "PGTEST_CHILD=1")
			stdin, _ := child.StdinPipe()
			stdout, _ := child.StdoutPipe()
			if err := child.Start(); err != nil {
				t.Fatal(err)
			}
			line, _ := bufio.NewReader(stdout).ReadString('\n')
			u, err := url.Parse(strings.TrimSpace(line))
			if err != nil {
				t.Fatal(err)
			}
			home := u.Query().Get("host")
			running, err := os.Open(filepath.Join(home, "../locks/running"))
			if err != nil {
				t.Fatal(err)
			}
			defer running.Close()
			if end == "is killed" {
				_ = child.Process.Kill()
			}
			stdin.Close()
			_ = child.Wait()

			for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
				_, statErr := os.Stat(filepath.Dir(home))
				// Every Postgres process holds this lock.
				lockErr := syscall.Flock(int(running.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
				if os.IsNotExist(statErr) && lockErr == nil {
					return
				}
				if time.Now().After(deadline) {
					t.Fatalf("directory left: %t; process left: %t", statErr == nil, lockErr != nil)
				}
			}
		})
	}
}
