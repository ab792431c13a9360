package hcp

import (
	"context"
	"net"
)

// DialWith takes the client off the network: every connection, to whatever host, comes from dial.
func (c *Client) DialWith(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	c.transport.next.system.DialContext, c.transport.next.system.Proxy = dial, nil
}
