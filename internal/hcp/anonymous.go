package hcp

import "net/http"

// Anonymous returns a client for the server's public documents, such as its signing keys. It holds no token.
func (p *Pool) Anonymous() *http.Client {
	return &http.Client{Transport: p.general.transport.next, Timeout: p.general.transport.timeout}
}
