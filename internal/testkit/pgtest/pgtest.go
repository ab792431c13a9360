// Package pgtest gives tests a real Postgres, with no set-up and no TestMain.
package pgtest

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir/weir/internal/platform/localpg"
)

const (
	timeout = 2 * time.Minute
	// parallel is how many tests run at once unless -parallel says otherwise. The default of one for each core
	// leaves a small machine idle, because tests on Postgres mostly wait.
	parallel = "8"
)

func init() {
	testing.Init()
	if err := flag.Set("test.parallel", parallel); err != nil {
		panic(err)
	}
}

// sharedServer serves every test of one test binary, and is removed when that ends.
var sharedServer = sync.OnceValues(func() (*localpg.Server, error) {
	dir, err := newScratch()
	if err != nil {
		return nil, err
	}
	return start(dir.path)
})

func start(dir string) (*localpg.Server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return localpg.StartDisposable(ctx, dir)
}

// URL returns the connection string of a new, empty database that is dropped after the test.
func URL(t testing.TB) string {
	t.Helper()
	return Template{name: "template1"}.Copy(t)
}

// Template is a database that is prepared once, for many tests to copy.
type Template struct{ name string }

// NewTemplate makes a database and has prepare fill it. Prepare must leave no connection open.
func NewTemplate(prepare func(ctx context.Context, url string) error) (Template, error) {
	server, err := sharedServer()
	if err != nil {
		return Template{}, fmt.Errorf("start Postgres: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	name := newName()
	url, err := server.Recreate(ctx, name)
	if err != nil {
		return Template{}, err
	}
	return Template{name}, prepare(ctx, url)
}

// Copy returns the connection string of a copy that is dropped after the test.
func (from Template) Copy(t testing.TB) string {
	t.Helper()
	server, err := sharedServer()
	if err != nil {
		t.Fatalf("start Postgres: %v", err)
	}
	name := newName()
	Exec(t, server.URL(), "CREATE DATABASE "+name+" TEMPLATE "+from.name)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), timeout)
		defer cancel()
		if err := server.Drop(ctx, name); err != nil {
			t.Error(err)
		}
	})
	address, err := url.Parse(server.URL())
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/" + name
	return address.String()
}

func newName() string { return "test_" + strings.ToLower(rand.Text()) }

// Server is a Postgres that one test has to itself.
type Server struct {
	// URL names an empty database, and stays the same across restarts.
	URL string

	t      testing.TB
	dir    string
	server *localpg.Server
}

// Private starts a server that the test may stop and start. It costs about a second more than URL.
func Private(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, dir: Dir(t)}
	s.Start()
	t.Cleanup(s.Stop)
	s.URL = s.server.URL()
	return s
}

// Start brings the server back after Stop, with its data.
func (s *Server) Start() {
	s.t.Helper()
	server, err := start(s.dir)
	if err != nil {
		s.t.Fatalf("start Postgres: %v", err)
	}
	s.server = server
}

// Stop shuts the server down and ends its connections.
func (s *Server) Stop() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if err := s.server.Stop(ctx); err != nil {
		s.t.Fatalf("stop Postgres: %v", err)
	}
}

// Restart is Stop, then Start.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.Start()
}

// Dir returns a data directory for a Weir under test. It is removed after the test, along with any built-in
// Postgres still running in it or one level below, even if the test binary is killed.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := newScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := dir.remove(); err != nil {
			t.Error(err)
		}
	})
	return dir.path
}
