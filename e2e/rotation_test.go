package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestTheTokenIsRotatedWithoutARestart(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
	file := filepath.Join(t.TempDir(), "token")
	save := func(content string) {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save(sim.Token)
	w := apptest.Exec(t, apptest.Options{Sim: sim}, "TFE_TOKEN=", "TFE_TOKEN_FILE="+file)

	next := sim.AddToken(hcpsim.Token{Admin: []string{hcpsim.All}})
	save("\uFEFF" + next + "\r\n")
	sim.RevokeToken(sim.Token)
	w.Put("~/workspaces/net/consumers/app", nil).Want(200)
	apptest.Equal(t, "consumers", sim.Consumers("net"), "app")
	if strings.Contains(w.Logs(), next) {
		t.Error("the new token is in the log")
	}
}
