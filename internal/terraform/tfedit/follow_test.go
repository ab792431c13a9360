package tfedit_test

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// wantEdit patches files that are marked as for sides, with both kinds of line end.
func wantEdit(t *testing.T, g *topology.Graph, options tfedit.Options, steps []plan.Step, marked ...string) (result *tfedit.Result, patched fstest.MapFS) {
	t.Helper()
	for _, newline := range []string{"\r\n", "\n"} {
		fsys, want := fstest.MapFS{}, map[string]string{}
		for i := 0; i < len(marked); i += 2 {
			var before string
			before, want[marked[i]] = sides(strings.ReplaceAll(strings.TrimPrefix(marked[i+1], "\n"), "\n", newline))
			maps.Copy(fsys, files(marked[i], before))
		}
		result, patched = patch(t, fsys, g, options, steps...), fsys
		for name, text := range want {
			if diff := cmp.Diff(text, string(fsys[name].Data)); diff != "" {
				t.Fatalf("%s: left %+v\n%s", name, result.Manual, diff)
			}
		}
	}
	return result, patched
}

const fromMap = `
resource "tfe_workspace" "this" {
  for_each = local.workspaces
  name     = "${each.key}-x"
}
resource "tfe_workspace_settings" "this" {
  for_each                  = local.workspaces
  workspace_id              = tfe_workspace.this[each.key].id
  global_remote_state       = try(each.value.global, false)
  remote_state_consumer_ids = [for c in try(each.value.readers, []) : tfe_workspace.this[c].id]
}
`

