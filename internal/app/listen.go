package app

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync"
	"time"
)

// listen opens the server's port, and returns the address at which this machine reaches it.
func (s Site) listen() (listener net.Listener, localURL string, err error) {
	var certificate *certificate
	if s.TLSCert != "" || s.TLSKey != "" {
		if certificate, err = loadCertificate(s.TLSCert, s.TLSKey); err != nil {
			return nil, "", err
		}
	}
	if listener, err = net.Listen("tcp", s.Listen); err != nil {
		return nil, "", fmt.Errorf("%w; set WEIR_LISTEN to a free address such as 127.0.0.1:8081", err)
	}
	if certificate == nil {
		return listener, "http://" + reachable(listener), nil
	}
	config := &tls.Config{GetCertificate: certificate.get, NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12}
	return tls.NewListener(listener, config), "https://" + reachable(listener), nil
}

func reachable(listener net.Listener) string {
	if addr, ok := listener.Addr().(*net.TCPAddr); ok && addr.IP.IsUnspecified() {
		return net.JoinHostPort("localhost", strconv.Itoa(addr.Port))
	}
	return listener.Addr().String()
}

// certificate follows its files, which are often renewed in place.
type certificate struct {
	certFile, keyFile string

	mu       sync.Mutex
	pair     *tls.Certificate
	modified time.Time
}

func loadCertificate(certFile, keyFile string) (*certificate, error) {
	if certFile == "" || keyFile == "" {
		return nil, errors.New("to serve HTTPS, set both WEIR_TLS_CERT and WEIR_TLS_KEY")
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	if err := c.reload(); err != nil {
		return nil, fmt.Errorf("WEIR_TLS_CERT and WEIR_TLS_KEY must name a certificate and its key: %w", err)
	}
	return c, nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.reload() // Halfway through a renewal the files do not match, and the pair before them serves.
	return c.pair, nil
}

func (c *certificate) reload() error {
	info, err := os.Stat(c.certFile)
	if err != nil || c.pair != nil && info.ModTime().Equal(c.modified) {
		return err
	}
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err == nil {
		c.pair, c.modified = &pair, info.ModTime()
	}
	return err
}
