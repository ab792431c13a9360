package app_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// issue writes a new certificate with its key, and returns a client that trusts it alone.
func issue(t *testing.T, path string, modified time.Time) *http.Client {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, modified, modified); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(content)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
}

func TestServesTLSAndTakesUpARenewedCertificate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "weir.pem")
	first := issue(t, path, time.Now().Add(-time.Hour))
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}), NoWait: true, Configure: func(cfg *app.Config) {
		cfg.TLSCert, cfg.TLSKey = path, path
	}})
	ready := func(client *http.Client) bool {
		resp, err := client.Get(w.URL + "/readyz")
		if err != nil {
			return false
		}
		defer resp.Body.Close()
		return resp.StatusCode == http.StatusOK && resp.TLS != nil && resp.Header.Get("Strict-Transport-Security") != ""
	}
	if !ready(first) {
		t.Fatal("no answer over HTTPS")
	}
	if renewed := issue(t, path, time.Now()); !ready(renewed) || ready(first) {
		t.Error("the renewed certificate is not the one in use")
	}
}
