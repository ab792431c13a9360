package hcp_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestPoolPicksTheTokenByName(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddOrganization("other")
	pool, err := hcp.NewPool(hcp.Config{Address: sim.URL}, map[string]hcp.OrgToken{
		"A_B": {Token: "one"}, "a__b": {Token: "two"}, "C_D": {Token: hcpsim.OwnerToken},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	for org, want := range map[string]string{"a_b": "TFE_TOKEN_A_B", "A-b": "TFE_TOKEN_a__b", "c-d": "TFE_TOKEN_C_D", "other": "TFE_TOKEN"} {
		if got := pool.For(org).Variable(); got != want {
			t.Errorf("%s uses %s, want %s", org, got, want)
		}
	}
	// Without a token nothing is asked, so nothing can seem to be gone.
	if _, err := pool.For("other").Organization(t.Context(), "other"); hcp.Status(err) != http.StatusUnauthorized || !strings.Contains(err.Error(), "TFE_TOKEN_<ORG>") {
		t.Errorf("without a token: %v", err)
	}
	names, err := pool.Organizations(t.Context())
	if len(names) > 0 || err == nil || !strings.Contains(err.Error(), "set TFE_TOKEN_A_B") || !strings.Contains(err.Error(), "TFE_TOKEN_C_D is not used") {
		t.Errorf("got %q and %v", names, err)
	}
	for want, tokens := range map[string]map[string]hcp.OrgToken{
		"check TFE_TOKEN_A":     {"A": {Token: "has space"}},
		"the same organization": {"A": {Token: "one"}, "a": {Token: "two"}},
	} {
		if _, err := hcp.NewPool(hcp.Config{Address: sim.URL}, tokens); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
