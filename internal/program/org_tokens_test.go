package program

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestEachOrganizationHasItsOwnToken(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app")
	sim.AddWorkspaces("big-corp/dns", "big-corp/site", "unnamed/other")
	sim.SetReads("site", "dns")
	tokenOf := func(org string) string {
		return sim.AddToken(hcpsim.Token{Organization: org, Admin: []string{hcpsim.All}})
	}
	file := filepath.Join(t.TempDir(), "token")
	rotate := func() string {
		token := tokenOf("big-corp")
		if err := os.WriteFile(file, []byte("\uFEFF"+token+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return token
	}
	first, acme := rotate(), tokenOf("acme")
	w := apptest.Exec(t, apptest.Options{Sim: sim}, "TFE_TOKEN=",
		"TFE_TOKEN_acme="+acme, "TFE_TOKEN_BIG_CORP_FILE="+file, "TFE_TOKEN_OLD=left-over", "TFE_TOKEN_UNNAMED=")

	const corp = "/api/v1/orgs/big-corp/workspaces/dns"
	apptest.Equal(t, "organizations", w.Get("/api/v1/orgs").Strings("items.#.name"), "acme", "big-corp")
	apptest.Equal(t, "readers", w.Get(corp+"/readers").Strings("items.#.name"), "site")
	w.Put("~/workspaces/net/consumers/app", nil).Want(http.StatusOK)

	sim.RevokeToken(first)
	second := rotate()
	w.Put(corp+"/consumers/site", nil).Want(http.StatusOK)
	if !sim.MayRead("app", "net") || !sim.MayRead("site", "dns") {
		t.Error("a grant is missing upstream")
	}
	log := w.Logs()
	if !strings.Contains(log, "TFE_TOKEN_OLD") || strings.Contains(log, acme) || strings.Contains(log, first) || strings.Contains(log, second) {
		t.Errorf("the log does not name the bad variable, or holds a token:\n%s", log)
	}
}

func TestAnOrganizationsTokenIsGivenOnce(t *testing.T) {
	t.Setenv("TFE_TOKEN_ACME", "secret")
	t.Setenv("TFE_TOKEN_ACME_FILE", "absent")
	if _, err := orgTokens(); err == nil || !strings.Contains(err.Error(), "TFE_TOKEN_ACME_FILE") {
		t.Errorf("got %v", err)
	}
}
