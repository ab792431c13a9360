package hcp

import (
	"net/url"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// AtHome moves a link on another name of the server to the server's address, and returns any other link as it is.
// Terraform Enterprise may hand out links on its secondary hostname, and Weir talks only to the configured one.
func AtHome(address string, aliases []string, link string) string {
	home, homeErr := url.Parse(address)
	u, err := url.Parse(link)
	if homeErr != nil || err != nil || u.Scheme != "https" || !slices.Contains(aliases, topology.CanonicalHost(u.Host)) {
		return link
	}
	u.Scheme, u.Host = home.Scheme, home.Host
	return u.String()
}
