package hcp

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"time"
)

func newHTTPTransport(extraRoots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		OnProxyConnectResponse: keepProxyStatus,
		DialContext:            (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		// With no cap on connections, a person's call never waits behind background ones.
		MaxIdleConnsPerHost:    32,
		IdleConnTimeout:        50 * time.Second,
		TLSClientConfig:        &tls.Config{RootCAs: extraRoots},
		TLSHandshakeTimeout:    30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
		ForceAttemptHTTP2:      true,
		// Without pings, every attempt would time out on one dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
	}
}

// network makes the connections. Two pools of roots cannot be merged, so each has a transport.
type network struct{ extra, system *http.Transport }

func newNetwork(extraRoots *x509.CertPool) network {
	n := network{system: newHTTPTransport(nil)}
	if extraRoots != nil {
		n.extra = newHTTPTransport(extraRoots)
	}
	return n
}

// RoundTrip turns to the system's roots if the extra ones do not know the host. Nothing has been sent by then.
func (n network) RoundTrip(req *http.Request) (*http.Response, error) {
	if n.extra == nil {
		return n.system.RoundTrip(req)
	}
	resp, err := n.extra.RoundTrip(req)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); !unknown {
		return resp, err
	}
	if req.GetBody != nil {
		req = req.Clone(req.Context())
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return n.system.RoundTrip(req)
}

func (n network) closeIdle() {
	n.system.CloseIdleConnections()
	if n.extra != nil {
		n.extra.CloseIdleConnections()
	}
}
