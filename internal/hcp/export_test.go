package hcp

import (
	"context"
	"net"
	"net/http"
	"net/url"
)

// DialWith takes the client off the network: every connection, to whatever host, comes from dial.
func (c *Client) DialWith(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	c.transport.next.system.DialContext, c.transport.next.system.Proxy = dial, nil
}

// ProxyThrough sends every request through a proxy. The environment's is never used for loopback.
func (c *Client) ProxyThrough(proxy *url.URL) { c.transport.next.system.Proxy = http.ProxyURL(proxy) }
