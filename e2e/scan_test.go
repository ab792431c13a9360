package e2e_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// Each secret starts with "planted". Some are where a read needs them, so that the scan must evaluate them and say why it failed.
const plantedCode = `
-- app/main.tf --
# planted in a comment
variable "environment" {}
variable "token" { default = "planted-default" }
variable "hidden" {}
variable "marked" { sensitive = true }
variable "unused" {}
provider "tfe" {
  organization = "acme"
  token        = "planted-provider-token"
}
data "terraform_remote_state" "net" {
  backend  = "remote"
  config   = { organization = "acme", hostname = "localterraform.com", token = var.token, workspaces = { name = "ours-${var.environment}" } }
  defaults = { zone = "planted-fallback" }
}
data "tfe_outputs" "hidden" { workspace = var.hidden }
data "tfe_outputs" "marked" { workspace = var.marked }
data "tfe_outputs" "invalid" { workspace = "planted name!" }
data "tfe_outputs" "failing" { workspace = tonumber(var.token) }
data "tfe_outputs" "file" { workspace = file("planted-path") }
data "terraform_remote_state" "host" {
  backend = "remote"
  config  = { organization = "acme", hostname = "me:planted@example.com", workspaces = { name = "ours-net" } }
}
module "private" { source = "git::https://me:planted@example.com/m.git" }
resource "terraform_data" "r" { input = [data.terraform_remote_state.net.outputs.zone, "planted-argument"] }
output "password" { value = "planted-output" }
-- app/broken.tf --
locals { "planted-syntax"
-- app/terraform.tfvars --
marked = "planted-tfvars"
-- .git/HEAD --
ref: refs/heads/planted-branch
-- .git/config --
[remote "origin"]
url = https://me:planted-origin@git.example.com/acme/infra.git
-- .git/objects/keep --
-- .git/refs/keep --
-- state.json --
{"version":4,"serial":1,"outputs":{"o":{"value":"planted-state-output"}},"resources":[{"mode":"data","type":"tfe_outputs","name":"n",
"instances":[{"attributes":{"organization":"acme","workspace":"ours-net","values":{"a":"planted-state-value"}}}]}]}
`

func TestPromiseAScanSendsNoValue(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "ours-net", "from-state")
	sim.Add(hcpsim.Workspace{Name: "app", Repository: "acme/infra", WorkingDirectory: "app", Variables: []hcpsim.Variable{
		{Key: "environment", Value: "net"}, {Key: "hidden", Value: "planted-sensitive", Sensitive: true}, {Key: "unused", Value: "planted-plain"},
		{Key: "TF_CLI_ARGS_plan", Value: "-var token=planted-argument", Env: true},
	}})
	weir := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadState = false }})
	server, _ := url.Parse(weir.URL)
	var mu sync.Mutex
	var requests bytes.Buffer
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		mu.Lock()
		requests.Write(request)
		mu.Unlock()
		httputil.NewSingleHostReverseProxy(server).ServeHTTP(w, r)
	}))
	t.Cleanup(recorder.Close)

	dir := t.TempDir()
	files, err := txtar.FS(txtar.Parse([]byte(plantedCode)))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	token := weir.NewToken(rights.Role{Name: rights.Reporter, Org: "acme"}).Token
	var printed strings.Builder
	for status, args := range map[int][]string{2: {"--var=unused=planted-flag"}, 0: {"--workspace=from-state", "--state=state.json"}} {
		cmd := apptest.Command(t, append([]string{"scan"}, args...)...)
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "WEIR_URL="+recorder.URL, "WEIR_TOKEN="+token, "TFE_ADDRESS="+sim.URL, "TFE_TOKEN="+sim.Token)
		cmd.Dir, cmd.Stdout = dir, &printed
		cmd.Stderr = cmd.Stdout
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
			t.Fatalf("weir scan %s: %v\n%s", args, err, &printed)
		}
	}

	recorded := weir.Get("~/workspaces/app/scan").Want(http.StatusOK)
	if got := recorded.JSON("[repository,reads.#.[workspace,own_token],unresolved.#]").Raw; got != `["acme/infra",[["ours-net",true]],8]` {
		t.Errorf("the scan is not what the code says: %s in %s", got, recorded.Body)
	}
	apptest.Equal(t, "readers", weir.Get("~/workspaces/ours-net/readers").Strings("items.#.sources.0"), "code", "state")
	weir.Stop()
	recorder.Close()
	for where, text := range map[string]string{
		"the requests": requests.String(), "the database": allRows(t, weir.DatabaseURL), "the log": weir.Logs(), "the output": printed.String(),
	} {
		for _, secret := range []string{"planted", sim.Token} {
			if i := strings.Index(text, secret); i >= 0 {
				t.Errorf("a secret is in %s: …%.200s", where, text[max(0, i-100):])
			}
		}
	}
}
