package app

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/platform/metrics"
	"github.com/weir/weir/internal/prose/link"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/expiry"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/internal/service/install"
	"github.com/weir/weir/internal/service/monitor"
	"github.com/weir/weir/internal/service/notify"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/service/reviews"
	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/service/scans"
	"github.com/weir/weir/internal/service/staleness"
	"github.com/weir/weir/internal/service/syncer"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/web"
)

// parts is a server's adapters and services.
type parts struct {
	cfg      Config
	log      *slog.Logger
	guard    func(http.Handler) http.Handler
	upstream *hcp.Pool
	managed  selector.Selector
	metrics  *metrics.Metrics
	notifier *notify.Notifier

	store    *store.Store
	auth     *auth.Service
	catalog  *catalog.Catalog
	watcher  *catalog.Watcher
	triage   *triage.Service
	history  *history.Service
	reviews  *reviews.Service
	scans    *scans.Service
	refetch  *refetch.Service
	syncer   *syncer.Syncer
	changes  *change.Service
	rules    *reconcile.Service
	install  *install.Service
	webhooks *webhook.Service
	checks   *check.Service
	runTask  *runtask.Service
}

// newParts builds what needs no database, and thereby checks the settings.
func newParts(cfg Config, log *slog.Logger) (p *parts, err error) {
	cfg.Guard.PublicURL, cfg.Auth.PublicURL, cfg.Auth.Demo = cfg.PublicURL, cfg.PublicURL, cfg.Demo
	p = &parts{cfg: cfg, log: log, metrics: metrics.New(cfg.Version)}
	if err := cfg.Auth.Check(); err != nil {
		return nil, err
	}
	cfg.Guard.BodyLimit = api.BodyLimit
	cfg.Guard.PingDatabase = func(ctx context.Context) error { return p.store.Ping(ctx) }
	if p.guard, err = httpguard.New(cfg.Guard, log); err != nil {
		return nil, err
	}
	if p.managed, err = selector.Parse(cfg.Managed); err != nil {
		return nil, fmt.Errorf("WEIR_MANAGED: %w", err)
	}
	p.notifier, err = notify.New(notify.Options{URL: cfg.NotifyURL, PublicURL: cfg.PublicURL, Observe: p.metrics.Notices(notify.Results)}, log)
	if err != nil {
		return nil, err
	}
	if p.cfg.SecretTypes, err = topology.ParseSecretTypes(cfg.SecretTypes); err != nil {
		return nil, err
	}
	if p.cfg.HostAliases, err = hcp.ParseHostAliases(cfg.HostAliases); err != nil {
		return nil, err
	}
	for _, ignored := range hcp.IgnoredSettings(cfg.Address, cfg.Hostname) {
		log.Warn("part of a setting has no effect", "detail", ignored)
	}
	p.upstream, err = cfg.client(p.metrics.Upstream)
	return p, err
}

