package auth

import (
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
)

const (
	maxFailures    = 10
	throttleWindow = time.Minute
	// maxClients bounds the memory. Clients beyond it share one count.
	maxClients = 10_000
)

// throttle counts each client's failures in the current window.
type throttle struct {
	mu       sync.Mutex
	since    time.Time
	failures map[netip.Prefix][]string
}

func newThrottle() *throttle { return &throttle{failures: map[netip.Prefix][]string{}} }

// fail counts a failure and reports whether the client is over the limit. A guess that is not empty counts once.
func (t *throttle) fail(client netip.Addr, guess string, now time.Time) bool {
	// One IPv6 host commonly holds a whole /64.
	key, _ := client.Prefix(min(client.BitLen(), 64))

	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.since) >= throttleWindow {
		t.since = now
		clear(t.failures)
	}
	if t.failures[key] == nil && len(t.failures) >= maxClients {
		key = netip.Prefix{}
	}
	switch seen := t.failures[key]; {
	case guess != "" && slices.Contains(seen, guess):
		return false
	case len(seen) >= maxFailures:
		return true
	default:
		t.failures[key] = append(seen, guess)
		return false
	}
}

// countFailure turns a refusal of credentials into a 429 once the client has had too many.
// It sees credentials only after they were checked, so valid ones are never locked out.
func (s *Service) countFailure(r *http.Request, guess string, err error) error {
	p, ok := errors.AsType[*problem.Error](err)
	if ok && p.Kind == problem.Unauthenticated && s.throttle.fail(httpguard.Client(r), guess, time.Now()) {
		return problem.New(problem.Throttled, "throttled",
			"These credentials are not valid, and too many attempts from your address have failed. Wait a minute and check them.")
	}
	return err
}
