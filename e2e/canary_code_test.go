package e2e_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

const codeWithSecrets = `
# CANARY-comment
variable "password" { default = "CANARY-default" }
variable "plain" {}
variable "producer" {}
locals {
  key   = file("key.pem")
  token = "CANARY-local-${var.plain}"
}
provider "tfe" { token = "CANARY-provider" }
data "terraform_remote_state" "beside_the_secrets" {
  backend  = "remote"
  config   = { organization = "acme", token = local.token, workspaces = { name = var.producer } }
  defaults = { id = "CANARY-fallback" }
}
output "secret" {
  description = "CANARY-description"
  value       = [var.password, local.key, data.terraform_remote_state.beside_the_secrets.outputs.id]
}
resource "tfe_workspace" "dns" {
  name         = "dns"
  organization = "acme"
  description  = "CANARY-setting"
}
resource "tfe_variable" "secret" { value = "CANARY-resource" }
module "outside" {
  source   = "git::https://user:CANARY-password@git.example.com/acme/outside.git?ref=v1&sshkey=CANARY-key"
  password = "CANARY-argument"
}
`

// canaryCode has secrets in code, in the files beside it, in variables and in replies, of sound archives and of broken ones.
func canaryCode(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Add(hcpsim.Workspace{Name: "network", Sharing: hcpsim.Global, State: &hcpsim.State{}}, hcpsim.Workspace{Name: "dns", State: &hcpsim.State{}},
		hcpsim.Workspace{Name: "garbled", Code: &hcpsim.Code{Archive: []byte("CANARY-archive")}})
	for name, main := range map[string]string{
		"app":        codeWithSecrets,
		"unparsed":   `password = "CANARY-syntax`,
		"unresolved": `data "tfe_outputs" "it" { workspace = tonumber("CANARY-argument") }`,
		"misnamed":   "variable \"plain\" {}\ndata \"tfe_outputs\" \"it\" {\n organization = \"acme\"\n workspace = \"no name: ${var.plain}\"\n}",
	} {
		sim.Add(hcpsim.Workspace{
			Name: name, Repository: "acme/" + name, RunStatus: "applied", State: &hcpsim.State{Reads: []hcpsim.Read{{Workspace: "network", Name: "beside_the_secrets"}}},
			Code: &hcpsim.Code{Files: hcpsim.Files(map[string]string{
				"main.tf": main, "key.pem": "CANARY-file", "secrets.auto.tfvars": `password = "CANARY-tfvars"`, ".env": "KEY=CANARY-env-file",
			})},
			Variables: []hcpsim.Variable{
				{Key: "producer", Value: "network"}, {Key: "plain", Value: "CANARY-variable"}, {Key: "unused", Value: "{CANARY-hcl", HCL: true},
				{Key: "TFE_TOKEN", Value: "CANARY-token", Env: true}, {Key: "TF_CLI_ARGS_plan", Value: "-var password=CANARY-flag", Env: true},
			},
		})
	}
	sim.Fail(hcpsim.ReadBlob, 1, hcpsim.Truncate())
	sim.Fail(hcpsim.ReadBlob, 1, hcpsim.Body(http.StatusServiceUnavailable, `{"errors":["CANARY-error"]}`))
	return sim
}

// wantNoSecret reports whether content holds keptAddress.
func wantNoSecret(t *testing.T, sim *hcpsimtest.Sim, place string, content []byte) bool {
	t.Helper()
	for _, secret := range []string{hcpsim.Canary, "canary-", sim.Token} {
		if i := bytes.Index(content, []byte(secret)); i >= 0 {
			t.Errorf("%s holds %q", place, content[max(0, i-80):min(len(content), i+80)])
		}
	}
	return bytes.Contains(content, []byte(keptAddress))
}

func TestPromiseNoCodeIsKeptByACommand(t *testing.T) {
	t.Parallel()
	sim, home := canaryCode(t), t.TempDir()
	// The last of these is answered from the cache.
	for _, flags := range [][]string{{"--html", "report.html"}, {}, {"--json"}} {
		report := apptest.Command(t, append([]string{"report"}, flags...)...)
		report.Dir, report.Env = home, append(report.Env,
			"TFE_ADDRESS="+sim.URL, "TFE_TOKEN="+sim.Token, "WEIR_HOST_ALIASES=app.terraform.io", "HOME="+home, "XDG_CACHE_HOME=", "TMPDIR="+home)
		output, err := report.CombinedOutput()
		if wantNoSecret(t, sim, fmt.Sprint("weir report ", flags), output); err != nil || !bytes.Contains(output, []byte("network")) {
			t.Errorf("weir report %v: %v\n%s", flags, err, output)
		}
	}
	kept := false
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		kept = wantNoSecret(t, sim, path, content) || kept
		return err
	})
	if err != nil || !kept {
		t.Errorf("no file of the cache holds the read: %v", err)
	}
	if !strings.Contains(contentOf(t, filepath.Join(home, "report.html")), "network") {
		t.Error("the report lacks the producer")
	}
}

func TestPromiseNoCodeIsKeptByTheServer(t *testing.T) {
	t.Parallel()
	sim := canaryCode(t)
	weir := apptest.Exec(t, apptest.Options{Sim: sim}, "WEIR_READ_CODE=true", "WEIR_READ_STATE=false", "WEIR_HOST_ALIASES=app.terraform.io")
	apptest.Eventually(t, "the code to be read", func() bool { return weir.Get("~/workspaces/app/scan").JSON("proof").Bool() })
	paths := []string{"~", "~/workspaces", "~/edges", "~/findings", "~/export/report", "/orgs/acme/evidence"}
	for _, name := range weir.Get("~/workspaces").Strings("items.#.name") {
		paths = append(paths, "/orgs/acme/workspaces/"+name)
		wantNoSecret(t, sim, "the scan of "+name, weir.Get("~/workspaces/"+name+"/scan").Body)
	}
	for _, path := range paths {
		wantNoSecret(t, sim, path, weir.Get(path).Want(200).Body)
	}
	weir.Stop()
	wantNoSecret(t, sim, "the log", []byte(weir.Logs()))
	dump, err := exec.Command(terraformtest.NeedProgram(t, "pg_dump"), weir.DatabaseURL).CombinedOutput()
	if err != nil || !wantNoSecret(t, sim, "the dump", dump) {
		t.Errorf("pg_dump failed or lacks the read: %v\n%.500s", err, dump)
	}
}
