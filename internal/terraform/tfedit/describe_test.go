package tfedit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
	"github.com/weir/weir/internal/terraform/tfedit"
)

func describe(t *testing.T, pairs ...string) scan.Scan {
	t.Helper()
	root := tfcode.NewLoader(files(pairs...)).Open(t.Context(), tfcode.Options{Dir: ".", Workspace: "admin", Variables: tfcode.NoVariables})
	s := root.Scan()
	tfedit.Describe(&s, root, "acme")
	s.Normalize()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDeclares(t *testing.T) {
	t.Parallel()
	s := describe(t, "main.tf", `variable "more" {}
module "net" {
  source    = "./m"
  name      = "net"
  consumers = concat([for name in ["far"] : data.tfe_workspace_ids.all.ids[name]], [module.db.workspace_id], tfe_workspace.app[*].id)
}
module "db" {
  source            = "alexbasista/workspacer/tfe"
  workspace_name    = "db"
  working_directory = "/stacks/db/"
  vcs_repo          = { identifier = "acme/infra", branch = "main" }
}
resource "tfe_workspace" "app" {
  count               = 1
  name                = "app"
  global_remote_state = true
  vcs_repo { identifier = "acme/app" }
}
resource "tfe_workspace_settings" "far" {
  workspace_id              = data.tfe_workspace_ids.all.ids["far"]
  remote_state_consumer_ids = setunion(var.more, ["ws-KNOWN"])
}
resource "tfe_workspace" "foreign" {
  name         = "foreign"
  organization = "other"
}
module "logs" {
  source         = "Azure/log-analytics/azurerm"
  workspace_name = "logs"
}
data "tfe_workspace_ids" "all" { names = ["*"] }
import {
  to = tfe_workspace_settings.far
  id = "acme/far"
}
`, "m/main.tf", `variable "name" {}
variable "consumers" { type = set(string) }
resource "tfe_workspace" "this" {
  name = var.name
  dynamic "vcs_repo" {
    for_each = [{ id = "acme/net" }]
    content { identifier = vcs_repo.value.id }
  }
}
resource "tfe_workspace_settings" "this" {
  workspace_id              = tfe_workspace.this.id
  global_remote_state       = false
  remote_state_consumer_ids = var.consumers
}
`)
	want := []scan.Declared{
		{Kind: "module", Address: "module.db", Line: 7, Name: "db", Repository: "acme/infra", Branch: "main", WorkingDirectory: "stacks/db", Sharing: "explicit", StatesList: true},
		{Kind: "workspace", Address: "module.net.tfe_workspace.this", Line: 2, Name: "net", Repository: "acme/net"},
		{Kind: "settings", Address: "module.net.tfe_workspace_settings.this", Line: 2, Name: "net", Sharing: "explicit", StatesList: true, Consumers: []string{"app", "db", "far"}},
		{Kind: "workspace", Address: "tfe_workspace.app[0]", Line: 13, Name: "app", Repository: "acme/app", Sharing: "global"},
		{
			Kind: "settings", Address: "tfe_workspace_settings.far", Line: 19, Name: "far", StatesList: true, Consumers: []string{"ws-KNOWN"}, Imported: true,
			Unknown: []string{"consumers"}, Reason: "it depends on var.more, which has no value",
		},
	}
	for i := range want {
		want[i].File = "main.tf"
	}
	if diff := cmp.Diff(want, s.Declares, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(scan.Declared{}, "Digest")); diff != "" {
		t.Error(diff)
	}
}

func TestDigestTellsWhetherAnUnknownPartWasTouched(t *testing.T) {
	t.Parallel()
	const code = "variable \"teams\" {}\nlocals { suffix = \"prod\" }\nresource \"tfe_workspace\" \"team\" {\nfor_each = var.teams\nname = \"${each.key}-${local.suffix}\"\ndescription = \"one\"\n}\n"
	before := describe(t, "main.tf", code).Declares[0]
	if !cmp.Equal(before.Unknown, []string{scan.UnknownInstances, scan.UnknownName}) {
		t.Fatalf("got %+v", before)
	}
	for edit, touches := range map[[2]string]bool{{"prod", "live"}: true, {"each.key", "each.value"}: true, {"one", "two"}: false, {"\nname =", "\n\n# A remark.\n  name   ="}: false} {
		if after := describe(t, "main.tf", strings.Replace(code, edit[0], edit[1], 1)).Declares[0]; (after.Digest != before.Digest) != touches {
			t.Errorf("%q: the digest went from %s to %s", edit, before.Digest, after.Digest)
		}
	}
}

func TestMovedAndRemoved(t *testing.T) {
	t.Parallel()
	moved := func(from, to string) string { return "moved {\nfrom = " + from + "\nto = " + to + "\n}\n" }
	removed := func(from, destroy string) string {
		return "removed {\nfrom = " + from + "\nlifecycle { destroy = " + destroy + " }\n}\n"
	}
	s := describe(t, "main.tf", "module \"new\" { source = \"./m\" }\n"+moved("module.old", "module.new")+
		moved("tfe_workspace.a", "tfe_workspace.b")+moved("tfe_workspace.b", "tfe_workspace.c")+moved("tfe_workspace.one", `tfe_workspace.one["x"]`)+
		moved("module.single", "module.single[0]")+removed("module.kept", "false")+removed("tfe_workspace.gone", "true"),
		"m/main.tf", plainNet+moved("tfe_workspace.this", "tfe_workspace.net"))
	for from, want := range map[string]string{
		"module.old.tfe_workspace.this": "module.new.tfe_workspace.net", `tfe_workspace.a["qa"]`: `tfe_workspace.c["qa"]`, "tfe_workspace.ab": "tfe_workspace.ab",
		"tfe_workspace.one": `tfe_workspace.one["x"]`, "module.single.tfe_workspace.w": "module.single[0].tfe_workspace.w",
	} {
		if got := s.MovedTo(from); got != want {
			t.Errorf("%s moved to %s, not %s", from, got, want)
		}
	}
	if !s.Forgets(`module.kept["a.b"].tfe_workspace.this`) || s.Forgets("module.kept2") || s.Forgets("tfe_workspace.gone") {
		t.Errorf("forgotten: %q", s.Forgotten)
	}
}
