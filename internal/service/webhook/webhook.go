// Package webhook receives upstream's notifications, and installs the configurations that send them.
package webhook

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/store"
)

// Path is where deliveries arrive.
const Path = "/webhooks/hcp"

// Options are the service's settings.
type Options struct {
	// PublicURL is Weir's address, and UpstreamURL that of the server which has to reach it.
	PublicURL, UpstreamURL string
	// Secret signs deliveries. If it is empty, one is generated and stored.
	Secret   string
	ReadOnly bool
	// Observe is told what became of each delivery.
	Observe func(result string)
}

// Service takes deliveries and admins' requests, on any replica.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
	options Options
	url     string
	secret  string
	digest  string
}

// New returns the service, and settles its secret.
func New(ctx context.Context, db *store.Store, views *catalog.Catalog, o Options) (*Service, error) {
	s := &Service{store: db, catalog: views, options: o, url: strings.TrimRight(o.PublicURL, "/") + Path, secret: o.Secret}
	if s.secret == "" {
		var err error
		if s.secret, err = db.WebhookSecret(ctx, rand.Text()+rand.Text()); err != nil {
			return nil, fmt.Errorf("store the webhook secret: %w", err)
		}
	}
	s.digest = fmt.Sprintf("%x", sha256.Sum256([]byte(s.secret)))
	return s, nil
}

// Coverage is what an admin sees of the webhook. It rests on what Weir saw when it last installed or removed.
type Coverage struct {
	// Secret is only for an admin of all organizations, as it signs for them all.
	URL, Secret string
	// Obstacle says why Install would be refused, or is empty.
	Obstacle string
	// Workspaces are the selected ones, by name. Covered of them notify Weir, as one whose removal failed still does.
	Workspaces []Item
	Covered    int
	// Job is the organization's latest, whatever the selection.
	Job Progress
	// Notes are the limits that an admin should know before installing, as sentences.
	Notes []string
}

// Item is the coverage of one workspace.
type Item struct {
	Workspace *topology.Workspace
	Status    Status
	// Via says whose configuration covers it: "project", "workspace", or "" for none.
	Via string
	// Notifies says that its runs reach Weir, as far as Weir knows.
	Notifies bool
	// Error is why the latest request failed, or is being tried again.
	Error string
	// CheckedAt is when Weir last saw upstream's configurations, if it ever has.
	CheckedAt *time.Time
}

// Status is how one workspace stands.
type Status string

// The statuses of a workspace.
const (
	Covered   Status = "covered"
	Uncovered Status = "uncovered"
	// Outdated has a configuration with another URL or secret. Installing again mends it.
	Outdated   Status = "outdated"
	Installing Status = "installing"
	Removing   Status = "removing"
	Failed     Status = "failed"
)

// Statuses lists every status, in the order in which filters offer them.
func Statuses() []Status { return []Status{Covered, Uncovered, Outdated, Failed, Installing, Removing} }

// Selection picks the workspaces that a selector picks and, if Status is set, that have that status.
type Selection struct {
	Query  string
	Status Status
}

// Progress counts workspaces and projects. Done includes Failed. All are zero before the first job.
type Progress struct {
	Done, Failed, Total int
}

// Running reports whether some of the job remains.
func (p Progress) Running() bool { return p.Done < p.Total }
