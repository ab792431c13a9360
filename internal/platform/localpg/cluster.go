//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// startTimeout allows for recovery after a crash.
	startTimeout = 5 * time.Minute
	maxLogSize   = 10 << 20
	// homeByDescriptor names the directory that every program inherits as its first extra file.
	homeByDescriptor = "/proc/self/fd/3"
)

// cluster is the files of one server and the programs that act on them.
type cluster struct {
	dir, home string
	// programHome is home as the account can name it.
	programHome string
	account     account
	bin         binaries
	disposable  bool
	log         *slog.Logger
}

func openCluster(dir string, log *slog.Logger, disposable bool) (*cluster, error) {
	if dir == "" {
		return nil, errors.New("no directory was given")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, sub := range []string{"locks", "postgres"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o700); err != nil {
			return nil, err
		}
	}
	home, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
	if err != nil {
		return nil, err
	}
	c := &cluster{dir: dir, home: home, programHome: home, account: accountFor(home), disposable: disposable, log: log}
	// The socket asks for no password: this mode is what keeps other users out.
	if err := os.Chmod(home, 0o700); err != nil {
		return nil, err
	}
	// An open descriptor lets the account into this one directory without opening up those above it, /root say.
	// It also keeps characters that pg_ctl would hand to a shell out of the path.
	if !c.account.reaches(home) || strings.ContainsAny(home, "\"$`\\\n") {
		if !hasProc() {
			return nil, errors.New("PostgreSQL cannot run as root, and the user that it runs as cannot reach that path")
		}
		c.programHome = homeByDescriptor
	}
	return c, c.account.adopt(home)
}

func (c *cluster) data() string { return filepath.Join(c.home, "data") }

// major is the PostgreSQL version that wrote the data, or 0 if there is none yet.
func (c *cluster) major() (int, error) {
	entries, err := os.ReadDir(c.data())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return 0, nil
	}
	text, err := os.ReadFile(filepath.Join(c.data(), "PG_VERSION"))
	major := leadingNumber(string(text))
	if err != nil || major == 0 {
		return 0, fmt.Errorf("%s is not empty and has no readable PG_VERSION, so it was left alone; "+
			"restore it from a backup, or move it away to start with an empty database", c.data())
	}
	return major, nil
}

// create makes the data directory under another name and renames it, so that it exists whole or not at all.
func (c *cluster) create(ctx context.Context) error {
	if major, err := c.major(); major != 0 || err != nil {
		return err
	}
	// An initdb whose parent was killed may still be writing.
	running, err := c.waitForLock(ctx, lockRunning)
	if err != nil {
		return err
	}
	defer running.Close()
	const unfinished = "unfinished"
	if err := os.RemoveAll(filepath.Join(c.home, unfinished)); err != nil {
		return err
	}
	args := []string{
		"--pgdata", filepath.Join(c.programHome, unfinished), "--username", role,
		"--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C", "--no-instructions",
	}
	if c.disposable {
		args = append(args, "--no-sync")
	} else {
		args = append(args, "--data-checksums")
	}
	c.log.Info("creating the built-in Postgres", "dir", c.home, "version", c.bin.major)
	if err := c.run(ctx, running, "initdb", args...); err != nil {
		return err
	}
	// Go refuses to rename onto a directory, even an empty one; Remove takes nothing else.
	if err := os.Remove(c.data()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(filepath.Join(c.home, unfinished), c.data()); err != nil {
		return err
	}
	return syncDir(c.home)
}

func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// ensureRunning waits out a server that is starting or shutting down, and starts one if there is none.
func (c *cluster) ensureRunning(ctx context.Context, ping func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		pingErr := ping(ctx)
		if pingErr == nil {
			return nil
		}
		running, err := c.tryLock(lockRunning, exclusive)
		if err == nil {
			defer running.Close()
			return c.launch(ctx, running)
		}
		if !errors.Is(err, errLocked) {
			return err
		}
		if cause := sleep(ctx, 5*pollInterval); cause != nil {
			return fmt.Errorf("the built-in Postgres is running but does not answer; see %s: %w", c.logPath(), errors.Join(pingErr, cause))
		}
	}
}

func (c *cluster) launch(ctx context.Context, running *os.File) error {
	if err := c.removeStalePID(ctx); err != nil {
		return err
	}
	// The socket's directory is relative to the data, which keeps its address short.
	settings := []string{"listen_addresses=", "unix_socket_directories=..", "port=" + port, "log_checkpoints=off"}
	if c.disposable {
		settings = append(settings, "fsync=off", "synchronous_commit=off", "full_page_writes=off",
			"max_connections=400", "shared_buffers=64MB", "jit=off")
	}
	return c.run(ctx, running, "pg_ctl", "start", "--silent", "--wait", "--timeout", strconv.Itoa(int(startTimeout.Seconds())),
		"--pgdata", filepath.Join(c.programHome, "data"), "-o", "-c "+strings.Join(settings, " -c "))
}

func (c *cluster) stop(ctx context.Context) error {
	if running, err := c.locked(lockRunning); !running {
		return err
	}
	if _, err := os.Stat(c.pidPath()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return c.run(ctx, nil, "pg_ctl", "stop", "--silent", "--wait", "--mode", "fast", "--pgdata", filepath.Join(c.programHome, "data"))
}

func (c *cluster) logPath() string { return filepath.Join(c.dir, "postgres.log") }

// run runs a PostgreSQL program with its output in the log. It and its children inherit running, unless that is nil.
func (c *cluster) run(ctx context.Context, running *os.File, program string, args ...string) error {
	if info, err := os.Stat(c.logPath()); err == nil && info.Size() > maxLogSize {
		_ = os.Rename(c.logPath(), c.logPath()+".old") // A long log is no reason not to start.
	}
	out, err := os.OpenFile(c.logPath(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	from, err := out.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	home, err := os.Open(c.home)
	if err != nil {
		return err
	}
	defer home.Close()

	cmd := c.account.command(ctx, filepath.Join(c.bin.dir, program), args...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = out, out, []*os.File{home, running}
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("%s of the built-in Postgres: %w", program, ctx.Err())
		}
		return fmt.Errorf("%s of the built-in Postgres failed (%w); %s ends with:\n%s", program, err, c.logPath(), tail(out, from))
	}
	return nil
}

// tail returns the last few lines written to f since offset from.
func tail(f *os.File, from int64) string {
	text, _ := io.ReadAll(io.NewSectionReader(f, from, 1<<20))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-6):], "\n")
}

// leadingNumber returns the number that text starts with, or 0.
func leadingNumber(text string) int {
	rest := strings.TrimLeft(text, "0123456789")
	n, _ := strconv.Atoi(text[:len(text)-len(rest)])
	return n
}
