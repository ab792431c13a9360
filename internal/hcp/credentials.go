package hcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// ErrNoToken is in the chain of the error for a token that is not set anywhere.
var ErrNoToken = errors.New("no upstream token")

// FindToken looks for host's token where Terraform does: in TF_TOKEN_<host>, in the file that `terraform login` writes,
// and in the credentials blocks of the CLI's configuration.
func FindToken(host string) (string, error) {
	host = topology.CanonicalHost(host)
	for _, entry := range os.Environ() {
		name, token, _ := strings.Cut(entry, "=")
		encoded, ok := strings.CutPrefix(name, "TF_TOKEN_")
		if ok && token != "" && topology.CanonicalHost(strings.NewReplacer("__", "-", "_", ".").Replace(encoded)) == host {
			return token, nil
		}
	}
	loginFile, configFile := terraformFiles()
	logins, err := loginTokens(loginFile)
	if err != nil {
		return "", fmt.Errorf("%w; run `terraform login %s` again, or set TFE_TOKEN", err, host)
	}
	tokens := configuredTokens(configFile)
	maps.Copy(tokens, logins)
	maps.DeleteFunc(tokens, func(_, token string) bool { return token == "" })
	if token := tokens[host]; token != "" {
		return token, nil
	}
	err = missingToken(host)
	if others := slices.Sorted(maps.Keys(tokens)); len(others) > 0 {
		// They may be those of registries, so Weir does not pick one by itself.
		err = fmt.Errorf("%w. Terraform has a token for %.500s: to use that, set TFE_HOSTNAME=%s", err, strings.Join(others, " and "), others[0])
	}
	return "", err
}

func missingToken(host string) error {
	return fmt.Errorf("%w for %s; set TFE_TOKEN, or run `terraform login %[2]s`", ErrNoToken, host)
}

// terraformFiles gives the paths of Terraform's own files, which on Windows are under %APPDATA%. With no home, they are empty.
func terraformFiles() (login, config string) {
	home, folder, name := os.UserHomeDir, ".terraform.d", ".terraformrc"
	if runtime.GOOS == "windows" {
		home, folder, name = os.UserConfigDir, "terraform.d", "terraform.rc"
	}
	if dir, err := home(); err == nil {
		login, config = filepath.Join(dir, folder, "credentials.tfrc.json"), filepath.Join(dir, name)
	}
	return login, cmp.Or(os.Getenv("TF_CLI_CONFIG_FILE"), config)
}

// loginTokens gives the tokens that `terraform login` saved, by host.
func loginTokens(path string) (map[string]string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]string{}, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Credentials map[string]struct{ Token string }
	}
	// The decoder's own error could quote part of a token.
	if text := prose.Decode(content); strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &file) != nil {
		return nil, fmt.Errorf("%s is damaged", path)
	}
	tokens := map[string]string{}
	for host, entry := range file.Credentials {
		tokens[topology.CanonicalHost(host)] = entry.Token
	}
	return tokens, nil
}

// configuredTokens gives the tokens in the CLI's configuration, by host. That file is mostly about other things,
// in an older dialect of HCL, so what cannot be read of it is passed over.
func configuredTokens(path string) map[string]string {
	content, _ := os.ReadFile(path)
	file, _ := hclsyntax.ParseConfig([]byte(prose.Decode(content)), path, hcl.InitialPos)
	tokens := map[string]string{}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "credentials" || len(block.Labels) != 1 || block.Body.Attributes["token"] == nil {
			continue
		}
		var token string
		if !gohcl.DecodeExpression(block.Body.Attributes["token"].Expr, nil, &token).HasErrors() {
			tokens[topology.CanonicalHost(block.Labels[0])] = token
		}
	}
	return tokens
}
