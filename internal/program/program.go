// Package program is the weir executable: its commands, its settings and its exit status.
package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/mattn/go-colorable"

	"github.com/weir/weir/internal/cli"
	"github.com/weir/weir/internal/prose"
)

type commands struct {
	Serve        serveCommand    `cmd:"" default:"withargs" help:"Serve the dashboard and the API for real organizations. This is the default."`
	Demo         demoCommand     `cmd:"" help:"Serve a simulated organization, with no account and no set-up."`
	Simulate     simulateCommand `cmd:"" help:"Serve the simulated upstream API alone."`
	cli.Commands `embed:""`
	Token        tokenCommand   `cmd:"" help:"Manage API tokens straight on the database, for recovery."`
	Version      versionCommand `cmd:"" help:"Print the version."`
	Completion   cli.Completion `cmd:"" help:"Print the script that lets a shell complete commands."`
	Complete     cli.Complete   `cmd:"" name:"__complete" hidden:""`
}

func newParser() *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("weir"),
		kong.Description("Weir shows who may read each Terraform workspace's state beside who does, and changes that safely. Start with weir report, which needs no server."),
		kong.Resolvers(kong.ResolverFunc(secretFromFile)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
}

// Main runs the command that the process was given, and exits if it fails. version is empty outside a release.
func Main(version string) {
	released = version
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "weir:", err)
	}
	// A command may have a meaning for other codes. Mistakes in its flags are 1 like any error.
	var coded kong.ExitCoder
	if _, usage := errors.AsType[*kong.ParseError](err); !usage && errors.As(err, &coded) {
		os.Exit(coded.ExitCode())
	}
	os.Exit(1)
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	// A Windows console prints colour codes as text until it is told otherwise.
	defer colorable.EnableColorsStdout(nil)()

	parser := newParser()
	dropEmptyVariables(parser.Model.Node)
	command, err := parser.Parse(args)
	if err != nil {
		return explainUsage(parser, args, err)
	}
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(cli.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
}

// explainUsage guesses a misspelt command, which the parser takes for an argument of serve.
func explainUsage(parser *kong.Kong, args []string, err error) error {
	var names []string
	for _, command := range parser.Model.Children {
		names = append(names, command.Name)
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") || slices.Contains(names, args[0]) {
		return err
	}
	return fmt.Errorf("%w: it is no command.%s Run weir --help for the list", err, prose.Question(args[0], names...))
}
