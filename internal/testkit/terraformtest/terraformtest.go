// Package terraformtest runs the real Terraform CLI against the simulator.
package terraformtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// NeedProgram returns a program's path. It skips the test under -short, and where the program is missing unless CI=true.
func NeedProgram(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short leaves out the tests that run %s", name)
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on PATH", name)
	} else if err != nil {
		t.Skipf("%s is not on PATH: install it to run this test", name)
	}
	return path
}

// Dir is a root module for the real CLI. It sees none of this machine's settings or credentials, and
// downloads nothing.
type Dir struct {
	t       testing.TB
	program string
	config  string
	Path    string
	Env     []string
}

// New makes an empty one.
func New(t testing.TB) *Dir {
	t.Helper()
	return newDir(t, "terraform")
}

func newDir(t testing.TB, program string) *Dir {
	t.Helper()
	d := &Dir{t: t, program: NeedProgram(t, program), Path: t.TempDir()}
	d.Env = []string{"CHECKPOINT_DISABLE=1", "HOME=" + d.Path, "TF_CLI_CONFIG_FILE=" + filepath.Join(d.Path, "cli.tfrc")}
	d.Write("cli.tfrc", "")
	return d
}

// RunsAs gives the module the token that a run of that workspace holds.
func (d *Dir) RunsAs(sim *hcpsimtest.Sim, workspace string) {
	d.configure(fmt.Sprintf("credentials %q {\n  token = %q\n}\n", sim.Host, sim.RunToken(workspace)))
	d.Env = append(d.Env, "SSL_CERT_FILE="+sim.CertFile)
}

// configure adds to the CLI's configuration.
func (d *Dir) configure(block string) {
	d.config += block
	d.Write("cli.tfrc", d.config)
}

// Write saves a file, in a new folder if need be.
func (d *Dir) Write(name, content string) {
	d.t.Helper()
	file := filepath.Join(d.Path, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

// Run returns all that the command printed.
func (d *Dir) Run(args ...string) (string, error) {
	cmd := exec.CommandContext(d.t.Context(), d.program, args...)
	cmd.Dir, cmd.Env = d.Path, d.Env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// TryApply is Apply for one that may fail, and returns what it printed.
func (d *Dir) TryApply() (string, error) {
	return d.Run("apply", "-auto-approve", "-input=false", "-no-color")
}

// Apply returns the state that Terraform wrote.
func (d *Dir) Apply() []byte {
	d.t.Helper()
	if out, err := d.TryApply(); err != nil {
		d.t.Fatalf("terraform apply: %v\n%s", err, out)
	}
	state, err := os.ReadFile(filepath.Join(d.Path, "terraform.tfstate"))
	if err != nil {
		d.t.Fatal(err)
	}
	return state
}

// WantDenied fails the test unless an apply is refused the state of this producer.
func (d *Dir) WantDenied(producer string) {
	d.t.Helper()
	out, err := d.TryApply()
	unwrapped := strings.Join(strings.Fields(out), " ")
	if err == nil || !strings.Contains(unwrapped, "not authorized to read the state of the workspace '"+producer+"'") {
		d.t.Fatalf("terraform apply was not denied: %v\n%s", err, out)
	}
}
