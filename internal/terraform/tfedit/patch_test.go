package tfedit_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// sides splits a text in which lines that begin with "-" go and lines that begin with "+" come.
func sides(marked string) (before, after string) {
	for line := range strings.Lines(strings.TrimPrefix(marked, "\n")) {
		if !strings.HasPrefix(line, "+") {
			before += strings.TrimPrefix(line, "-")
		}
		if !strings.HasPrefix(line, "-") {
			after += strings.TrimPrefix(line, "+")
		}
	}
	return before, after
}

const app = `resource "tfe_workspace" "app" { name = "app" }` + "\n"

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		name, org string
		steps     []plan.Step
		output    string
		code      string
	}{
		{"settings, with a reference and a lookup", "net:global app far", []plan.Step{narrow("net", "app", "far")}, "", app + `
resource "tfe_workspace_settings" "net" {
  workspace_id        = "ws-NET"
-  global_remote_state = true # for now
+  global_remote_state = false # for now
+  remote_state_consumer_ids = [
+    tfe_workspace.app.id,
+    data.tfe_workspace_ids.state_consumers.ids["far"],
+  ]
}
+
+data "tfe_workspace_ids" "state_consumers" {
+  organization = "acme"
+
+  names = [
+    "far",
+  ]
+}
`},
		{"a grant keeps what is not applied yet, and joins the lookup", "net>app app far near", []plan.Step{grant("net", "near"), revoke("net", "app")}, "", app + `
data "tfe_workspace_ids" "state_consumers" {
  organization = "acme"
-  names        = ["far"]
+  names        = ["far", "near"]
}
resource "tfe_workspace" "net" {
  name = "NET"
  remote_state_consumer_ids = [
-    tfe_workspace.app.id,
    data.tfe_workspace_ids.state_consumers.ids["far"],
+    data.tfe_workspace_ids.state_consumers.ids["near"],
  ]
}
`},
		{"a first list starts from the grants of today", "net>far,deleted app far", []plan.Step{grant("net", "app")}, "", app + `
resource "tfe_workspace" "far" { name = "far" }
-resource "tfe_workspace_settings" "net" { workspace_id = "ws-NET" }
+resource "tfe_workspace_settings" "net" {
+  workspace_id = "ws-NET"
+  remote_state_consumer_ids = [
+    tfe_workspace.app.id,
+    tfe_workspace.far.id,
+  ]
+}
`},
		{"to the project", "net>app app", []plan.Step{share("net", topology.SharingProject)}, "", app + `
resource "tfe_workspace_settings" "net" {
  workspace_id              = "ws-NET"
-  remote_state_consumer_ids = [tfe_workspace.app.id]
+  remote_state_consumer_ids = []
+
+  project_remote_state = true
}
`},
		{"one for_each whose workspaces read each other", "a:global b:global", []plan.Step{narrow("a", "b"), narrow("b", "a")}, "", `
resource "tfe_workspace" "all" {
  for_each = toset(["a", "b"])
  name     = each.key
-
-  global_remote_state = true
}
+
+import {
+  to = tfe_workspace_settings.a
+  id = "acme/a"
+}
+
+resource "tfe_workspace_settings" "a" {
+  workspace_id         = tfe_workspace.all["a"].id
+  global_remote_state  = false
+  project_remote_state = false
+  remote_state_consumer_ids = [
+    tfe_workspace.all["b"].id,
+  ]
+
+  lifecycle {
+    ignore_changes = [auto_apply, assessments_enabled]
+  }
+}
+
+import {
+  to = tfe_workspace_settings.b
+  id = "acme/b"
+}
+
+resource "tfe_workspace_settings" "b" {
+  workspace_id         = tfe_workspace.all["b"].id
+  global_remote_state  = false
+  project_remote_state = false
+  remote_state_consumer_ids = [
+    tfe_workspace.all["a"].id,
+  ]
+
+  lifecycle {
+    ignore_changes = [auto_apply, assessments_enabled]
+  }
+}
`},
		{"a cycle through a local moves the list, with its comments", "net>far app far", []plan.Step{grant("net", "app")}, "", `
locals { about = "reads ${tfe_workspace.net.id}" }
resource "tfe_workspace" "app" {
  count       = 1
  name        = "app"
  description = local.about
}
resource "tfe_workspace" "net" {
  provider = tfe.admin
  name     = "net"
-  remote_state_consumer_ids = [
-    "ws-FAR", # far
-  ]
} # net
+
+import {
+  to = tfe_workspace_settings.net
+  id = "acme/net"
+}
+
+resource "tfe_workspace_settings" "net" {
+  provider = tfe.admin
+
+  workspace_id         = tfe_workspace.net.id
+  global_remote_state  = false
+  project_remote_state = false
+
+  remote_state_consumer_ids = [
+    "ws-FAR", # far
+    tfe_workspace.app[0].id,
+  ]
+
+  lifecycle {
+    ignore_changes = [auto_apply, assessments_enabled]
+  }
+}
`},
		{"settings for each of a resource, all changed alike", "a:global b:global", []plan.Step{share("a", "project"), share("b", "project")}, "", `
resource "tfe_workspace" "all" {
  for_each = toset(["a", "b"])
  name     = each.key
}
resource "tfe_workspace_settings" "all" {
  for_each             = tfe_workspace.all
  workspace_id         = each.value.id
-  global_remote_state  = true
-  project_remote_state = false
+  global_remote_state  = false
+  project_remote_state = true
}
`},
		{"an outside module, whose output a list shows", "net:global app db>app", []plan.Step{narrow("net", "app")}, "wrong", `
module "app" {
  source         = "example/workspace/tfe"
  workspace_name = "app"
}
module "db" {
  source                    = "example/workspace/tfe"
  workspace_name            = "db"
  remote_state_consumer_ids = [module.app.ws]
}
module "vpc" {
  source = "example/vpc/aws"
  name   = "net"
}
module "net" {
  source              = "example/workspace/tfe"
  workspace_name      = "net"
-  global_remote_state = true
+  global_remote_state = false
+  remote_state_consumer_ids = [
+    module.app.ws,
+  ]
}
`},
		{"modules that read each other", "a b", []plan.Step{grant("a", "b"), grant("b", "a")}, "id", `
module "a" {
  source                    = "example/workspace/tfe"
  name                      = "a"
-  remote_state_consumer_ids = []
+  remote_state_consumer_ids = [module.b.id]
}
module "b" {
  source                    = "example/workspace/tfe"
  name                      = "b"
-  remote_state_consumer_ids = []
+  remote_state_consumer_ids = [data.tfe_workspace_ids.state_consumers.ids["a"]]
}
+
+data "tfe_workspace_ids" "state_consumers" {
+  organization = "acme"
+
+  names = [
+    "a",
+  ]
+}
`},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, saved := range []struct{ mark, newline string }{{"", "\n"}, {"\ufeff", "\r\n"}} {
				before, after := sides(strings.ReplaceAll(strings.TrimPrefix(c.code, "\n"), "\n", saved.newline))
				fsys := files("main.tf", saved.mark+before)
				result := patch(t, fsys, acme(c.org), tfedit.Options{IDOutput: c.output}, c.steps...)
				if diff := cmp.Diff(saved.mark+after, string(fsys["main.tf"].Data)); diff != "" || len(result.Manual) > 0 {
					t.Fatalf("left %+v\n%s", result.Manual, diff)
				}
			}
		})
	}
}

