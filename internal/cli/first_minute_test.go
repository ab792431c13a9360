package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestTheReportsNextCommandRunsAsItIsPrinted(t *testing.T) {
	sim, checkout := demoSim(t), t.TempDir()
	sim.AddOrganization("beta")
	if err := os.CopyFS(checkout, os.DirFS("../../examples/estate")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(checkout)
	bare := newShell(t, apptest.Client{})
	screen := bare.run(0, "report", "--org=acme", "--tfe-address", sim.URL, "--tfe-token", sim.Token, "--host-aliases=app.terraform.io", "--host-aliases=old.example.com",
		"--cache-dir", filepath.Join(t.TempDir(), "it's here"), "--no-read-triggers", "--html=report.html").says("the code of the workspace tfe-workspaces")
	_, next, _ := strings.Cut(screen.out, "Next: weir ")
	args, err := shellwords.Parse(next)
	if err != nil || strings.Contains(next, sim.Token) {
		t.Fatalf("the next command is %q: %v", next, err)
	}

	t.Setenv("TFE_TOKEN", sim.Token)
	sim.ResetRequests()
	bare.typing("yes\n").run(0, args...).says("Edited ", "With WEIR_READ_STATE=true")
	if n := sim.Count(hcpsim.DownloadCode) + sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("it downloaded code or wrote, in %d requests", n)
	}
}
