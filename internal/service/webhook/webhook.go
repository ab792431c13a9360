// Package webhook receives upstream's run notifications. Package install sets up the configurations that send them.
package webhook

import "github.com/weir/weir/internal/store"

// Path is where deliveries arrive.
const Path = "/webhooks/hcp"

// Service takes deliveries, on any replica.
type Service struct {
	store   *store.Store
	secret  string
	observe func(result string)
}

// New returns the service. Observe is told what became of each delivery.
func New(db *store.Store, secret string, observe func(result string)) *Service {
	return &Service{store: db, secret: secret, observe: observe}
}
