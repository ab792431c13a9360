package localscan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func backend(block, workspaces string) string {
	return fmt.Sprintf("terraform {\n %s {\n organization = \"acme\"\n workspaces { %s }\n }\n}\n", block, workspaces)
}

var estate = `
-- live/app/main.tf --
variable "environment" { default = "hunter2" }
variable "password" { default = "hunter2" }
module "net" {
  source = "../../lib/net"
  name   = "vpc-${var.environment}"
}
-- lib/net/main.tf --
variable "name" {}
data "tfe_outputs" "vpc" {
  organization = "acme"
  workspace    = var.name
}
-- variables/staging/common.tfvars --
environment = "staging"
-- live/broken/main.tf --
locals { hunter2
-- live/orphan/main.tf --
-- named/main.tf --
` + backend("cloud", `name = "Named"`) + `-- prefixed/main.tf --
` + backend(`backend "remote"`, `prefix = "pre-"`) + `-- tagged/main.tf --
` + backend("cloud", `tags = ["x", "y"]`) + `-- bound/main.tf --
` + backend("cloud", `tags = { team = "a" }`) + `-- twin1/main.tf --
` + backend("cloud", `name = "twin"`) + `-- twin2/main.tf --
` + backend("cloud", `name = "twin"`) + `-- stray/main.tf --
` + backend("cloud", `name = "elsewhere"`)

func writeEstate(t *testing.T, origin string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, must(txtar.FS(txtar.Parse([]byte(estate))))); err != nil {
		t.Fatal(err)
	}
	commitAll(t, dir)
	git(t, dir, "remote", "add", "origin", origin)
	return dir
}

func open(t *testing.T, dir string) *localscan.Checkout {
	c := must(localscan.OpenCheckout(t.Context(), dir, ""))
	t.Cleanup(func() { c.Close() })
	return c
}

func summary(r *localscan.Result) map[string]string {
	all := map[string]string{}
	for _, s := range r.Scans {
		var parts []string
		for _, read := range s.Reads {
			parts = append(parts, read.Workspace+" at "+read.File)
		}
		for _, u := range s.Unresolved {
			parts = append(parts, "unresolved at "+u.File)
		}
		all[s.Workspace] = strings.Join(parts, ", ")
	}
	for _, u := range r.Unmatched {
		all[u.Dir+"/"] = "unmatched"
	}
	return all
}

func TestAllMatchesFoldersToWorkspaces(t *testing.T) {
	t.Parallel()
	dir := writeEstate(t, "https://ci:hunter2@git.example.com/Acme/infra.git")
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	at := func(name, dir string) hcpsim.Workspace {
		return hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: dir}
	}
	sim.Add(at("app-dev", "live/app"), at("app-staging", "/live/app/"), at("app-prod", "./live/app"), at("app-denied", "live/app"),
		at("broken", "live/broken"), at("moved", "live/moved"), hcpsim.Workspace{Name: "elsewhere", Repository: "acme/other", WorkingDirectory: "live/app"},
		hcpsim.Workspace{Name: "tagged", FlatTags: []string{"x", "y"}}, hcpsim.Workspace{Name: "half", FlatTags: []string{"x"}},
		hcpsim.Workspace{Name: "bound", Tags: map[string]string{"team": "a"}})
	sim.AddWorkspaces("named", "pre-1", "twin")
	sim.SetVariables("app-dev", hcpsim.Variable{Key: "environment", Value: "dev"}, hcpsim.Variable{Key: "password", Value: "hunter2"})
	sim.SetVariables("app-staging", hcpsim.Variable{Key: "TF_CLI_ARGS_plan", Value: "-var-file=../../variables/staging/common.tfvars", Env: true})
	sim.AddVariableSet(hcpsim.VariableSet{Name: "prod", Workspaces: []string{"app-prod"}, Variables: []hcpsim.Variable{{Key: "environment", Value: "prod"}}})
	sim.Fail(hcpsim.Pattern("GET /workspaces/"+sim.ID("app-denied")+"/all-vars"), 1, hcpsim.Status(403))
	upstream := localscan.NewUpstream(sim.URL, "", sim.Token)
	workspaces := must(upstream.Workspaces(t.Context(), "acme"))

	scanner := localscan.Scanner{Checkout: open(t, dir), Org: "acme", Upstream: upstream}
	result := must(scanner.All(t.Context(), workspaces))
	equal(t, "the checkout", summary(result), map[string]string{
		"app-dev": "vpc-dev at lib/net/main.tf", "app-staging": "vpc-staging at lib/net/main.tf", "app-prod": "vpc-prod at lib/net/main.tf",
		"app-denied": "unresolved at lib/net/main.tf", "broken": "unresolved at live/broken/main.tf", "moved": "unresolved at live/moved",
		"named": "", "pre-1": "", "tagged": "", "bound": "", "twin": "unresolved at twin1, unresolved at twin2",
		"live/orphan/": "unmatched", "stray/": "unmatched",
	})
	equal(t, "fetches of variables", sim.Count("GET /workspaces/*/all-vars"), 4)
	if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "app-denied") || strings.Contains(fmt.Sprint(result), "hunter2") {
		t.Errorf("the notes are wrong, or a secret is in %+v", result)
	}
	for _, s := range result.Scans {
		equal(t, "origin", fmt.Sprint(s.Repository, " ", *s.Commit, " ", s.Validate()), "Acme/infra "+git(t, dir, "rev-parse", "HEAD")+" <nil>")
	}

	scanner.Checkout = open(t, filepath.Join(dir, "live/broken"))
	equal(t, "one folder", summary(must(scanner.All(t.Context(), workspaces))), map[string]string{"broken": "unresolved at live/broken/main.tf"})
	scanner.Checkout, scanner.Org = open(t, filepath.Join(dir, "live/app")), ""
	equal(t, "one workspace", summary(must(scanner.One(t.Context(), topology.Settings{Name: "app-prod"}))), map[string]string{"app-prod": "vpc-prod at lib/net/main.tf"})
}

func TestRepositoryIsTakenFromAnyAddress(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"git@example.com:acme/infra.git": "acme/infra", "ssh://git@example.com:22/acme/team/infra/": "acme/team/infra", "acme/infra": "acme/infra", "infra": "",
	} {
		c, err := localscan.OpenCheckout(t.Context(), t.TempDir(), address)
		if err != nil {
			equal(t, address, "", want)
			continue
		}
		equal(t, address, c.Repository, want)
		c.Close()
	}
}
