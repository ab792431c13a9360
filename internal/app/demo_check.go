package app

import (
	"bytes"
	"context"
	"testing/fstest"
	"time"

	"github.com/weir/weir/examples"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/install"
)

// demoPulls are two pull requests that each rename an output of the network. Only the second is in use.
var demoPulls = []struct{ from, to string }{
	{`"cidr_block"`, `"vpc_cidr"`},
	{`"vpc_id"`, `"network_id"`},
}

// checkDemo installs the run task on the networks, and has it check the demo's pull requests.
func (p *parts) checkDemo(ctx context.Context, org string, sim *hcpsim.Server) error {
	networks := install.Selection{Query: "name:network-*"}
	if err := p.install.Install(ctx, demoAdmin(), org, install.Request{Callback: install.RunTask, Selection: networks}); err != nil {
		return err
	}
	for installing := true; installing && jobs.Pause(ctx, 100*time.Millisecond); {
		coverage, err := p.install.Coverage(ctx, demoAdmin(), org, install.RunTask, networks)
		if err != nil {
			return err
		}
		installing = coverage.Job.Running()
	}
	for _, pull := range demoPulls {
		archive, err := packDemoNetwork(pull.from, pull.to)
		if err != nil {
			return err
		}
		sim.Run(ctx, hcpsim.RunSpec{Workspace: "network-prod", Archive: archive, Speculative: true})
	}
	return nil
}

// packDemoNetwork packs the network's folder with one replacement made.
func packDemoNetwork(from, to string) ([]byte, error) {
	const folder = "stacks/network"
	entries, err := examples.Files.ReadDir("estate/" + folder)
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for _, entry := range entries {
		code, err := examples.Files.ReadFile("estate/" + folder + "/" + entry.Name())
		if err != nil {
			return nil, err
		}
		files[folder+"/"+entry.Name()] = &fstest.MapFile{Data: bytes.ReplaceAll(code, []byte(from), []byte(to))}
	}
	return hcpsim.Pack(files)
}
