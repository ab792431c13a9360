// Package app wires Weir's parts into a server. It is apart from cmd/server so that tests can run the whole in process.
package app

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
)

// requestGrace is how long requests in flight may take when the server stops. A write waits up to 10 s for its change.
const requestGrace = 12 * time.Second

// Server is a running Weir.
type Server struct {
	// URL is where it listens, and PublicURL where people reach it.
	URL, PublicURL string
	// SignInLink signs one browser in. It is empty once sign-in is set up.
	SignInLink string
	// UpstreamURL is the address of the upstream API, which in the demo is the simulator's.
	UpstreamURL string
	Routes      chi.Routes

	parts   *parts
	failed  chan error
	cleanup []func()
	stop    sync.Once
}

// Start returns once the server answers requests. ctx bounds only the start.
func Start(ctx context.Context, cfg Config, log *slog.Logger) (*Server, error) {
	s := &Server{failed: make(chan error, 1)}
	return s.finishStart(s.start(ctx, cfg, log))
}

func (s *Server) finishStart(err error) (*Server, error) {
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// start takes the quick checks first, so that a slip in the settings is reported before Postgres is started.
func (s *Server) start(ctx context.Context, cfg Config, log *slog.Logger) error {
	listener, localURL, err := cfg.listen()
	if err != nil {
		return err
	}
	s.onStop(func() { listener.Close() })
	s.URL, s.PublicURL = localURL, localURL
	if cfg.PublicURL != "" {
		if s.PublicURL, err = parsePublicURL(cfg.PublicURL); err != nil {
			return err
		}
	}
	cfg.PublicURL = s.PublicURL

	p, err := newParts(cfg, log)
	if err != nil {
		return err
	}
	s.parts = p
	s.onStop(p.upstream.Close)
	st, closeStore, err := cfg.Open(ctx, log)
	if err != nil {
		return err
	}
	s.onStop(closeStore)
	if err := p.connect(ctx, st); err != nil {
		return err
	}
	s.UpstreamURL = cfg.Address
	if s.SignInLink, err = p.auth.SignInLink(ctx); err != nil {
		return err
	}

	s.background(ctx, st.Listen, p.syncer.LogProgress, func(ctx context.Context) { st.Lead(ctx, p.jobs) })
	router := p.routes()
	s.Routes = router
	s.serve(listener, router, log).RegisterOnShutdown(p.watcher.Close)
	log.InfoContext(ctx, "listening", "url", s.URL, "upstream", p.upstream.Address(), "version", cfg.Version)
	return nil
}

// background runs loops until the server stops.
func (s *Server) background(ctx context.Context, loops ...func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	s.onStop(func() { cancel(); running.Wait() })
}

func (s *Server) serve(listener net.Listener, handler http.Handler, log *slog.Logger) *http.Server {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	go func() {
		err := fmt.Errorf("serve %s: %w", listener.Addr(), server.Serve(listener))
		select {
		case s.failed <- err:
		default:
		}
	}()
	s.onStop(func() {
		ctx, cancel := context.WithTimeout(context.Background(), requestGrace)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			server.Close()
		}
	})
	return server
}

func (s *Server) onStop(f func()) { s.cleanup = append(s.cleanup, f) }

// Wait stops the server when ctx ends, or when it can no longer listen.
func (s *Server) Wait(ctx context.Context) error {
	defer s.Stop()
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.failed:
		return err
	}
}

// Stop ends requests first, while the changes that they wait for still run; then the jobs; then the database.
func (s *Server) Stop() {
	s.stop.Do(func() {
		for _, f := range slices.Backward(s.cleanup) {
			f()
		}
	})
}
