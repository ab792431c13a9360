//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// The kernel drops these locks when their holders die, so unlike process ids they never go stale.
const (
	// lockControl is held while deciding to create, start or stop the server.
	lockControl = "control"
	lockOwner   = "owner"
	lockUsers   = "users"
	// lockRunning is inherited by initdb and by every Postgres process, and is free once the last has ended.
	lockRunning = "running"

	shared    = syscall.LOCK_SH
	exclusive = syscall.LOCK_EX

	pollInterval = 20 * time.Millisecond
)

var errLocked = errors.New("held by another process")

func (c *cluster) tryLock(name string, mode int) (*os.File, error) {
	f, err := os.OpenFile(filepath.Join(c.dir, "locks", name), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the built-in Postgres: %w", err)
	}
	if err := syscall.Flock(int(f.Fd()), mode|syscall.LOCK_NB); err != nil {
		f.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = errLocked
		}
		return nil, fmt.Errorf("lock %s: %w", f.Name(), err)
	}
	return f, nil
}

func (c *cluster) waitForLock(ctx context.Context, name string) (*os.File, error) {
	for {
		f, err := c.tryLock(name, exclusive)
		if !errors.Is(err, errLocked) {
			return f, err
		}
		if cause := sleep(ctx, pollInterval); cause != nil {
			return nil, fmt.Errorf("%w: %w", err, cause)
		}
	}
}

func (c *cluster) locked(name string) (bool, error) {
	f, err := c.tryLock(name, exclusive)
	if errors.Is(err, errLocked) {
		return true, nil
	}
	unlock(f)
	return false, err
}

// unlock frees a lock at once. Closing alone would not while a child between fork and exec holds a copy.
func unlock(f *os.File) {
	if f != nil {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
		f.Close()
	}
}
