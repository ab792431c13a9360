package terraformtest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	root := filepath.Join(filepath.Dir(self), "mirror")
	if err := release(strings.TrimSpace(string(module)), filepath.Join(root, "registry.terraform.io", "weir", "weir")); err != nil {
		return "", err
	}
	return root, os.CopyFS(filepath.Join(root, "registry.opentofu.org"), os.DirFS(filepath.Join(root, "registry.terraform.io")))
})

// release runs GoReleaser on the provider's own configuration, for this platform alone, and copies what it makes to dir.
func release(module, dir string) error {
	text, err := os.ReadFile(filepath.Join(module, "cmd", "terraform-provider-weir", "goreleaser.yaml"))
	if err != nil {
		return err
	}
	dist, err := os.MkdirTemp("", "weir-provider-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dist)
	for key, value := range map[string]string{"dist": dist, "version_template": ProviderVersion, "targets": "[" + runtime.GOOS + "_" + runtime.GOARCH + "]"} {
		text = regexp.MustCompile(`(?m)\b`+key+`: .*$`).ReplaceAllLiteral(text, []byte(key+": "+value))
	}
	goreleaser := exec.Command("goreleaser", "release", "--snapshot", "--config", "-")
	goreleaser.Dir, goreleaser.Stdin = module, bytes.NewReader(text)
	if out, err := goreleaser.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	made, _ := filepath.Glob(filepath.Join(dist, "terraform-provider-weir_"+ProviderVersion+"_*"))
	err = os.MkdirAll(dir, 0o755)
	for _, file := range made {
		content, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, filepath.Base(file)), content, 0o644))
	}
	return err
}

// Mirror returns a filesystem mirror that holds Weir's provider, for Terraform and for OpenTofu.
func Mirror(t testing.TB) string {
	t.Helper()
	NeedProgram(t, "goreleaser")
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