func settings(body string) string {
	return "resource \"tfe_workspace_settings\" \"net\" {\nworkspace_id = \"ws-NET\"\n" + body + "\n}\n"
}

const (
	global     = "global_remote_state = true"
	plainNet   = `resource "tfe_workspace" "net" { name = "net" }` + "\n"
	netModule  = "variable \"name\" {}\nresource \"tfe_workspace\" \"this\" {\nname = var.name\nglobal_remote_state = true\n}\n"
	twoCallers = "module \"a\" {\nsource = \"./m\"\nname = \"net\"\n}\nmodule \"b\" {\nsource = \"./m\"\nname = \"other\"\n}\n"
)

func TestWhatIsLeftToAPerson(t *testing.T) {
	for reason, fsys := range map[string]fstest.MapFS{
		"no block in this directory":            files("main.tf", "resource \"tfe_workspace\" \"net\" {\nname = \"net\"\norganization = \"other\"\n}\n"),
		"cannot work out that block's names":    files("main.tf", "variable \"n\" {}\nresource \"tfe_workspace\" \"net\" { name = var.n }\n"),
		"makes nothing with the variables":      files("main.tf", "variable \"all\" { default = {} }\nresource \"tfe_workspace\" \"all\" {\nfor_each = var.all\nname = each.key\n}\n"),
		"module.a has its name":                 files("main.tf", "module \"a\" {\nsource = \"example/stack/tfe\"\nname = \"net\"\n}\n"),
		"global_remote_state is computed":       files("main.tf", "locals { env = \"dev\" }\n"+settings("global_remote_state = local.env == \"dev\"")),
		"Run terraform get":                     files("main.tf", "module \"net\" {\nsource = \"example/workspace/tfe\"\nname = \"net\"\n}\n"),
		"cannot tell which workspace each item": files("main.tf", settings("remote_state_consumer_ids = [var.a]")),
		"ignores changes to global":             files("main.tf", settings(global+"\nlifecycle { ignore_changes = [global_remote_state] }")),
		"declares it too":                       files("a/main.tf", settings(global), "b/main.tf", settings(global)),
		"one expression serves several":         files("main.tf", "module \"all\" {\nsource = \"example/ws/tfe\"\nfor_each = toset([\"net\", \"other\"])\nname = each.key\n"+global+"\n}\n"),
		"does not change them all alike":        files("main.tf", twoCallers, "m/main.tf", netModule),
		"has no variable remote_state":          files("main.tf", twoCallers, "m/main.tf", netModule+"variable \"global_remote_state\" { default = true }\n"),
		"may hold its settings":                 files("main.tf", plainNet+"resource \"tfe_workspace_settings\" \"x\" { workspace_id = var.on ? tfe_workspace.net.id : var.id }\n"),
		"JSON":                                  files("main.tf.json", `{"resource":{"tfe_workspace":{"net":{"name":"net","global_remote_state":true}}}}`),
		"override":                              files("main.tf", settings(""), "override.tf", settings(global)),
	} {
		t.Run(reason, func(t *testing.T) {
			fsys["rest/main.tf"] = &fstest.MapFile{Data: []byte(app)}
			result := patch(t, fsys, acme("net:global app other:global"), tfedit.Options{}, narrow("net", "app"), grant("app", "net"))
			if len(result.Manual) != 1 || !strings.Contains(result.Manual[0].Reason, reason) || !cmp.Equal(result.Manual[0].Consumers, []string{"app"}) {
				t.Fatalf("left %+v", result.Manual)
			}
			if placed := result.Manual[0].File != "" && result.Manual[0].Line > 0; placed == strings.HasPrefix(reason, "no block") {
				t.Errorf("the position is %+v", result.Manual[0].Place)
			}
			if len(result.Files) != 1 || result.Files[0].Path != "rest/main.tf" {
				t.Errorf("the rest was not patched alone: %s", result.Files)
			}
		})
	}
}

