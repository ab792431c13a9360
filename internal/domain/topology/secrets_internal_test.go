package topology

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
)

func TestEverySecretTypeHasAnAttributeAndASource(t *testing.T) {
	rows := 0
	for line := range strings.Lines(secretTypesFile) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		rows++
		if fields := strings.Split(line, "\t"); len(fields) != 3 || !scan.IsType(fields[0]) || fields[1] == "" || !strings.Contains(fields[2], "docs/") {
			t.Errorf("bad row %q", line)
		}
	}
	if rows == 0 || rows != len(secretTypes()) {
		t.Errorf("%d rows give %d types", rows, len(secretTypes()))
	}
}

func TestSecretsGiveTheirReasonsOnOneLine(t *testing.T) {
	g := NewGraph(Organization{}, nil)
	sensitive := []scan.Output{{Name: "id"}, {Name: "url", Sensitive: true}}
	for _, c := range []struct {
		state scan.Types
		code  scan.Scan
		want  string
	}{
		{"aws_vpc data.aws_db_instance", scan.Scan{}, ""},
		{"aws_db_instance random_password", scan.Scan{Types: "aws_db_instance"}, "It likely holds secrets: random_password, aws_db_instance."},
		{"", scan.Scan{Types: "data.vault_kv_secret", Outputs: sensitive}, "It likely holds secrets: data.vault_kv_secret, the sensitive output url."},
		{"random_bytes random_password tfe_ssh_key tfe_team_token tls_private_key vault_token", scan.Scan{Outputs: append(sensitive, scan.Output{Name: "key", Sensitive: true})},
			"It likely holds secrets: random_password, random_bytes, tls_private_key, vault_token, tfe_team_token, 1 more type, 2 sensitive outputs."},
	} {
		w := &Workspace{Settings: Settings{State: StateVersion{Types: c.state}}, Scan: &Scan{Scan: c.code}}
		if got := g.Secrets(w).String(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
