// Package apptest runs a whole Weir for a test, on its own database and against the simulator.
package apptest

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/storetest"
)

// AdminToken is the WEIR_ADMIN_TOKEN of every server started here.
const AdminToken = "the-admin-token-of-a-weir-under-test"

const (
	// patience is generous, for a loaded machine and the race detector.
	patience = 2 * time.Minute
	// shownLog is how much of its server's log a failed test prints, in bytes.
	shownLog = 6000
)

// Options say what to start. The zero value is the demo organization, with state reading on.
type Options struct {
	Sim *hcpsimtest.Sim
	// Configure changes the settings. Exec takes variables instead.
	Configure   func(*app.Config)
	DatabaseURL string
	// Demo has Exec run "weir demo", which brings its own simulator and database.
	Demo bool
	// NoWait returns without waiting for a sync to end.
	NoWait bool
}

// Weir is a running server, and a client of it that is admin of everything.
type Weir struct {
	Client
	Sim         *hcpsimtest.Sim
	DatabaseURL string
	// Routes and SignInLink are not set for a process.
	Routes     chi.Routes
	SignInLink string

	log  *logBuffer
	stop func()
}

func newWeir(t testing.TB, o Options) *Weir {
	t.Helper()
	w := &Weir{Client: Client{Token: AdminToken, t: t}, Sim: o.Sim, DatabaseURL: o.DatabaseURL, log: &logBuffer{}}
	if w.Sim == nil {
		w.Sim = hcpsimtest.Start(t, hcpsim.Options{})
		w.Sim.Load(hcpsim.Demo())
	}
	if w.DatabaseURL == "" {
		w.DatabaseURL = storetest.URL(t)
	}
	t.Cleanup(func() {
		if log := w.Logs(); t.Failed() {
			t.Logf("the end of Weir's log:\n%s", log[max(0, len(log)-shownLog):])
		}
	})
	return w
}

// Start runs a server in this process until the test ends.
func Start(t testing.TB, o Options) *Weir {
	t.Helper()
	w, err := TryStart(t, o)
	if err != nil {
		t.Fatalf("start Weir: %v", err)
	}
	return w
}

// TryStart is Start for settings that may be refused.
func TryStart(t testing.TB, o Options) (*Weir, error) {
	t.Helper()
	w := newWeir(t, o)
	var cfg app.Config
	cfg.Upstream = app.Upstream{Address: w.Sim.URL, Token: w.Sim.Token, ReadState: true, ReadTriggers: true, RateShare: 0.9, Timeout: time.Minute}
	cfg.URL, cfg.Listen, cfg.Auth.AdminToken, cfg.Log.Level = w.DatabaseURL, "127.0.0.1:0", AdminToken, slog.LevelDebug
	if _, benchmark := t.(*testing.B); !benchmark {
		// Each new connection costs Postgres more than a small test's queries do.
		cfg.URL += "&pool_max_conns=5"
	}
	if o.Configure != nil {
		o.Configure(&cfg)
	}
	server, err := app.Start(context.WithoutCancel(t.Context()), cfg, cfg.Log.Logger(w.log))
	if err != nil {
		return nil, err
	}
	w.URL, w.Routes, w.stop = server.URL, server.Routes, server.Stop
	w.SignInLink = server.SignInLink
	t.Cleanup(w.Stop)
	if !o.NoWait {
		w.AwaitSync()
	}
	return w, nil
}

// Stop shuts the server down gracefully.
func (w *Weir) Stop() {
	// The server would wait for a connection that was dialled ahead and never used.
	httpClient.CloseIdleConnections()
	w.stop()
}

// Logs returns all that the server has logged.
func (w *Weir) Logs() string { return w.log.String() }

// NewToken returns a client with these roles.
func (w *Weir) NewToken(roles ...rights.Role) Client {
	w.t.Helper()
	reply := w.Post("/api/v1/tokens", map[string]any{"name": rights.Describe(roles[:min(1, len(roles))]), "roles": roles})
	if reply.Status != http.StatusOK {
		reply.Want(http.StatusCreated)
	}
	return w.As(reply.JSON("secret").String())
}

// Sync reads acme again, and waits for that.
func (w *Weir) Sync() {
	w.t.Helper()
	w.Post("~/sync", nil).Want(http.StatusAccepted)
	w.AwaitSync()
}

// AwaitSync waits until there is an organization, and each has come through all that was asked of it.
func (w *Weir) AwaitSync() {
	w.t.Helper()
	Eventually(w.t, "the sync to end", func() bool {
		orgs := w.Get("/api/v1/orgs").JSON("items").Array()
		for _, org := range orgs {
			if org.Get("sync.state").String() != "idle" {
				return false
			}
		}
		return len(orgs) > 0
	})
}

// Eventually waits for a condition, and fails the test if it does not come.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; !condition(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

type logBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
