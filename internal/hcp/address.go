package hcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// ErrNoToken is in the chain of the error for a token that is not set anywhere.
var ErrNoToken = errors.New("no upstream token")

// ResolveAddress returns the API's address from TFE_ADDRESS, else from TFE_HOSTNAME, else that of HCP Terraform.
func ResolveAddress(address, hostname string) (string, error) {
	u, err := parseAddress(cmp.Or(strings.TrimSpace(address), strings.TrimSpace(hostname), topology.DefaultHost))
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

// parseAddress keeps scheme and host, so that a URL copied from the browser works. Its errors
// do not repeat the address, which may hold a password or be a token in the wrong variable.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(withScheme(address))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("the upstream address is not a URL such as https://tfe.example.com; check TFE_ADDRESS and TFE_HOSTNAME")
	case u.User != nil:
		return nil, errors.New("the upstream address must not hold a user or password; put the token in TFE_TOKEN")
	case strings.Contains(u.Host, ".atlasv1."):
		return nil, errors.New("the upstream address looks like a token; put it in TFE_TOKEN, and check TFE_ADDRESS and TFE_HOSTNAME")
	case u.Scheme == "http" && !isLoopback(u):
		return nil, fmt.Errorf("plain HTTP would expose the token on its way to %s, and is accepted for loopback only; use https:// in TFE_ADDRESS", u.Host)
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}, nil
}

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// FindToken looks for host's token where Terraform does: in TF_TOKEN_<host>, then in the file that `terraform login` writes.
func FindToken(host string) (string, error) {
	host = topology.CanonicalHost(host)
	for _, entry := range os.Environ() {
		name, token, _ := strings.Cut(entry, "=")
		encoded, ok := strings.CutPrefix(name, "TF_TOKEN_")
		if ok && token != "" && topology.CanonicalHost(strings.NewReplacer("__", "-", "_", ".").Replace(encoded)) == host {
			return token, nil
		}
	}

	path, err := credentialsFile()
	if err != nil {
		return "", missingToken(host)
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", missingToken(host)
	} else if err != nil {
		return "", fmt.Errorf("%w; make it readable, or set TFE_TOKEN", err)
	}
	var file struct {
		Credentials map[string]struct{ Token string }
	}
	// The decoder's own error could quote part of a token.
	if json.Unmarshal(content, &file) != nil {
		return "", fmt.Errorf("%s is damaged; run `terraform login %s` again, or set TFE_TOKEN", path, host)
	}
	for name, entry := range file.Credentials {
		if topology.CanonicalHost(name) == host && entry.Token != "" {
			return entry.Token, nil
		}
	}
	return "", missingToken(host)
}

// credentialsFile is where `terraform login` writes, which on Windows is under %APPDATA%.
func credentialsFile() (string, error) {
	base, folder := os.UserHomeDir, ".terraform.d"
	if runtime.GOOS == "windows" {
		base, folder = os.UserConfigDir, "terraform.d"
	}
	dir, err := base()
	return filepath.Join(dir, folder, "credentials.tfrc.json"), err
}

func missingToken(host string) error {
	return fmt.Errorf("%w for %s; set TFE_TOKEN, or run `terraform login %[2]s`", ErrNoToken, host)
}
