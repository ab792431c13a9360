package hcp_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
)

func TestAConsumerListWithoutPaginationIsFetchedWhole(t *testing.T) {
	for _, paging := range []hcpsim.Paging{hcpsim.PagedSilently, hcpsim.Unpaged} {
		for size, requests := range map[int][3]int{0: {1: 1, 2: 1}, 3: {1: 1, 2: 1}, 100: {1: 2, 2: 2}, 230: {1: 4, 2: 2}} {
			simulated(t, hcpsim.Options{ConsumerPaging: paging}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
				sim.Grant("net", sim.AddNumbered("app", size)...)
				list, _, err := c.Consumers(t.Context(), sim.ID("net"))
				succeed(t, err)
				equal(t, "consumers", len(list), size)
				equal(t, "requests", sim.Count(hcpsim.ListConsumers), requests[paging])
			})
		}
	}
}

func TestAWorkspaceListWithoutPaginationIsAnError(t *testing.T) {
	simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.Fail(hcpsim.Everything, hcpsim.Always, hcpsim.Body(http.StatusOK, `{"data":[]}`))
		_, err := c.ListWorkspaces(t.Context(), "acme", 1)
		failsWith(t, err, "does not say whether the list is complete")
	})
}

func TestAProxyThatRefusesIsNamed(t *testing.T) {
	for status, text := range map[int]string{407: "wants a user and password", 403: "allows this host", 404: "allows this host", 502: "could not reach"} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(proxy.Close)
		through := must(url.Parse(proxy.URL))
		c := newClient(t, hcp.Config{Address: "https://" + through.Host})
		through.User = url.UserPassword("me", "CANARY")
		c.ProxyThrough(through)

		_, err := c.Workspace(t.Context(), "ws-1")
		failsWith(t, err, fmt.Sprintf("the proxy on the way to %s answered %d", through.Host, status))
		failsWith(t, err, text)
		if hcp.IsNotFound(err) || !hcp.IsTransient(err) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("a proxy's %d is taken for the server's word, or shows the password: %v", status, err)
		}
	}
}

func TestARefusedTokenIsReloaded(t *testing.T) {
	sim, _ := start(t, hcpsim.Options{})
	inFile, fault := "expired", error(nil)
	c := newClient(t, hcp.Config{Address: sim.URL, Token: inFile, ReloadToken: func() (string, error) { return inFile, fault }})
	grant := func() error { return c.AddConsumers(t.Context(), sim.ID("net"), []string{sim.ID("app")}) }

	failsWith(t, grant(), "answered 401")
	equal(t, "requests while the token is the same", sim.Count(hcpsim.Everything), 1)
	fault = errors.New("the file is empty")
	failsWith(t, grant(), "the file is empty")

	inFile, fault = sim.Token, nil
	succeed(t, grant())
	equal(t, "consumers", sim.Consumers("net"), []string{"app"})
}

func TestHostAliases(t *testing.T) {
	equal(t, "hosts", must(hcp.ParseHostAliases([]string{" TFE-old.example.test ", "", "https://tfe.example.test:443/", "tfe.example.test:8443"})),
		[]string{"tfe-old.example.test", "tfe.example.test", "tfe.example.test:8443"})
	for _, entry := range []string{"a.example.test b.example.test", "*.example.test", "a.example.test/api", "me:pw@a.example.test", "a.test;b.test"} {
		_, err := hcp.ParseHostAliases([]string{"ok.example.test", entry})
		failsWith(t, err, "entry 2 of WEIR_HOST_ALIASES")
	}
}

func TestNoPartOfASettingIsDroppedSilently(t *testing.T) {
	for _, tc := range []struct{ address, hostname, proxy, want string }{
		{"https://tfe.example.test/", "TFE.example.test", "http://me:p%23w@proxy.example.test:3128", ""},
		{"", "", "proxy.example.test:3128", ""},
		{"https://tfe.example.test/CANARY", "", "", "The path in TFE_ADDRESS"},
		{"tfe.example.test", "other.example.test", "", "TFE_HOSTNAME is ignored"},
		{"", "", "http://me:CANARY#@proxy.example.test:3128", "HTTPS_PROXY is ignored"},
		{"", "", "http://me:CANARY%@proxy.example.test:3128", "HTTPS_PROXY is ignored"},
	} {
		t.Setenv("HTTPS_PROXY", tc.proxy)
		t.Setenv("https_proxy", "")
		got := strings.Join(hcp.IgnoredSettings(tc.address, tc.hostname), " ")
		if !strings.HasPrefix(got, tc.want) || (got == "") != (tc.want == "") || strings.Contains(got, "CANARY") {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}