func TestComputedLists(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, org string
		steps     []plan.Step
		files     []string
	}{
		{"a map of workspaces, by their keys", "net-x:global db-x>net-x app-x dns-x", []plan.Step{
			narrow("net-x", "app-x", "db-x"), revoke("db-x", "net-x"), grant("db-x", "app-x"), grant("app-x", "db-x"), grant("dns-x", "db-x"),
		}, []string{"main.tf", `
locals {
  workspaces = {
    net = {
-      global = true
+      global  = false
+      readers = ["app", "db"]
    }
-    db  = { readers = ["net"] }
-    app = {}
-    dns = { global = false }
+    db  = { readers = ["app"] }
+    app = { readers = ["db"] }
+    dns = { global = false, readers = ["db"] }
  }
}` + fromMap}},
		{"a list of objects in a variable file", "net-x app-x", []plan.Step{grant("net-x", "app-x")}, []string{"main.tf", `
variable "all" {
  type = list(object({ name = string, readers = optional(list(string), []) }))
}
locals {
  workspaces = { for w in var.all : w.name => merge({ global = false }, w) }
}` + fromMap, "terraform.tfvars", `
all = [
  { name = "app" },
  {
    name = "net"
    readers = [
+      "app",
    ]
  },
]
`}},
		{"names that a data source looks up", "net>a a b", []plan.Step{grant("net", "b"), revoke("net", "a")}, []string{"main.tf", `
variable "readers" {
-  default = ["a"]
+  default = ["b"]
}
data "tfe_workspace_ids" "readers" { names = var.readers }
` + settings("remote_state_consumer_ids = values(data.tfe_workspace_ids.readers.ids)")}},
		{"a module's own variable for names", "net app", []plan.Step{grant("net", "app")}, []string{"main.tf", `
module "net" {
-  source = "./m"
-  name   = "net"
+  source  = "./m"
+  name    = "net"
+  readers = ["app"]
}
module "app" {
  source = "./m"
  name   = "app"
}
`, "m/main.tf", `
variable "name" {}
variable "readers" { default = [] }
data "tfe_workspace" "readers" {
  for_each = toset(var.readers)
  name     = each.key
}
resource "tfe_workspace" "this" {
  name                      = var.name
  remote_state_consumer_ids = [for w in data.tfe_workspace.readers : w.id]
}
`}},
		{"a local of ids", "net app", []plan.Step{grant("net", "app")}, []string{"main.tf", app + `
-locals { readers = [] }
+locals { readers = [tfe_workspace.app.id] }
` + settings("remote_state_consumer_ids = local.readers")}},
		{"a local that two lists share is joined, not edited", "net>far db>far app far", []plan.Step{grant("net", "app")}, []string{"main.tf", app + `
locals { common = ["ws-FAR"] }
resource "tfe_workspace_settings" "db" {
  workspace_id              = "ws-DB"
  remote_state_consumer_ids = local.common
}
resource "tfe_workspace_settings" "net" {
  workspace_id              = "ws-NET"
-  remote_state_consumer_ids = local.common
+  remote_state_consumer_ids = setunion(local.common, [tfe_workspace.app.id])
}
`}},
		{"so is one that also makes run triggers", "net app", []plan.Step{grant("net", "app")}, []string{"main.tf", app + `
locals { readers = [] }
resource "tfe_run_trigger" "all" {
  count        = length(local.readers)
  workspace_id = local.readers[count.index]
}
resource "tfe_workspace_settings" "net" {
  workspace_id              = "ws-NET"
-  remote_state_consumer_ids = local.readers
+  remote_state_consumer_ids = setunion(local.readers, [tfe_workspace.app.id])
}
`}},
		{"an unknown list", "net app", []plan.Step{grant("net", "app")}, []string{"main.tf", app + `
variable "ids" {}
resource "tfe_workspace_settings" "net" {
  workspace_id              = "ws-NET"
-  remote_state_consumer_ids = var.ids
+  remote_state_consumer_ids = setunion(var.ids, [tfe_workspace.app.id])
}
`}},
		{"one instance of a list that all share", "a>far b>far app far", []plan.Step{grant("a", "app")}, []string{"main.tf", app + `
resource "tfe_workspace_settings" "all" {
  for_each                  = { a = "ws-A", b = "ws-B" }
  workspace_id              = each.value
-  remote_state_consumer_ids = ["ws-FAR"]
+  remote_state_consumer_ids = setunion(["ws-FAR"], lookup({ "a" = [tfe_workspace.app.id] }, each.key, []))
}
`}},
		{"and then another", "a>far b>far app far", []plan.Step{grant("b", "app")}, []string{"main.tf", app + `
resource "tfe_workspace_settings" "all" {
  for_each                  = { a = "ws-A", b = "ws-B" }
  workspace_id              = each.value
-  remote_state_consumer_ids = setunion(["ws-FAR"], lookup({ "a" = [] }, each.key, []))
+  remote_state_consumer_ids = setunion(["ws-FAR"], lookup({ "a" = [], b = [tfe_workspace.app.id] }, each.key, []))
}
`}},
		{"one instance of a block that states no list", "a>far b>far app far", []plan.Step{grant("a", "app")}, []string{"main.tf", app + `
resource "tfe_workspace_settings" "all" {
  for_each     = { a = "ws-A", b = "ws-B" }
  workspace_id = each.value
+
+  remote_state_consumer_ids = lookup({ "a" = [tfe_workspace.app.id, data.tfe_workspace_ids.state_consumers.ids["far"]] }, each.key, null)
}
+
+data "tfe_workspace_ids" "state_consumers" {
+  organization = "acme"
+
+  names = [
+    "far",
+  ]
+}
`}},
		{"one instance leaves global sharing", "a:global b:global app", []plan.Step{narrow("a", "app")}, []string{"main.tf", app + `
resource "tfe_workspace" "all" {
  for_each            = toset(["a", "b"])
  name                = each.key
-  global_remote_state = true
+  global_remote_state = lookup({ "a" = false }, each.key, true)
+
+  remote_state_consumer_ids = lookup({ "a" = [tfe_workspace.app.id] }, each.key, null)
}
`}},
		{"and then the next", "a>app b:global app", []plan.Step{narrow("b")}, []string{"main.tf", app + `
resource "tfe_workspace_settings" "all" {
  for_each                  = { a = "ws-A", b = "ws-B" }
  workspace_id              = each.value
-  global_remote_state       = lookup({ "a" = false }, each.key, true)
-  remote_state_consumer_ids = lookup({ "a" = [tfe_workspace.app.id] }, each.key, null)
+  global_remote_state       = lookup({ "a" = false, b = false }, each.key, true)
+  remote_state_consumer_ids = lookup({ "a" = [tfe_workspace.app.id], b = [] }, each.key, null)
}
`}},
		{"all instances leave it, each with its own list", "a:global b:global app", []plan.Step{narrow("a", "app"), narrow("b")}, []string{"main.tf", app + `
module "all" {
  source              = "flowingis/workspace/tfe"
  for_each            = toset(["a", "b"])
  name                = each.key
-  global_remote_state = true
+  global_remote_state = false
+  remote_state_consumer_ids = lookup({
+    "a" = [tfe_workspace.app.id]
+    "b" = []
+  }, each.key, [])
}
`}},
		{"the flag on a workspace whose settings say nothing of it", "net:global app", []plan.Step{narrow("net", "app")}, []string{"main.tf", app + `
resource "tfe_workspace" "net" {
  name                = "net"
-  global_remote_state = true
+  global_remote_state = false
}
resource "tfe_workspace_settings" "net" {
  workspace_id   = tfe_workspace.net.id
  execution_mode = "remote"
+
+  global_remote_state = false
+  remote_state_consumer_ids = [
+    tfe_workspace.app.id,
+  ]
}
`}},
		{"a shared flag that another workspace is to keep", "a:global b", []plan.Step{narrow("a"), share("b", topology.SharingGlobal)}, []string{"main.tf", `
locals { open = true }
resource "tfe_workspace_settings" "a" {
  for_each                  = toset(["ws-A"])
  workspace_id              = each.key
-  global_remote_state       = local.open
+  global_remote_state       = lookup({ "ws-A" = false }, each.key, local.open)
  remote_state_consumer_ids = []
}
resource "tfe_workspace_settings" "b" {
  workspace_id              = "ws-B"
  global_remote_state       = local.open
-  remote_state_consumer_ids = ["ws-A"]
+  remote_state_consumer_ids = []
}
`}},
		{"workspaces that are gathered from projects", "net-x app-x", []plan.Step{grant("net-x", "app-x")}, []string{"main.tf", `
locals {
  projects = {
    apps = [{ name = "app" }]
-    base = [{ name = "net" }]
+    base = [{ name = "net", readers = ["app"] }]
  }
  flat       = flatten([for project, members in local.projects : [for w in members : w]])
  workspaces = merge([for w in local.flat : { for name in [w.name] : name => w }]...)
}` + fromMap}},
		{"a module that has no say in sharing", "net app", []plan.Step{grant("net", "app")}, []string{"main.tf", `
module "all" {
  source   = "./m"
  for_each = toset(["net", "app"])
  name     = each.key
}
+
+import {
+  to = tfe_workspace_settings.net
+  id = "acme/net"
+}
+
+resource "tfe_workspace_settings" "net" {
+  workspace_id         = module.all["net"].id
+  global_remote_state  = false
+  project_remote_state = false
+  remote_state_consumer_ids = [
+    module.all["app"].id,
+  ]
+
+  lifecycle {
+    ignore_changes = [auto_apply, assessments_enabled]
+  }
+}
`, "m/main.tf", `
variable "name" {}
resource "tfe_workspace" "this" { name = var.name }
output "id" { value = tfe_workspace.this.id }
`}},
		{"a public module that is not installed", "net app", []plan.Step{grant("net", "app")}, []string{"main.tf", `
module "app" {
  source = "flowingis/workspace/tfe"
  name   = "app"
}
module "net" {
  source         = "alexbasista/workspacer/tfe"
  workspace_name = "net"
+  remote_state_consumer_ids = [
+    module.app.id,
+  ]
}
`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			result, fsys := wantEdit(t, acme(c.org), tfedit.Options{}, c.steps, c.files...)
			if len(result.Manual) > 0 {
				t.Errorf("left %+v", result.Manual)
			}
			// Terraform must take the expressions that Weir makes up.
			if text := string(fsys["main.tf"].Data); strings.Contains(text, "lookup({") && !strings.Contains(text, "module ") {
				if err := terraform(t, fsys, standIn, "plan"); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestNoPartOfANarrowIsWrittenAlone(t *testing.T) {
	t.Parallel()
	// The list cannot be edited, as another workspace shares it. Turning the flag off alone would lock the readers out.
	code := "locals { common = [\"ws-FAR\"] }\n" + settings(global+"\nremote_state_consumer_ids = local.common") +
		"resource \"tfe_workspace_settings\" \"db\" {\nworkspace_id = \"ws-DB\"\nremote_state_consumer_ids = local.common\n}\n"
	result, _ := wantEdit(t, acme("net:global db>far app far"), tfedit.Options{}, []plan.Step{narrow("net", "app")}, "main.tf", code)
	if len(result.Manual) != 1 || !strings.Contains(result.Manual[0].Reason, "would not have this effect alone") || result.Manual[0].Line != 2 {
		t.Errorf("left %+v", result.Manual)
	}
}

func TestWorkspacesThatTheCodeIsYetToMake(t *testing.T) {
	t.Parallel()
	steps := []plan.Step{{Action: plan.Grant, Producer: id("net"), Consumer: "app"}, {Action: plan.Grant, Producer: "app", Consumer: "ws-NET"}}
	wantEdit(t, acme("net"), tfedit.Options{New: []string{"app"}}, steps, "main.tf", plainNet+app+`+
+resource "tfe_workspace_settings" "app" {
+  workspace_id         = tfe_workspace.app.id
+  global_remote_state  = false
+  project_remote_state = false
+  remote_state_consumer_ids = [
+    tfe_workspace.net.id,
+  ]
+
+  lifecycle {
+    ignore_changes = [auto_apply, assessments_enabled]
+  }
+}
resource "tfe_workspace_settings" "net" {
  workspace_id              = tfe_workspace.net.id
-  remote_state_consumer_ids = []
+  remote_state_consumer_ids = [tfe_workspace.app.id]
}
`)
	siblings := "module \"all\" {\nsource = \"alexbasista/workspacer/tfe\"\nfor_each = toset([\"net\", \"app\"])\nworkspace_name = each.key\nremote_state_consumer_ids = []\n}\n"
	if r, _ := wantEdit(t, acme("net"), tfedit.Options{New: []string{"app"}}, steps[:1], "main.tf", siblings); len(r.Manual) != 1 || !strings.Contains(r.Manual[0].Reason, "only once it exists") {
		t.Errorf("left %+v", r.Manual)
	}
}

func TestSettingsThatTheProviderWouldReset(t *testing.T) {
	t.Parallel()
	g := acme("net:global db:global", func(w map[string]*topology.Workspace, _ *topology.Organization) { w["net"].Assessments = true })
	steps := []plan.Step{share("net", topology.SharingExplicit), share("db", topology.SharingExplicit)}
	steps[0].Consumers, steps[1].Consumers = []string{}, []string{}
	call := func(name, source, more string) string {
		return "module \"" + name + "\" {\nsource = \"" + source + "\"\nworkspace_name = \"" + name + "\"\n" + more + "remote_state_consumer_ids = []\n-" + global + "\n+global_remote_state = false\n}\n"
	}
	const module = `
variable "workspace_name" {}
variable "global_remote_state" {}
variable "remote_state_consumer_ids" {}
resource "tfe_workspace" "this" { name = var.workspace_name }
resource "tfe_workspace_settings" "this" {
  workspace_id              = tfe_workspace.this.id
  global_remote_state       = var.global_remote_state
  remote_state_consumer_ids = var.remote_state_consumer_ids
+
+  lifecycle {
+    ignore_changes = [assessments_enabled]
+  }
}
`
	if r, _ := wantEdit(t, g, tfedit.Options{}, steps, "main.tf", call("net", "./m", "")+call("db", "./m", ""), "m/main.tf", module); len(r.Warnings) > 0 {
		t.Errorf("a setting that is kept gave %+v", r.Warnings)
	}
	wantEdit(t, g, tfedit.Options{}, steps[:1], "main.tf", settings(
		"remote_state_consumer_ids = []\n-"+global+"\n+global_remote_state = false\n-lifecycle { ignore_changes = [tags] }\n+lifecycle { ignore_changes = [tags, assessments_enabled] }"))

	for want, code := range map[string]string{
		"will turn off drift detection (assessments_enabled) on net,": call("net", "alexbasista/workspacer/tfe", ""),
		"a second apply puts it back":                                 call("net", "github.com/org/terraform-org-tfe-workspacer", "assessments_enabled = true\n"),
		"may turn off drift detection":                                call("net", "example/workspace/tfe", ""),
	} {
		r, _ := wantEdit(t, g, tfedit.Options{}, steps, "main.tf", code+call("db", "alexbasista/workspacer/tfe", ""))
		if len(r.Warnings) != 1 || r.Warnings[0].Code != plan.SettingsReset || !strings.Contains(r.Warnings[0].Message, want) {
			t.Errorf("no warning says %q: %+v", want, r.Warnings)
		}
	}
}
