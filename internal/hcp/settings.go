package hcp

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// ParseHostAliases makes canonical hosts of the entries of WEIR_HOST_ALIASES. Each is a host, with or without https:// and a port.
func ParseHostAliases(entries []string) ([]string, error) {
	var hosts []string
	for i, entry := range entries {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		u, err := url.Parse(withScheme(entry))
		if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || hasPath(u) || strings.ContainsAny(u.Host, "*;,") {
			return nil, fmt.Errorf("entry %d of WEIR_HOST_ALIASES is not a host name; write a comma list such as tfe-old.example.com,tfe.internal:8443", i+1)
		}
		hosts = append(hosts, topology.CanonicalHost(u.Host))
	}
	return hosts, nil
}

// IgnoredSettings says which parts of TFE_ADDRESS, TFE_HOSTNAME and HTTPS_PROXY have no effect. It quotes none, as they may hold a secret.
func IgnoredSettings(address, hostname string) []string {
	var ignored []string
	address, hostname = strings.TrimSpace(address), strings.TrimSpace(hostname)
	if u, err := url.Parse(withScheme(cmp.Or(address, hostname))); err == nil && hasPath(u) {
		ignored = append(ignored, "The path in TFE_ADDRESS or TFE_HOSTNAME is ignored: Weir calls /api/v2 at the root of that host.")
	}
	if address != "" && hostname != "" {
		used, _ := parseAddress(address)
		if other, err := parseAddress(hostname); used != nil && (err != nil || topology.CanonicalHost(other.Host) != topology.CanonicalHost(used.Host)) {
			ignored = append(ignored, "TFE_HOSTNAME is ignored, because TFE_ADDRESS names another host. If both are this server, add it to WEIR_HOST_ALIASES.")
		}
	}
	// Go connects directly if the proxy's URL does not parse, and drops whatever follows a bare / ? or # in a password.
	if proxy := cmp.Or(os.Getenv("HTTPS_PROXY"), os.Getenv("https_proxy")); proxy != "" {
		if u, err := url.Parse(withScheme(proxy)); err != nil || hasPath(u) {
			ignored = append(ignored, "HTTPS_PROXY is ignored in whole or in part. Write it as http://user:password@proxy:3128, with special characters percent-encoded.")
		}
	}
	return ignored
}

func withScheme(address string) string {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		return "https://" + address
	}
	return address
}

// hasPath reports whether anything follows the host.
func hasPath(u *url.URL) bool { return strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" }
