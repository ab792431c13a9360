package hcp

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// ResolveAddress returns the API's address from TFE_ADDRESS, else from TFE_HOSTNAME, else that of HCP Terraform.
func ResolveAddress(address, hostname string) (string, error) {
	u, err := parseAddress(cmp.Or(strings.TrimSpace(address), strings.TrimSpace(hostname), topology.DefaultHost))
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

// parseAddress keeps scheme and host, so that a URL copied from the browser works. Its errors
// do not repeat the address, which may hold a password or be a token in the wrong variable.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(withScheme(address))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("the upstream address is not a URL such as https://tfe.example.com; check TFE_ADDRESS and TFE_HOSTNAME")
	case u.User != nil:
		return nil, errors.New("the upstream address must not hold a user or password; put the token in TFE_TOKEN")
	case strings.Contains(u.Host, ".atlasv1."):
		return nil, errors.New("the upstream address looks like a token; put it in TFE_TOKEN, and check TFE_ADDRESS and TFE_HOSTNAME")
	case u.Scheme == "http" && !isLoopback(u):
		return nil, fmt.Errorf("plain HTTP would expose the token on its way to %s, and is accepted for loopback only; use https:// in TFE_ADDRESS", u.Host)
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}, nil
}

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
