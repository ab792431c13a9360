//go:build unix

// Package localpg runs the built-in Postgres: a private server, reached through a Unix socket only.
//
// Under the directory given to Start it keeps:
//
//	postgres/data/   the database files
//	postgres/        the socket
//	postgres.log     the server's log
//	locks/           who is using, starting and running the server
//
// Any number of processes may use one directory. The first starts the server and the last stops it.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// watchInterval is how soon a server that has died is started again.
const watchInterval = time.Second

// Server is this process's hold on the built-in Postgres.
type Server struct {
	cluster *cluster
	socket  socketDir
	// using is shared by every process that needs the server; owning is nil in all but one of them.
	using, owning *os.File

	stopWatch func()
	stopOnce  sync.Once
	stopErr   error
}

// Start returns once the server under dir accepts connections. It creates the server on first use,
// and joins one that is running, also one left by a process that was killed.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, dir, log, false, systemSources())
}

// StartDisposable is Start for tests. It trades the data's safety in a crash for speed, and allows 400 connections.
func StartDisposable(ctx context.Context, dir string) (*Server, error) {
	return start(ctx, dir, slog.New(slog.DiscardHandler), true, systemSources())
}

func start(ctx context.Context, dir string, log *slog.Logger, disposable bool, from sources) (*Server, error) {
	c, err := openCluster(dir, log, disposable)
	if err != nil {
		return nil, fmt.Errorf("the built-in Postgres cannot use %s: %w; set WEIR_DATA_DIR to a directory that you can write to", dir, err)
	}
	turn, err := c.waitForLock(ctx, lockControl)
	if err != nil {
		return nil, err
	}
	defer turn.Close()

	if c.bin, err = from.find(ctx, c); err != nil {
		return nil, err
	}
	s := &Server{cluster: c}
	if err := s.join(ctx); err != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		return nil, errors.Join(err, s.leave(cleanup))
	}
	s.watch(context.WithoutCancel(ctx))
	return s, nil
}

// join and leave are called with the control lock held.
func (s *Server) join(ctx context.Context) (err error) {
	c := s.cluster
	if s.using, err = c.tryLock(lockUsers, shared); err != nil {
		return err
	}
	if s.owning, err = c.tryLock(lockOwner, exclusive); err != nil && !errors.Is(err, errLocked) {
		return err
	}
	if s.socket, err = openSocketDir(c.home); err != nil {
		return err
	}
	if err := c.create(ctx); err != nil {
		return err
	}
	if err := c.ensureRunning(ctx, s.ping); err != nil {
		return err
	}
	return s.ensureDatabase(ctx)
}

func (s *Server) leave(ctx context.Context) error {
	defer s.socket.close()
	defer s.cluster.bin.close()
	unlock(s.owning)
	unlock(s.using)
	if others, err := s.cluster.locked(lockUsers); others || err != nil {
		return err
	}
	return s.cluster.stop(ctx)
}

// watch starts the server again if it dies, as no service manager knows of it.
func (s *Server) watch(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	var wg sync.WaitGroup
	s.stopWatch = func() { cancel(); wg.Wait() }
	wg.Go(func() {
		for pause := watchInterval; sleep(ctx, pause) == nil; {
			if err := s.revive(ctx); err != nil && ctx.Err() == nil {
				s.cluster.log.Error("the built-in Postgres is down", "error", err)
				pause = min(2*pause, time.Minute)
			} else {
				pause = watchInterval
			}
		}
	})
}

func (s *Server) revive(ctx context.Context) error {
	turn, err := s.cluster.waitForLock(ctx, lockControl)
	if err != nil {
		return err
	}
	defer turn.Close()
	if running, err := s.cluster.locked(lockRunning); running || err != nil || s.ping(ctx) == nil {
		return err
	}
	s.cluster.log.Warn("the built-in Postgres has stopped; starting it again")
	return s.cluster.ensureRunning(ctx, s.ping)
}

// Owner reports whether this process owns the server: no other owner was alive when it started.
func (s *Server) Owner() bool { return s.owning != nil }

// Stop gives up this process's hold, and shuts the server down unless another process is using it.
func (s *Server) Stop(ctx context.Context) error {
	s.stopOnce.Do(func() {
		s.stopWatch()
		turn, err := s.cluster.waitForLock(ctx, lockControl)
		if err == nil {
			defer turn.Close()
		}
		s.stopErr = errors.Join(err, s.leave(ctx))
	})
	return s.stopErr
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
