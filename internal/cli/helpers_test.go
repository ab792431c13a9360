package cli_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/weir/weir/internal/cli"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const networkRule = `
share "network" {
  producers { tags = { layer = "network" } }
  consumers {
    project = "services"
    tags    = ["service"]
  }
  same_tags = ["env"]
}
`

func service(name, env string) hcpsim.Workspace {
	return hcpsim.Workspace{Name: name, Project: "services", Tags: map[string]string{"env": env}, FlatTags: []string{"service"}}
}

// start serves a network in each of three environments, each with this many services.
func start(t *testing.T, services int) *apptest.Weir {
	t.Helper()
	org := hcpsim.Org{Name: "acme"}
	for _, env := range []string{"dev", "prod", "qa"} {
		org.Workspaces = append(org.Workspaces, hcpsim.Workspace{Name: "net-" + env, Tags: map[string]string{"layer": "network", "env": env}})
		for i := range services {
			org.Workspaces = append(org.Workspaces, service(fmt.Sprint("svc-", env, "-", i), env))
		}
	}
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(org)
	return apptest.Start(t, apptest.Options{Sim: sim})
}

func file(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.hcl")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// shell runs commands against one server, as one caller.
type shell struct {
	t *testing.T
	// ctx, if set, stands in for Ctrl-C.
	ctx   context.Context
	as    apptest.Client
	stdin io.Reader
	// watch sees each line of output as it is written.
	watch watcher
}

type watcher func(line string)

func (w watcher) Write(p []byte) (int, error) {
	if w != nil {
		w(string(p))
	}
	return len(p), nil
}

func newShell(t *testing.T, as apptest.Client) shell {
	return shell{t: t, as: as, stdin: strings.NewReader("")}
}

func (s shell) typing(text string) shell {
	s.stdin = strings.NewReader(text)
	return s
}

type output struct {
	t        *testing.T
	out, err string
}

// run fails the test unless the command ends with this status.
func (s shell) run(status int, args ...string) output {
	s.t.Helper()
	var commands struct {
		cli.Commands `embed:""`
		Complete     cli.Complete `cmd:"" hidden:""`
	}
	command, err := kong.Must(&commands).Parse(slices.Insert(args, 1, "--url="+s.as.URL, "--token="+s.as.Token))
	if err != nil {
		s.t.Fatal(err)
	}
	command.BindTo(cmp.Or(s.ctx, s.t.Context()), (*context.Context)(nil))
	var stdout, stderr strings.Builder
	var exit cli.Exit
	if err := command.Run(cli.Console{In: s.stdin, Out: io.MultiWriter(&stdout, s.watch), Err: &stderr}); err != nil && !errors.As(err, &exit) {
		s.t.Fatal(err)
	}
	if int(exit) != status {
		s.t.Fatalf("%q ended with %d, want %d:\n%s%s", args, exit, status, &stdout, &stderr)
	}
	return output{s.t, stdout.String(), stderr.String()}
}

func (o output) says(parts ...string) output {
	o.t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.out+o.err, part) {
			o.t.Errorf("the output lacks %q:\n%s%s", part, o.out, o.err)
		}
	}
	return o
}

func wantUntouched(t *testing.T, w *apptest.Weir) {
	t.Helper()
	if versions, writes := w.Get("~/rules/versions").JSON("total").Int(), w.Sim.Count(hcpsim.Writes); versions > 0 || writes > 0 {
		t.Errorf("%d versions were saved and %d writes sent", versions, writes)
	}
}
