//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func (c *cluster) pidPath() string { return filepath.Join(c.data(), "postmaster.pid") }

// removeStalePID clears the lock files of a server that died. Postgres would refuse to start if their process id
// had passed to another program, as is common after a reboot. They stay if it may be a server started by hand.
func (c *cluster) removeStalePID(ctx context.Context) error {
	text, err := os.ReadFile(c.pidPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if pid := leadingNumber(strings.TrimPrefix(string(text), "-")); pid != 0 && mayBePostgres(ctx, pid) {
		return nil
	}
	for _, path := range []string{c.pidPath(), filepath.Join(c.home, socketName+".lock")} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// mayBePostgres is false only if pid is known to be dead or another program.
func mayBePostgres(ctx context.Context, pid int) bool {
	var name, state string
	if hasProc() {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			return true // Postgres itself recognizes a process that is gone.
		}
		name, state, _ = strings.Cut(string(stat), ") ")
	} else {
		out, err := exec.CommandContext(ctx, "ps", "-o", "state=", "-o", "comm=", "-p", strconv.Itoa(pid)).Output()
		if err != nil {
			return true
		}
		state, name, _ = strings.Cut(strings.TrimSpace(string(out)), " ")
	}
	return !strings.HasPrefix(state, "Z") && (strings.Contains(name, "postgres") || strings.Contains(name, "postmaster"))
}
