package program

import (
	"context"
	"net/http/httptest"
	"os"
	"time"

	"github.com/weir/weir/internal/cli"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcpsim"
)

// reportOnDemo runs weir report against the simulator. It takes no setting from the environment, which may name a real organization.
func reportOnDemo(ctx context.Context, console cli.Console, file string) error {
	cache, err := os.MkdirTemp("", "weir-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)

	sim := hcpsim.New(hcpsim.Options{RateLimit: 3000})
	defer sim.Close()
	upstream := httptest.NewServer(sim)
	defer upstream.Close()
	sim.SetAddress(upstream.URL)
	sim.Load(hcpsim.Demo())

	report := cli.Report{HTML: file, Source: cli.Source{
		Upstream: cli.Upstream{TFEAddress: upstream.URL, TFEToken: hcpsim.OwnerToken},
		Reading: cli.Reading{
			ReadCode: true, ReadTriggers: true, ReadOutputs: true, ReadTeams: true,
			CacheDir: cache, RateShare: 1, UpstreamTimeout: time.Minute,
			// The demo's code is written for HCP Terraform, which the simulator plays.
			HostAliases: []string{topology.DefaultHost},
		},
	}}
	return report.Run(ctx, console)
}
