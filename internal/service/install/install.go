// Package install has upstream call Weir. It puts the webhook and the run task on the workspaces that an admin picks,
// takes them off again, and says which workspaces they cover.
//
// A request is stored first, as one row for each workspace, project or organization. A job then carries out each row.
package install

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"net/url"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/store"
)

// Callback is a way in which upstream calls Weir.
type Callback = store.Callback

// The callbacks.
const (
	Webhook = store.Webhook
	RunTask = store.RunTask
)

// Endpoint is where upstream is to call, and the secret with which it signs.
type Endpoint struct{ URL, Secret string }

func (e Endpoint) digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(e.Secret))) }

// Options are the service's settings.
type Options struct {
	// Endpoints has one for each callback. Where the secret is empty, one is generated and stored.
	Endpoints map[Callback]Endpoint
	// UpstreamURL is the address of the server that has to reach them.
	UpstreamURL string
	ReadOnly    bool
}

// Service takes admins' requests, on any replica.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
	options Options
}

// New returns the service, and settles the secrets.
func New(ctx context.Context, db *store.Store, views *catalog.Catalog, o Options) (*Service, error) {
	for callback, endpoint := range o.Endpoints {
		if endpoint.Secret != "" {
			continue
		}
		secret, err := db.CallbackSecret(ctx, callback, rand.Text()+rand.Text())
		if err != nil {
			return nil, fmt.Errorf("store the %s secret: %w", callback, err)
		}
		o.Endpoints[callback] = Endpoint{endpoint.URL, secret}
	}
	return &Service{store: db, catalog: views, options: o}, nil
}

// Secret is for the code that receives the callback.
func (s *Service) Secret(callback Callback) string { return s.options.Endpoints[callback].Secret }

// obstacle says why upstream cannot be told to call Weir, or to stop. It is nil if it can.
func (s *Service) obstacle(callback Callback, wish store.Wish) error {
	address := s.options.Endpoints[callback].URL
	switch {
	case s.options.ReadOnly:
		return hcp.ErrReadOnly
	case wish.Installs() && isLocal(address) && !isLocal(s.options.UpstreamURL):
		return problem.New(problem.Conflict, "public_url_missing",
			"The upstream API cannot deliver to %s. Set WEIR_PUBLIC_URL to an address at which it can reach Weir.", address)
	}
	return nil
}

// isLocal reports whether the URL means something only on its own machine.
func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "" || u.Hostname() == "localhost" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}
