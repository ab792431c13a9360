package httpguard

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// proxies are the peers whose forwarded headers are believed.
type proxies []netip.Prefix

func parseProxies(list []string) (proxies, error) {
	var trusted proxies
	for _, item := range list {
		item = strings.TrimSpace(item)
		if prefix, err := netip.ParsePrefix(item); err == nil {
			trusted = append(trusted, prefix)
		} else if addr, err := netip.ParseAddr(item); err == nil {
			trusted = append(trusted, netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen()))
		} else if item != "" {
			return nil, fmt.Errorf("WEIR_TRUSTED_PROXIES holds %q: give addresses or ranges, such as 10.0.0.0/8", item)
		}
	}
	return trusted, nil
}

func (p proxies) contains(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// client walks X-Forwarded-For from the right, as everything left of the first untrusted hop is that hop's own claim.
func (p proxies) client(peer netip.Addr, h http.Header) netip.Addr {
	hops := strings.Split(strings.Join(h.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next := parseAddr(strings.TrimSpace(hop))
		if !p.contains(peer) || !next.IsValid() {
			break
		}
		peer = next
	}
	return peer
}

func forwardedHTTPS(h http.Header) bool {
	first, _, _ := strings.Cut(h.Get("X-Forwarded-Proto"), ",")
	return strings.EqualFold(strings.TrimSpace(first), "https")
}

// parseAddr reads an address with or without a port. It returns the zero address for anything else.
func parseAddr(s string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	addr, _ := netip.ParseAddr(s)
	return addr.Unmap().WithZone("")
}
