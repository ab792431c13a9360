package program

import (
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/weir/weir/internal/prose"
)

// dropEmptyVariables makes an empty variable mean the default, as Compose and Helm pass those that are not set.
func dropEmptyVariables(command *kong.Node) {
	for _, flag := range command.Flags {
		for _, name := range flag.Envs {
			if os.Getenv(name) == "" {
				os.Unsetenv(name)
			}
		}
	}
	for _, child := range command.Children {
		dropEmptyVariables(child)
	}
}

// secretFromFile gives each flag tagged secret a variable with the suffix _FILE.
func secretFromFile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (value any, err error) {
	if !flag.Tag.Has("secret") {
		return value, nil
	}
	name := flag.Envs[0]
	if os.Getenv(name+"_FILE") == "" {
		return value, nil
	}
	if os.Getenv(name) != "" {
		return nil, fmt.Errorf("both %s and %[1]s_FILE are set; unset one", name)
	}
	return readSecretFile(name)
}

// readSecretFile reads the file that a variable's _FILE twin names.
func readSecretFile(name string) (string, error) {
	path := os.Getenv(name + "_FILE")
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	secret := strings.TrimSpace(prose.Decode(content))
	if secret == "" {
		return "", fmt.Errorf("%s_FILE names %s, which is empty", name, path)
	}
	return secret, nil
}
