package hcp

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

const proxyLoginAdvice = "it wants a user and password: put them in HTTPS_PROXY, as in http://user:password@proxy:3128, " +
	"with special characters percent-encoded"

// proxyRefusal is the status with which a proxy refused a tunnel.
type proxyRefusal int

func (r proxyRefusal) Error() string { return fmt.Sprintf("the proxy answered %d", int(r)) }

// keepProxyStatus is needed because net/http reports only the proxy's own words, which are not safe to show.
func keepProxyStatus(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
	if resp.StatusCode != http.StatusOK {
		return proxyRefusal(resp.StatusCode)
	}
	return nil
}

// explain has no status, as the server was never reached: a proxy's 403 or 404 says nothing of the token or a workspace.
func (r proxyRefusal) explain(host string) *Error {
	advice := "check HTTPS_PROXY and NO_PROXY, and that the proxy allows this host"
	switch {
	case r == http.StatusProxyAuthRequired:
		advice = proxyLoginAdvice
	case transientStatus(int(r)):
		advice = "it could not reach the server: try again later"
	}
	return &Error{
		transient: true, lasting: !transientStatus(int(r)),
		text: fmt.Sprintf("the proxy on the way to %s answered %d; %s", host, int(r), advice),
	}
}
