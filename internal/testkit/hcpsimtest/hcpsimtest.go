// Package hcpsimtest serves a simulated upstream API on loopback for the length of a test.
package hcpsimtest

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
)

// Sim is a running simulator.
type Sim struct {
	*hcpsim.Server
	// URL is its address and Host the host and port of that.
	URL, Host string
	// Token is an owner's.
	Token string
	// Client trusts its certificate.
	Client *http.Client
	// CertFile holds that certificate as PEM, for SSL_CERT_FILE. Only StartTLS sets it.
	CertFile string
}

// Start serves a simulator over plain HTTP. State blobs are on a second port unless options.BlobURL is set.
func Start(t testing.TB, options hcpsim.Options) *Sim {
	t.Helper()
	sim, _ := start(t, options, httptest.NewServer)
	return sim
}

// StartTLS is Start over HTTPS, which the Terraform CLI needs.
func StartTLS(t testing.TB, options hcpsim.Options) *Sim {
	t.Helper()
	sim, api := start(t, options, httptest.NewTLSServer)
	sim.CertFile = filepath.Join(t.TempDir(), "hcpsim.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: api.Certificate().Raw})
	if err := os.WriteFile(sim.CertFile, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	return sim
}

func start(t testing.TB, options hcpsim.Options, serve func(http.Handler) *httptest.Server) (*Sim, *httptest.Server) {
	server := hcpsim.New(options)
	api, blobs := serve(server), serve(server.Blobs())
	t.Cleanup(func() {
		server.Close()
		api.Close()
		blobs.Close()
	})
	server.SetAddress(api.URL)
	if options.BlobURL == "" {
		server.Configure(func(o *hcpsim.Options) { o.BlobURL = blobs.URL })
	}
	return &Sim{Server: server, URL: api.URL, Host: api.Listener.Addr().String(), Token: hcpsim.OwnerToken, Client: api.Client()}, api
}

// Await waits until the pause holds a request, and fails the test if none comes in half a minute.
func Await(t testing.TB, pause *hcpsim.Pause) {
	t.Helper()
	select {
	case <-pause.Reached:
	case <-time.After(30 * time.Second):
		t.Fatal("the request to be paused never came")
	}
}
