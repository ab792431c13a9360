package tfstate_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfstate"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func samples(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.tfstate")
	if len(paths) == 0 {
		t.Fatal("no sample states")
	}
	return paths
}

func parse(t *testing.T, content []byte) tfstate.State {
	t.Helper()
	state, err := tfstate.Parse(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// describe gives each read as "address host/organization/workspace", and each ownership as "address owns id".
func describe(state tfstate.State) (lines []string) {
	for _, r := range state.Reads {
		lines = append(lines, fmt.Sprintf("%s %s/%s/%s", r.Address, r.Host, r.Organization, r.Workspace))
	}
	for _, o := range state.Owns {
		lines = append(lines, o.Address+" owns "+o.ProducerID)
	}
	return lines
}

// Terraform wrote each sample, and its twin lists what that run read.
func TestSamplesGiveWhatTheirRunRead(t *testing.T) {
	for _, path := range samples(t) {
		if strings.Contains(path, "settings-owner") {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			var expected struct {
				Reads []struct {
					Address, Hostname, Organization, Workspace string
					HostnameInState                            *bool `json:"hostname_in_state"`
				}
			}
			var head struct{ Serial int64 }
			content, twin := readFile(t, path), readFile(t, strings.TrimSuffix(path, "tfstate")+"expected.json")
			if err := errors.Join(json.Unmarshal(twin, &expected), json.Unmarshal(content, &head)); err != nil {
				t.Fatal(err)
			}
			want := tfstate.State{Serial: head.Serial}
			for _, r := range expected.Reads {
				read := topology.Read{Address: r.Address, DataSource: topology.RemoteState, Host: r.Hostname, Organization: r.Organization, Workspace: r.Workspace}
				if r.HostnameInState != nil {
					read.DataSource, read.Host = topology.TFEOutputs, ""
				}
				want.Reads = append(want.Reads, read)
			}
			if diff := cmp.Diff(want, parse(t, content)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSettingsOwnTheirWorkspaceEvenWithoutAList(t *testing.T) {
	state := parse(t, readFile(t, "testdata/settings-owner.tfstate"))
	want := []string{
		`tfe_workspace_settings.this["dns"] owns ws-dd75a9d6fb309c43`,
		`tfe_workspace_settings.this["network"] owns ws-3009be769fb8f956`,
	}
	if diff := cmp.Diff(want, describe(state)); diff != "" {
		t.Error(diff)
	}
}

func withResources(resources string) string {
	return `{"version":4,"serial":1,"resources":[` + resources + `]}`
}

func withAttributes(attributes string) string {
	return withResources(`{"mode":"data","type":"terraform_remote_state","name":"a","instances":[{"attributes":{` + attributes + `}}]}`)
}

func TestForms(t *testing.T) {
	const (
		a      = "data.terraform_remote_state.a"
		net    = " app.terraform.io/acme/net"
		opaque = a + " //"
		flat   = `"backend":"remote","config.#":"1","config.34586.organization":"acme","config.34586.workspaces.0.name":"net","token":"CANARY"`
	)
	for name, tc := range map[string]struct {
		state string
		want  []string
	}{
		"no resources":      {`{"version":4,"serial":0,"resources":null}`, nil},
		"a byte order mark": {"\ufeff" + withAttributes(flat), []string{a + net}},
		"format 3": {`{"version":3,"serial":1,"modules":[{"resources":{
			"aws_vpc.x":{"primary":{"attributes":{"backend":"remote"}}},
			"data.terraform_remote_state.a.0":{"type":"terraform_remote_state","primary":{"id":"x","attributes":{` + flat + `}}}},
			"path":["root","one","two"]}]}`, []string{"module.one.module.two." + a + "[0]" + net}},
		"flat format 4": {strings.Replace(withAttributes(flat), `"attributes"`, `"attributes_flat"`, 1), []string{a + net}},
		"keys in any order": {withResources(`{"instances":[{"attributes":{"workspace":"net","organization":"acme"},"index_key":"k\"1"}],
			"name":"o","type":"tfe_outputs","mode":"data","module":"module.m"}`), []string{`module.m.data.tfe_outputs.o["k\"1"] /acme/net`}},
		"workspaces as a list": {withAttributes(`"backend":"remote","config":{"value":{"organization":"acme","workspaces":[{"name":"net"}]}}`), []string{a + net}},
		"escapes":              {withAttributes(`"b\u0061ckend":"remote","config":{"organization":"\ud83d\ude00\ud83d","workspaces":{"name":"n\u0000"}}`), []string{a + " app.terraform.io/😀\uFFFD/n\uFFFD"}},
		"cloud by tags":        {withAttributes(`"backend":"cloud","workspace":"net","config":{"organization":"acme","workspaces":{"tags":["x"]}}`), []string{a + " /acme/net"}},
		"atlas":                {withAttributes(`"backend":"atlas","config":{"name":"acme/net","access_token":"CANARY"}`), []string{a + " /acme/net"}},
		"atlas with an address": {
			withAttributes(`"backend":"atlas","config.1.name":"acme/net","config.1.address":"https://TFE.example.test/"`), []string{a + " tfe.example.test/acme/net"},
		},
		"atlas with a password": {withAttributes(`"backend":"atlas","config":{"name":"acme/net","address":"https://me:CANARY@example.test"}`), []string{opaque}},
		"workspace resources": {
			withResources(`{"mode":"managed","type":"tfe_workspace","name":"a","instances":[
				{"index_key":0,"attributes":{"id":"ws-1","global_remote_state":true}},{"index_key":1,"attributes":{"id":"ws-2","global_remote_state":false}},
				{"index_key":2,"attributes_flat":{"global_remote_state":"true","id":"ws-3"}}]},
				{"mode":"data","type":"tfe_workspace","name":"b","instances":[{"attributes":{"id":"ws-4","global_remote_state":true}}]}`),
			[]string{"tfe_workspace.a[0] owns ws-1", "tfe_workspace.a[2] owns ws-3"},
		},
		"another backend":      {withAttributes(`"backend":"s3","config":{"organization":"acme","workspaces":{"name":"net"}}`), nil},
		"no config":            {withAttributes(`"backend":"remote"`), []string{opaque}},
		"a prefix alone":       {withAttributes(`"backend":"remote","workspace":"default","config":{"organization":"acme","workspaces":{"prefix":"net-"}}`), []string{opaque}},
		"a password in a host": {withAttributes(flat + `,"config.hostname":"me:CANARY@example.test"`), []string{opaque}},
		"an endless name":      {withAttributes(flat + `,"config.workspaces.name":"` + strings.Repeat("x", 600) + `"`), []string{opaque}},
		"a decoy in outputs":   {withAttributes(flat + `,"outputs":{"value":{"backend":"s3","config":{"organization":"CANARY"}}}`), []string{a + net}},
		"a decoy resource":     {withResources(`{"instances":[{"attributes":{"organization":"CANARY","workspace":"x"}}],"type":"other","name":"a"}`), nil},
		"settings that are only read": {
			withResources(`{"mode":"data","type":"tfe_workspace_settings","name":"a","instances":[{"attributes":{"workspace_id":"ws-1"}}]}`), nil,
		},
		"a deposed instance": {
			withResources(`{"mode":"managed","type":"tfe_workspace_settings","name":"a","instances":[
				{"attributes":{"workspace_id":"ws-1"}},{"deposed":"00000001","attributes":{"workspace_id":"ws-2"}}]}`),
			[]string{"tfe_workspace_settings.a owns ws-1", "tfe_workspace_settings.a (2) owns ws-2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, describe(parse(t, []byte(tc.state)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatIsNoStateIsRefusedWithoutBeingQuoted(t *testing.T) {
	for _, content := range []string{
		`<html>CANARY</html>`, `"CANARY"`, `null`, `[]`, `{}`, `{"errors":[{"title":"CANARY"}]}`,
		`{"version":4}`, `{"version":"CANARY","serial":1}`, `{"version":5,"serial":1}`, `{"version":4,"serial":-1}`,
		`{"format_version":"1.0","values":{"root_module":{}}}`,
		`{"serial":1,"lineage":"x","meta":{},"encrypted_data":"CANARY","encryption_version":"v0"}`,
		`{"version":4,"serial":1,"resources":{"CANARY":1}}`, withResources(`"CANARY"`), withResources(`{"name":"CANARY"}`),
		withResources(``) + `CANARY`, withAttributes(`"a":CANARY`), withAttributes(`"a":"\CANARY"`), withAttributes(`"a":1,`),
		withAttributes(`"a":` + strings.Repeat("[", 1_000_000)), withAttributes(`"config":` + strings.Repeat(`{"value":`, 1_000_000)),
	} {
		state, err := tfstate.Parse(strings.NewReader(content))
		if !errors.Is(err, tfstate.ErrNotState) || strings.Contains(err.Error(), "CANARY") || describe(state) != nil {
			t.Errorf("%.80s gave %v, %v", content, state, err)
		}
	}
}

func TestAStateCutAnywhereIsTruncated(t *testing.T) {
	content := bytes.TrimSpace(readFile(t, "testdata/count.tfstate"))
	for length := range content {
		if state, err := tfstate.Parse(bytes.NewReader(content[:length])); !errors.Is(err, tfstate.ErrTruncated) || state.Reads != nil {
			t.Fatalf("the first %d bytes gave %v, %v", length, state, err)
		}
	}
}

func TestAFailingReaderFailsEvenAfterTheLastByte(t *testing.T) {
	broken := errors.New("broken")
	if _, err := tfstate.Parse(io.MultiReader(strings.NewReader(withResources("")), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestPromiseNoStateIsKeptByTheParser(t *testing.T) {
	for _, path := range samples(t) {
		if text := fmt.Sprintf("%#v", parse(t, readFile(t, path))); strings.Contains(text, "CANARY") {
			t.Errorf("%s gave %s", path, text)
		}
	}
}
