package topology

import (
	"slices"
	"strings"
)

const (
	// DefaultHost is the host that Terraform reads from when a remote backend names none.
	DefaultHost = "app.terraform.io"
	// localHost is Terraform's name for whichever server a run is on.
	localHost = "localterraform.com"
	// atlasHost is the first name of DefaultHost.
	atlasHost = "atlas.hashicorp.com"
)

// CanonicalHost spells a host the way hosts are compared: in lower case, without the HTTPS port.
func CanonicalHost(host string) string {
	return strings.TrimSuffix(strings.ToLower(host), ":443")
}

// ResolveHost returns o.Host for any name of the organization's own server, and other canonical hosts as they are.
// No host at all means the server that the run is on.
func (o *Organization) ResolveHost(host string) string {
	if host == "" || host == localHost || host == atlasHost && o.Host == DefaultHost || slices.Contains(o.HostAliases, host) {
		return o.Host
	}
	return host
}