// connect builds the services.
func (p *parts) connect(ctx context.Context, st *store.Store) (err error) {
	cfg := p.cfg
	p.store = st
	cfg.Auth.UpstreamURL, cfg.Auth.UpstreamClient, cfg.Auth.UpstreamAliases = p.upstream.Address(), p.upstream.Anonymous(), cfg.HostAliases
	if p.auth, err = auth.New(st, cfg.Auth, p.log); err != nil {
		return err
	}
	var pages link.Pages
	if !cfg.Demo {
		pages = link.Pages(p.upstream.Address())
	}
	p.catalog = catalog.New(st, organization.Settings{
		Pages: pages, ReadOutputs: cfg.ReadOutputs,
		Host: p.upstream.Host(), HostAliases: cfg.HostAliases, SecretTypes: cfg.SecretTypes, SeesAll: cfg.SeesAll, Managed: p.managed,
	})
	p.watcher = catalog.NewWatcher(st, p.catalog)
	p.triage, p.history, p.reviews = triage.New(st, p.catalog), history.New(st, p.catalog), reviews.New(st, p.catalog)
	p.scans, p.refetch = scans.New(st, p.catalog), refetch.New(refetch.NewMirror(st), p.catalog)
	p.syncer = syncer.New(st, p.upstream, syncer.Config{
		Orgs: cfg.orgs(), Reach: store.Reach{State: cfg.ReadState, Triggers: cfg.ReadTriggers, Code: cfg.ReadCode, Teams: cfg.ReadTeams}, TrustModules: cfg.RunTaskTrustModules,
	}, p.log)
	p.changes = change.New(st, p.catalog, p.upstream, p.auth, cfg.ReadOnly, p.log)
	p.rules = reconcile.New(st, p.catalog, p.changes, p.auth, p.log)
	site := strings.TrimRight(cfg.PublicURL, "/")
	p.install, err = install.New(ctx, st, p.catalog, install.Options{UpstreamURL: p.upstream.Address(), ReadOnly: cfg.ReadOnly, Endpoints: map[install.Callback]install.Endpoint{
		install.Webhook: {URL: site + webhook.Path, Secret: cfg.WebhookSecret},
		install.RunTask: {URL: site + runtask.Path, Secret: cfg.RunTaskSecret},
	}})
	if err != nil {
		return err
	}
	p.webhooks = webhook.New(st, p.install.Secret(install.Webhook), p.metrics.Webhooks(webhook.Results))
	p.checks = check.New(st, p.catalog, p.refetch, cfg.PublicURL)
	p.runTask = runtask.New(st, p.catalog, p.checks, p.rules, runtask.Options{
		UpstreamURL: p.upstream.Address(), Secret: p.install.Secret(install.RunTask), HostAliases: cfg.HostAliases,
		TrustModules: cfg.RunTaskTrustModules,
	}, p.log)
	if err := p.syncer.Preflight(ctx); err != nil {
		return err
	}
	return p.auth.Start(ctx)
}

// jobs is the background work of the server that holds the upstream lock.
func (p *parts) jobs(lease *store.Lease) []jobs.Job {
	work := slices.Concat(p.syncer.Jobs(lease), p.install.Jobs(lease, p.upstream))
	if p.cfg.ReadOutputs {
		work = append(work, staleness.Job(lease, p.catalog, p.upstream, p.log))
	}
	return append(work,
		p.changes.Job(lease),
		p.rules.Job(lease),
		p.runTask.Job(lease, p.upstream),
		p.notifier.Job(lease),
		p.history.ExposureJob(lease),
		expiry.Job(lease, p.catalog, p.changes, p.auth),
		p.triage.DismissalsJob(lease),
	)
}

func (p *parts) routes() chi.Router {
	r := chi.NewRouter()
	r.Use(p.metrics.Middleware, p.guard, p.auth.Middleware)
	r.Use(middleware.Maybe(httpguard.CheckForm, func(r *http.Request) bool { return !api.Serves(r) }))
	r.Get("/healthz", serveHealth)
	r.Head("/healthz", serveHealth)
	r.Get("/readyz", p.serveReadiness)
	r.Head("/readyz", p.serveReadiness)
	r.Method(http.MethodGet, "/metrics", monitor.Handler(p.metrics.Registry(), p.store, p.catalog, p.triage, p.log))
	requests := syncer.NewRequests(p.store)
	api.Routes(r, api.Services{
		Auth: p.auth, Catalog: p.catalog, Sync: requests, Changes: p.changes, Rules: p.rules, Webhooks: p.webhooks, Install: p.install,
		Checks: p.checks, RunTask: p.runTask, Log: p.log,
		Triage: p.triage, History: p.history, Reviews: p.reviews, Refetch: p.refetch, Scans: p.scans, Plans: p.changes.Planner,
	})
	web.Routes(r, web.Services{
		Auth: p.auth, Catalog: p.catalog, Sync: requests, Changes: p.changes, Rules: p.rules, Install: p.install,
		Checks: p.checks, Log: p.log,
		Triage: p.triage, History: p.history, Reviews: p.reviews, Refetch: p.refetch, Watcher: p.watcher,
	}, web.Options{Demo: p.cfg.Demo, UpstreamURL: p.upstream.Address()})
	return r
}
