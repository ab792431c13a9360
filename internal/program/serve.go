package program

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/cli"
)

type serveCommand struct {
	Config app.Config `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	c.Config.Version = buildVersion()
	if os.Getenv("GOGC") == "" {
		// Most of the heap is the graph, which stays. Go's default would keep as much again in garbage.
		debug.SetGCPercent(60)
	}
	if os.Getenv("TFE_TOKEN_FILE") != "" {
		// The flag outranks the file, which is then not in use.
		reload := func() (string, error) { return readSecretFile("TFE_TOKEN") }
		if inFile, _ := reload(); inFile == c.Config.Token {
			c.Config.ReloadToken = reload
		} else {
			c.Config.Log.Logger(os.Stderr).WarnContext(ctx, "TFE_TOKEN_FILE is ignored, because --tfe-token gives another token")
		}
	}
	var err error
	if c.Config.OrgTokens, err = orgTokens(); err != nil {
		return err
	}
	server, err := app.Start(ctx, c.Config, c.Config.Log.Logger(os.Stderr))
	if err != nil {
		return err
	}
	if server.SignInLink != "" {
		fmt.Printf("\nOpen this link to sign in. It works once, within the hour:\n\n  %s\n\n", server.SignInLink)
	}
	return server.Wait(ctx)
}

type demoCommand struct {
	Site app.Site `embed:""`
	Data app.Data `embed:"" group:"Database"`

	Report string `env:"WEIR_DEMO_REPORT" placeholder:"FILE" help:"Write the simulated organization's HTML report to this file, and serve nothing. It needs no Postgres."`
}

func (c *demoCommand) Run(ctx context.Context, console cli.Console) error {
	if c.Report != "" {
		return reportOnDemo(ctx, console, c.Report)
	}
	// At the usual level, a line for each request would scroll the link away.
	if c.Site.Log.Level == slog.LevelInfo && c.Site.Log.Format == "text" {
		c.Site.Log.Level = slog.LevelWarn
	}
	fmt.Println("Starting the built-in Postgres and a simulated organization.")
	server, err := app.StartDemo(ctx, c.Site, c.Data, buildVersion(), c.Site.Log.Logger(os.Stderr))
	if err != nil {
		return err
	}
	fmt.Printf("\nOpen this link to sign in to the demo. Press Ctrl-C to stop it.\n\n  %s\n\n", server.SignInLink)
	fmt.Printf("To try commands such as weir stale and weir replan on it, in another terminal:\n\n  %s\n\n", simulatorVariables(server.UpstreamURL))
	return server.Wait(ctx)
}
