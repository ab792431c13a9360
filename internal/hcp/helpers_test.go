package hcp_test

import (
	"context"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// pipedAddress is never dialled: clients that have it are given a pipe.
const pipedAddress = "http://127.0.0.1:8443"

func newClient(t *testing.T, cfg hcp.Config) *hcp.Client {
	t.Helper()
	if cfg.Token == "" {
		cfg.Token = hcpsim.OwnerToken
	}
	c, err := hcp.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// start serves a simulator with the workspaces net and app on loopback.
func start(t *testing.T, options hcpsim.Options) (*hcpsimtest.Sim, *hcp.Client) {
	t.Helper()
	sim := hcpsimtest.Start(t, options)
	sim.AddWorkspaces("net", "app")
	return sim, newClient(t, hcp.Config{Address: sim.URL})
}

// simulated is start on a fake clock, where waits and deadlines cost nothing and can be measured exactly.
func simulated(t *testing.T, options hcpsim.Options, test func(t *testing.T, sim *hcpsim.Server, c *hcp.Client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		sim := hcpsim.New(options)
		sim.AddWorkspaces("net", "app")
		c := piped(t, sim, hcp.Config{})
		t.Cleanup(sim.Close)
		test(t, sim, c)
	})
}

// piped returns a client that speaks HTTP to handler through memory. Call it inside synctest.Test.
func piped(t *testing.T, handler http.Handler, cfg hcp.Config) *hcp.Client {
	t.Helper()
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		server.Close()
		time.Sleep(time.Hour) // Lets sleeping handlers end before the clock stops.
	})
	cfg.Address = pipedAddress
	c := newClient(t, cfg)
	c.DialWith(listener.dial)
	return c
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func failsWith(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

// ask makes the cheapest call there is.
func ask(ctx context.Context, c *hcp.Client) error {
	_, err := c.Organization(ctx, "acme")
	return err
}

// inspect reads a workspace's current state version and downloads it.
func inspect(ctx context.Context, c *hcp.Client, workspaceID string) (producers []string, err error) {
	version, err := c.CurrentState(ctx, workspaceID)
	if err != nil {
		return nil, err
	}
	state, err := c.InspectState(ctx, version)
	for _, read := range state.Reads {
		producers = append(producers, read.Workspace)
	}
	return producers, err
}
