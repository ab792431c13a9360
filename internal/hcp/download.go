package hcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/weir/weir/internal/terraform/tfstate"
)

const maxRedirects = 5

// InspectState streams a state from CurrentState through tfstate.Parse. It fails on silence, or after 15 minutes.
// Its errors never hold the URL or anything from the reply.
func (c *Client) InspectState(ctx context.Context, version StateVersion) (state tfstate.State, err error) {
	err = c.retry(ctx, "download state "+version.ID, readRetries, func() error {
		if version.downloadURL == nil || *version.downloadURL == "" {
			return &Error{
				transient: true, lasting: true,
				text: "the server gives no link to it; it may be unfinished, encrypted with your own key, or closed to the token",
			}
		}
		if version.size > tfstate.MaxSize {
			return unreadableState(tfstate.ErrTooLarge)
		}
		resp, err := c.transport.download(ctx, *version.downloadURL, "check that the token's team may read this workspace's state versions")
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if resp.ContentLength > tfstate.MaxSize {
			return unreadableState(tfstate.ErrTooLarge)
		}
		if state, err = tfstate.Parse(resp.Body); err != nil {
			return unreadableState(err)
		}
		return nil
	})
	return state, err
}

func unreadableState(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{status: http.StatusOK, text: err.Error(), cause: err, transient: errors.Is(err, tfstate.ErrTruncated)}
}

// download follows redirects itself. The token goes along only until the first step away from home.
// advice says what to make of a refusal.
func (t *transport) download(ctx context.Context, link, advice string) (*http.Response, error) {
	at, atHome := t.home, true
	for range maxRedirects + 1 {
		to, err := at.Parse(link)
		if err != nil || link == "" || !t.mayDownloadFrom(to) {
			return nil, &Error{text: "its link is not an HTTPS URL; check the server's storage settings"}
		}
		at, atHome = to, atHome && sameOrigin(t.home, to)
		req := &http.Request{Method: http.MethodGet, URL: at, Header: http.Header{"Accept": {"application/json, */*"}, "User-Agent": {userAgent}}}
		if atHome {
			req.Header.Set("Authorization", "Bearer "+t.token.current())
		}
		resp, err := t.send(req.WithContext(ctx), true)
		if err != nil || resp.StatusCode == http.StatusOK {
			return resp, err
		}
		resp.Body.Close()
		link = resp.Header.Get("Location")
		if resp.StatusCode/100 != 3 {
			return nil, downloadRefused(at.Host, resp.StatusCode, advice)
		}
	}
	return nil, &Error{text: fmt.Sprintf("its link redirects more than %d times; check the server's storage settings", maxRedirects)}
}

// mayDownloadFrom keeps state off plain HTTP, unless it never leaves this machine.
func (t *transport) mayDownloadFrom(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http" && isLoopback(u) && isLoopback(t.home))
}

func downloadRefused(host string, status int, advice string) *Error {
	if status == http.StatusProxyAuthRequired {
		return proxyRefusal(status).explain(host)
	}
	e := &Error{status: status, transient: transientStatus(status), text: fmt.Sprintf("%s answered %d", host, status)}
	if e.transient {
		e.text += "; the fault is the server's: try again later"
	} else {
		e.text += "; " + advice
	}
	return e
}