func TestSafeguards(t *testing.T) {
	type workspaces = map[string]*topology.Workspace
	run := func(code string, adjust func(workspaces, *topology.Organization)) *tfedit.Result {
		return patch(t, files("main.tf", code), acme("net>far,hidden app far admin", adjust), tfedit.Options{}, grant("net", "app"))
	}
	r := run(plainNet, func(w workspaces, org *topology.Organization) {
		w["net"].OwnExecutionMode, org.FullyVisible = true, false
	})
	if got := string(r.Files[0].After); !strings.Contains(got, "execution_mode, agent_pool_id]") || !strings.Contains(got, `"ws-HIDDEN",`) || len(r.Warnings) != 1 {
		t.Errorf("got %s with %v", r.Files, r.Warnings)
	}
	if r = run(plainNet, func(w workspaces, _ *topology.Organization) { w["net"].GrantsKnown = false }); len(r.Manual) != 1 || r.Files != nil {
		t.Errorf("an unknown list was written: %s", r.Files)
	}
	owned := func(address string) func(workspaces, *topology.Organization) {
		return func(w workspaces, _ *topology.Organization) {
			w["admin"].Owns = []topology.Ownership{{ProducerID: id("net"), Address: address}}
		}
	}
	if r = run(plainNet, owned("tfe_workspace_settings.elsewhere")); len(r.Manual) != 1 || r.Files != nil {
		t.Errorf("a second owner was written: %s", r.Files)
	}
	r = run("module \"n\" {\nsource = \"example/workspace/tfe\"\nglobal_remote_state = false\n}\n", owned("module.n.tfe_workspace_settings.this"))
	if len(r.Patched) != 1 || r.Patched[0].Address != "module.n" {
		t.Errorf("the owner's address found %+v", r)
	}
	r = run(settings("remote_state_consumer_ids = []"), func(workspaces, *topology.Organization) {})
	if len(r.Warnings) != 1 || r.Warnings[0].Code != plan.GrantsNotInCode || !strings.Contains(r.Warnings[0].Message, "does not list far") {
		t.Errorf("a grant that the apply removes gave %+v", r.Warnings)
	}
}

