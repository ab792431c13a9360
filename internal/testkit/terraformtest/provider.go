package terraformtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// ProviderVersion is that of the provider in Mirror.
const ProviderVersion = "1.2.3"

// mirror builds what a release has, beside the test's own binary, which go test removes.
var mirror = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return "", err
	}
	root, script := filepath.Join(filepath.Dir(self), "mirror"), filepath.Join(strings.TrimSpace(string(module)), ".ci", "dist-provider")
	dist := filepath.Join(root, "registry.terraform.io", "weir", "weir")
	if out, err := exec.Command(script, dist, "v"+ProviderVersion, runtime.GOOS+"/"+runtime.GOARCH).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return root, os.CopyFS(filepath.Join(root, "registry.opentofu.org"), os.DirFS(filepath.Join(root, "registry.terraform.io")))
})

// Mirror returns a filesystem mirror that holds Weir's provider, for Terraform and for OpenTofu.
func Mirror(t testing.TB) string {
	t.Helper()
	NeedProgram(t, "zip")
	root, err := mirror()
	if err != nil {
		t.Fatalf("build the provider: %v", err)
	}
	return root
}

// NewFor is New for "terraform" or "tofu", with Mirror as the only source of providers.
func NewFor(t testing.TB, program string) *Dir {
	t.Helper()
	d := newDir(t, program)
	d.configure(fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", Mirror(t)))
	return d
}
