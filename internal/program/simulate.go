package program

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/weir/weir/internal/hcpsim"
)

type simulateCommand struct {
	Listen     string        `env:"WEIR_SIM_LISTEN" default:"127.0.0.1:8081" help:"The address to listen on."`
	RateLimit  int           `env:"WEIR_SIM_RATE_LIMIT" default:"30" help:"The requests allowed each second, or 0 for no limit."`
	Latency    time.Duration `env:"WEIR_SIM_LATENCY" default:"0s" help:"The time added to each reply."`
	Workspaces int           `env:"WEIR_SIM_WORKSPACES" placeholder:"N" help:"Generate an organization of this size in place of the demo's."`
	Grants     int           `env:"WEIR_SIM_GRANTS" default:"3" help:"Its grants for each workspace."`
	Reads      int           `env:"WEIR_SIM_READS" default:"3" help:"Its reads for each workspace."`
	Broad      float64       `env:"WEIR_SIM_BROAD" default:"0.1" help:"The share of its workspaces with global or project sharing."`
	Seed       uint64        `env:"WEIR_SIM_SEED" default:"1" help:"The same seed gives the same organization."`

	OneRun simulatedRun `embed:""`
}

func (c *simulateCommand) Validate() error {
	if min(c.RateLimit, c.Workspaces, c.Grants, c.Reads) < 0 || c.Latency < 0 || c.Broad < 0 || c.Broad > 1 {
		return errors.New("no number may be negative, and --broad is at most 1")
	}
	if r := c.OneRun; r.Workspace == "" && (r.Code != "" || r.Plan != "" || r.Reads != nil || r.Speculative) {
		return errors.New("name the workspace to run with --run")
	}
	return nil
}

func (c *simulateCommand) Run(ctx context.Context) error {
	if c.OneRun.Workspace != "" {
		return c.OneRun.follow(ctx, c.Listen, os.Stdout)
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free address", err)
	}
	org := hcpsim.Demo()
	if n := c.Workspaces; n > 0 {
		org = hcpsim.Generate(hcpsim.Spec{
			Seed: c.Seed, Workspaces: n, Grants: n * c.Grants, Reads: n * c.Reads, Triggers: n / 2, Broad: c.Broad, Repositories: 1 + n/50,
		})
	}
	sim := hcpsim.New(hcpsim.Options{RateLimit: c.RateLimit, Latency: c.Latency, RunStep: hcpsim.WatchableRunStep})
	sim.Load(org)
	fmt.Printf("Simulating %s, with %d workspaces. To use it:\n\n  %s\n\n", org.Name, len(org.Workspaces), simulatorVariables("http://"+listener.Addr().String()))

	server := &http.Server{Handler: sim, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// simulatorVariables points commands at a simulator. Its code is written for HCP Terraform, so its reads count only with the alias.
func simulatorVariables(address string) string {
	return "export TFE_ADDRESS=" + address + " TFE_TOKEN=" + hcpsim.OwnerToken + " WEIR_HOST_ALIASES=app.terraform.io"
}
