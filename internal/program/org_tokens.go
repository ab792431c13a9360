package program

import (
	"fmt"
	"os"
	"strings"

	"github.com/weir/weir/internal/hcp"
)

// orgTokens reads each TFE_TOKEN_<ORG> and its _FILE twin. They have no flags, as their names are not known ahead.
func orgTokens() (map[string]hcp.OrgToken, error) {
	tokens := map[string]hcp.OrgToken{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		variable, inFile := strings.CutSuffix(name, "_FILE")
		org, found := strings.CutPrefix(variable, hcp.OrgTokenPrefix)
		if !found || org == "" || strings.TrimSpace(value) == "" {
			continue
		}
		if _, twice := tokens[org]; twice {
			return nil, fmt.Errorf("both %s and %[1]s_FILE are set; unset one", variable)
		}
		token := hcp.OrgToken{Token: value}
		if inFile {
			token.Reload = func() (string, error) { return readSecretFile(variable) }
			var err error
			if token.Token, err = token.Reload(); err != nil {
				return nil, err
			}
		}
		tokens[org] = token
	}
	return tokens, nil
}
