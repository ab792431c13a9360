package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// needProgram returns a program's path. It skips the test where the program is missing, unless CI=true.
func needProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on PATH", name)
	} else if err != nil {
		t.Skipf("%s is not on PATH: install it to run this test", name)
	}
	return path
}

// terraformDir is a root module for the real CLI. It sees none of this machine's settings or credentials, and
// uses only the built-in provider, so nothing is downloaded.
type terraformDir struct {
	t             *testing.T
	program, path string
	env           []string
}

func newTerraformDir(t *testing.T) *terraformDir {
	t.Helper()
	d := &terraformDir{t: t, program: needProgram(t, "terraform"), path: t.TempDir()}
	d.env = []string{"CHECKPOINT_DISABLE=1", "HOME=" + d.path, "TF_CLI_CONFIG_FILE=" + filepath.Join(d.path, "cli.tfrc")}
	d.write("cli.tfrc", "")
	return d
}

// runsAs gives the module the token that a run of that workspace holds.
func (d *terraformDir) runsAs(sim *hcpsimtest.Sim, workspace string) {
	d.write("cli.tfrc", fmt.Sprintf("credentials %q {\n  token = %q\n}\n", sim.Host, sim.RunToken(workspace)))
	d.env = append(d.env, "SSL_CERT_FILE="+sim.CertFile)
}

func (d *terraformDir) write(name, content string) {
	d.t.Helper()
	if err := os.WriteFile(filepath.Join(d.path, name), []byte(content), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d *terraformDir) run(args ...string) (string, error) {
	cmd := exec.CommandContext(d.t.Context(), d.program, args...)
	cmd.Dir, cmd.Env = d.path, d.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (d *terraformDir) tryApply() (string, error) {
	return d.run("apply", "-auto-approve", "-input=false", "-no-color")
}

// apply returns the state that Terraform wrote.
func (d *terraformDir) apply() []byte {
	d.t.Helper()
	if out, err := d.tryApply(); err != nil {
		d.t.Fatalf("terraform apply: %v\n%s", err, out)
	}
	state, err := os.ReadFile(filepath.Join(d.path, "terraform.tfstate"))
	if err != nil {
		d.t.Fatal(err)
	}
	return state
}

func (d *terraformDir) wantDenied(producer string) {
	d.t.Helper()
	out, err := d.tryApply()
	unwrapped := strings.Join(strings.Fields(out), " ")
	if err == nil || !strings.Contains(unwrapped, "not authorized to read the state of the workspace '"+producer+"'") {
		d.t.Fatalf("terraform apply was not denied: %v\n%s", err, out)
	}
}
