package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/install"
)

const (
	// demoRateLimit is ten times HCP Terraform's, so that the first sync takes a second or two.
	demoRateLimit   = 300
	demoRunInterval = 15 * time.Second
)

// StartDemo is Start for a simulated organization. Both it and the demo's own database begin afresh each time.
func StartDemo(ctx context.Context, site Site, data Data, version string, log *slog.Logger) (*Server, error) {
	s := &Server{failed: make(chan error, 1)}
	return s.finishStart(s.startDemo(ctx, Config{Site: site, Database: Database{Data: data}, Demo: true, Version: version}, log))
}

func (s *Server) startDemo(ctx context.Context, cfg Config, log *slog.Logger) error {
	postgres, stop, err := cfg.startPostgres(ctx, "demo", log)
	if err != nil {
		return err
	}
	s.onStop(stop)
	if !postgres.Owner() {
		return errors.New("another demo is running on this data directory; stop it, or give this one its own WEIR_DATA_DIR and WEIR_LISTEN")
	}
	if cfg.URL, err = postgres.Recreate(ctx, "demo"); err != nil {
		return err
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("start the simulator: %w", err)
	}
	cfg.Upstream = Upstream{
		Address: "http://" + listener.Addr().String(), Token: hcpsim.OwnerToken, ReadCode: true, ReadState: true, ReadTriggers: true, ReadTeams: true, ReadOutputs: true, RateShare: 0.9,
		// The code in examples/estate is written for HCP Terraform, which the simulator plays.
		HostAliases: []string{topology.DefaultHost},
	}
	sim := hcpsim.New(hcpsim.Options{RateLimit: demoRateLimit, RunStep: hcpsim.WatchableRunStep})
	sim.SetAddress(cfg.Address)
	sim.Load(hcpsim.Demo())
	s.serve(listener, sim, log)
	s.onStop(sim.Close)

	if err := s.start(ctx, cfg, log); err != nil {
		return err
	}
	s.background(ctx, func(ctx context.Context) {
		s.parts.furnishDemo(ctx, sim)
		sim.KeepBusy(ctx, demoRunInterval)
	})
	return nil
}

func demoAdmin() rights.Principal {
	return rights.Principal{Identity: rights.Identity{Name: rights.ActorDemo}, Roles: []rights.Role{{Name: rights.Admin, Org: rights.AllOrgs}}}
}

// furnishDemo adds a past, a webhook that has the simulated runs show up live, and some checks. It waits for the first sync.
func (p *parts) furnishDemo(ctx context.Context, sim *hcpsim.Server) {
	for jobs.Pause(ctx, 100*time.Millisecond) {
		orgs, err := p.store.Organizations(ctx)
		if err != nil || len(orgs) == 0 || orgs[0].Sync.CompletedAt == nil {
			continue
		}
		if err := p.addDemoPast(ctx, orgs[0].Name); err != nil && ctx.Err() == nil {
			p.log.WarnContext(ctx, "the demo's past was not added", "cause", err)
		}
		if err := p.install.Install(ctx, demoAdmin(), orgs[0].Name, install.Request{Callback: install.Webhook, Selection: install.Selection{Query: "name:*"}}); err != nil && ctx.Err() == nil {
			p.log.WarnContext(ctx, "the demo's webhook was not installed", "cause", err)
		}
		if err := p.checkDemo(ctx, orgs[0].Name, sim); err != nil && ctx.Err() == nil {
			p.log.WarnContext(ctx, "the demo's pull requests were not checked", "cause", err)
		}
		return
	}
}
