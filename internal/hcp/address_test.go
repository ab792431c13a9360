package hcp_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestResolveAddress(t *testing.T) {
	for _, tc := range [][3]string{
		{"", "", "https://app.terraform.io"},
		{" ", "TFE.example.com", "https://tfe.example.com"},
		{"https://a.example.com/app/acme/workspaces?page=2", "b.example.com", "https://a.example.com"},
		{"tfe.example.com:8443", "", "https://tfe.example.com:8443"},
		{"http://localhost:8081/", "", "http://localhost:8081"},
		{"http://[::1]:8081", "", "http://[::1]:8081"},
	} {
		equal(t, "the address", must(hcp.ResolveAddress(tc[0], tc[1])), tc[2])
	}
}

func TestABadAddressIsExplainedAndNotRepeated(t *testing.T) {
	for address, text := range map[string]string{
		"http://tfe.example.com":              "loopback only",
		"http://127.0.0.1.example.com":        "loopback only",
		"ftp://SECRET":                        "not a URL",
		"https://":                            "not a URL",
		"https://SECRET x":                    "not a URL",
		"https://user:SECRET@tfe.example.com": "put the token in TFE_TOKEN",
		"SECRET.atlasv1.SECRET":               "looks like a token",
	} {
		_, err := hcp.ResolveAddress(address, "")
		if failsWith(t, err, text); strings.Contains(strings.ToUpper(err.Error()), "SECRET") {
			t.Errorf("repeated: %v", err)
		}
	}
}

func TestABadConfigIsExplained(t *testing.T) {
	for _, tc := range []struct {
		cfg  hcp.Config
		text string
	}{
		{hcp.Config{Token: "t"}, "check TFE_ADDRESS"},
		{hcp.Config{Address: pipedAddress, Token: " \n"}, "set TFE_TOKEN, or run `terraform login 127.0.0.1:8443`"},
		{hcp.Config{Address: pipedAddress, Token: "two\nlines"}, "check TFE_TOKEN"},
		{hcp.Config{Address: pipedAddress, Token: "t", RateShare: 90}, "WEIR_RATE_SHARE"},
		{hcp.Config{Address: pipedAddress, Token: "t", RateShare: -1}, "WEIR_RATE_SHARE"},
		{hcp.Config{Address: pipedAddress, Token: "t", RateShare: math.NaN()}, "WEIR_RATE_SHARE"},
		{hcp.Config{Address: pipedAddress, Token: "t", Timeout: -1}, "timeout"},
	} {
		_, err := hcp.New(tc.cfg)
		failsWith(t, err, tc.text)
	}
}

func TestNewSendsNothingAndIgnoresTheEnvironment(t *testing.T) {
	sim, other := hcpsimtest.Start(t, hcpsim.Options{}), hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddOrganization("acme")
	t.Setenv("TFE_ADDRESS", other.URL)
	t.Setenv("TFE_HOSTNAME", other.Host)
	t.Setenv("TFE_TOKEN", "another")

	c := newClient(t, hcp.Config{Address: sim.URL + "/app/acme", Token: sim.Token + "\n"})
	equal(t, "requests so far", sim.Count(hcpsim.Everything), 0)
	equal(t, "address and host", []string{c.Address(), c.Host()}, []string{sim.URL, sim.Host})
	succeed(t, ask(t.Context(), c))
	equal(t, "requests elsewhere", other.Count(hcpsim.Everything), 0)
}

func TestFindToken(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("TF_CLI_CONFIG_FILE", "")
	const host = "My-TFE.example.test:443"
	_, err := hcp.FindToken(host)
	failsWith(t, err, "terraform login my-tfe.example.test")
	equal(t, "no token", errors.Is(err, hcp.ErrNoToken), true)

	config := "\ufeffplugin_cache_dir = \"$HOME/plugins\"\r\n\r\ncredentials \"MY-tfe.example.test\" {\r\n  token = \"from-config\"\r\n}\r\ncredentials \"empty.test\" {}\r\nbroken {"
	succeed(t, os.WriteFile(filepath.Join(home, ".terraformrc"), []byte(config), 0o600))
	equal(t, "from the CLI's configuration", must(hcp.FindToken(host)), "from-config")
	_, err = hcp.FindToken("c.example.test")
	failsWith(t, err, "set TFE_HOSTNAME=my-tfe.example.test")

	file := filepath.Join(home, ".terraform.d", "credentials.tfrc.json")
	succeed(t, os.Mkdir(filepath.Dir(file), 0o700))
	succeed(t, os.WriteFile(file, []byte(`{"credentials":{"my-tfe.example.test":{"token":SECRET}}}`), 0o600))
	_, err = hcp.FindToken(host)
	if failsWith(t, err, file+" is damaged"); strings.Contains(err.Error(), "'S'") {
		t.Errorf("quotes the file: %v", err)
	}

	succeed(t, os.WriteFile(file, []byte("\ufeff"+`{"credentials":{"my-tfe.example.test":{"token":"from-file"},"b.example.test":{"token":"b"}}}`), 0o600))
	t.Setenv("TF_TOKEN_my_tfe_example_test", "of-another-host")
	equal(t, "from the file", must(hcp.FindToken(host)), "from-file")
	t.Setenv("TF_TOKEN_my__tfe_example_test", "from-environment")
	equal(t, "from the environment", must(hcp.FindToken(host)), "from-environment")
	_, err = hcp.FindToken("c.example.test")
	equal(t, "no token for another host", errors.Is(err, hcp.ErrNoToken), true)
}