func TestAGrantNeverNarrows(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]string{
		"settings":           settings(global),
		"a workspace":        "resource \"tfe_workspace\" \"net\" {\nname = \"net\"\n" + global + "\n}\n",
		"a local":            "locals { open = true }\n" + settings("global_remote_state = local.open"),
		"the project":        settings("project_remote_state = true"),
		"a module's default": "module \"net\" {\nsource = \"./m\"\nname = \"net\"\n}\n",
	} {
		fsys := files("main.tf", code)
		if strings.HasPrefix(code, "module") {
			fsys = files("main.tf", code, "m/main.tf", "variable \"global_remote_state\" { default = true }\n"+strings.Replace(netModule, "true", "var.global_remote_state", 1))
		}
		if r := patch(t, fsys, acme("net>far app far"), tfedit.Options{}, grant("net", "app")); r.Files != nil || len(r.Unchanged) != 1 || len(r.Notes) != 1 {
			t.Errorf("%s: a grant gave %s %+v", name, r.Files, r)
		}
		if r := patch(t, fsys, acme("net>far app far"), tfedit.Options{}, revoke("net", "far")); r.Files != nil || len(r.Manual) != 1 {
			t.Errorf("%s: a revoke gave %s %+v", name, r.Files, r)
		}
	}
}

func TestLinks(t *testing.T) {
	link := &fstest.MapFile{Data: []byte("../shared/net.txt"), Mode: fs.ModeSymlink}
	fsys := files("shared/net.txt", settings(global))
	fsys["a/net.tf"] = link
	if r := patch(t, fsys, acme("net:global"), tfedit.Options{}, narrow("net")); len(r.Files) != 1 || r.Files[0].Path != "shared/net.txt" {
		t.Errorf("the link's target was not edited: %+v", r)
	}
	fsys = files("shared/net.txt", "variable \"n\" {}\nresource \"tfe_workspace\" \"x\" {\nname = var.n\n"+global+"\n}\n",
		"a/terraform.tfvars", `n = "net"`, "b/terraform.tfvars", `n = "other"`)
	fsys["a/net.tf"], fsys["b/net.tf"] = link, link
	if r := patch(t, fsys, acme("net:global other:global"), tfedit.Options{}, narrow("net")); r.Files != nil {
		t.Errorf("a file that serves two workspaces was edited: %s", r.Files)
	}
}

func TestAFileThatDoesNotParse(t *testing.T) {
	_, err := tfedit.Load(t.Context(), files("main.tf", plainNet, "other/bad.tf", "locals {\n  a = = 1\n}\n"))
	if err == nil || !strings.Contains(err.Error(), "other/bad.tf:2") {
		t.Errorf("got %v", err)
	}
}
