package cli_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

func backend(workspace string) string {
	return fmt.Sprintf("terraform {\n  cloud {\n    organization = \"acme\"\n    workspaces { name = %q }\n  }\n}\n", workspace)
}

func reading(producer string) string {
	return fmt.Sprintf("data \"tfe_outputs\" %q {\n  organization = \"acme\"\n  workspace    = %[1]q\n}\n", producer)
}

// usingVault needs an output, without which a denied tfe_outputs would still plan.
var usingVault = reading("vault") + "locals { address = data.tfe_outputs.vault.values.address }\n"

func declaring(workspace string) string {
	return fmt.Sprintf("resource \"tfe_workspace\" %q {\n  name              = %[1]q\n  working_directory = %[1]q\n  vcs_repo { identifier = \"acme/infra\" }\n}\n", workspace)
}

func sharingWith(producer, list string) string {
	return fmt.Sprintf("resource \"tfe_workspace_settings\" %q {\n  workspace_id              = tfe_workspace.%[1]s.id\n"+
		"  global_remote_state       = false\n  remote_state_consumer_ids = [%s]\n}\n", producer, list)
}

const netConsumers = "tfe_workspace.app.id, data.tfe_workspace.far.id"

// infra is a repository in which app reads net, and platform declares the others. far reads net from another repository.
var infra = map[string]string{
	"net/main.tf":            backend("net") + "locals { on = true }\noutput \"id\" { value = \"a\" }\noutput \"waf\" { value = false }\noutput \"zone\" { value = \"b\" }\n",
	"app/main.tf":            backend("app") + reading("net") + "module \"site\" {\n  source = \"../modules/site\"\n  net = data.tfe_outputs.net.nonsensitive_values\n}\n",
	"modules/site/main.tf":   "variable \"net\" {}\nlocals { id = var.net.id }\n",
	"vault/main.tf":          backend("vault") + "output \"address\" { value = \"c\" }\n" + reading("gone"),
	"platform/main.tf":       backend("platform") + "data \"tfe_workspace\" \"far\" { name = \"far\" }\n",
	"platform/workspaces.tf": declaring("net") + declaring("app") + declaring("vault"),
	"platform/sharing.tf":    sharingWith("net", netConsumers) + sharingWith("vault", ""),
}

func infraSim(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	for _, name := range []string{"net", "app", "vault", "platform"} {
		code := &hcpsim.Code{Files: hcpsim.Files(infra), Commit: strings.Repeat("a", 40)}
		sim.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: name, State: &hcpsim.State{}, Code: code})
	}
	code := &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": reading("net") + "locals { zone = data.tfe_outputs.net.values.zone }\n"})}
	sim.Add(hcpsim.Workspace{Name: "far", Repository: "acme/far", State: &hcpsim.State{}, Code: code})
	sim.Grant("net", "app", "far")
	return sim
}

// cloneInfra is a git checkout of infra, at the tip of origin's default branch.
func cloneInfra(t *testing.T) clone {
	terraformtest.NeedProgram(t, "git")
	c := clone{t, t.TempDir()}
	for name, text := range infra {
		c.write(name, text)
	}
	c.git("init", "-q", "--initial-branch=main")
	c.commitAll()
	c.git("remote", "add", "origin", "https://git.example.com/acme/infra.git")
	c.git("update-ref", "refs/remotes/origin/main", "HEAD")
	return c
}

func (c clone) commitAll() { c.commit("README.md", "Our code.\n") }

// edit takes a file, a text and its replacement, any number of times. With no text it appends, and with neither it deletes.
func (c clone) edit(edits ...string) {
	c.t.Helper()
	for e := range slices.Chunk(edits, 3) {
		content, _ := os.ReadFile(filepath.Join(c.dir, e[0]))
		switch {
		case e[1]+e[2] == "":
			c.git("rm", "-qr", e[0])
		case e[1] == "":
			c.write(e[0], string(content)+e[2])
		case !strings.Contains(string(content), e[1]):
			c.t.Fatalf("%s has no %q", e[0], e[1])
		default:
			c.write(e[0], strings.ReplaceAll(string(content), e[1], e[2]))
		}
	}
}

func withNoToken(t *testing.T, sim *hcpsimtest.Sim) serverless {
	return serverless{newShell(t, apptest.Client{}), []string{"--tfe-address=" + sim.URL}}
}

func TestCheckGivesOneVerdictWithAServerAndWithout(t *testing.T) {
	t.Parallel()
	type list = []string
	const workspaces, sharing = "platform/workspaces.tf", "platform/sharing.tf"
	w := apptest.Start(t, apptest.Options{Sim: infraSim(t), Configure: func(c *app.Config) { c.ReadCode = true }})
	w.AwaitSync()
	rename := list{workspaces, `name              = "net"`, `name = "core"`, "net/main.tf", `name = "net"`, `name = "core"`}
	for name, c := range map[string]struct {
		edits list
		// alone is the exit status with no token, where far cannot be seen.
		status, alone int
		says          list
	}{
		"nothing":                  {nil, 0, 0, list{"no new problems", "older than this change: 1 warning"}},
		"an output is dropped":     {list{"net/main.tf", `"id"`, `"key"`}, 2, 2, list{`net drops the output "id"`, "modules/site/main.tf:2  app"}},
		"one that only far uses":   {list{"net/main.tf", `"zone"`, `"area"`}, 2, 0, list{"acme/far main.tf:5  far"}},
		"a module's use is wrong":  {list{"modules/site/main.tf", "net.id", "net.ip"}, 2, 2, list{`net has no output "ip"`}},
		"an output turns secret":   {list{"net/main.tf", `{ value = "a" }`, "{\nvalue = \"a\"\nsensitive = true\n}"}, 2, 2, list{`makes the output "id" sensitive`}},
		"one that values gives":    {list{"net/main.tf", `{ value = "b" }`, "{\nvalue = \"b\"\nsensitive = true\n}"}, 0, 0, list{"no new problems"}},
		"an output turns null":     {list{"net/main.tf", `"a"`, `local.on ? null : "a"`}, 2, 2, list{`makes the output "id" null`}},
		"an output may be null":    {list{"net/main.tf", `"a"`, `uuid() == "" ? null : "a"`}, 0, 0, list{`may make the output "id" null`}},
		"a key that is not there":  {list{"net/main.tf", `"a"`, `{ v4 = 1 }`, "modules/site/main.tf", "net.id", "net.id.v6"}, 2, 2, list{`drops the key "v6" of the output "id"`}},
		"a guarded use":            {list{"modules/site/main.tf", "var.net.id", `var.net.waf ? var.net.waf_id : "none"`}, 0, 0, list{"under a condition"}},
		"a guarded read":           {list{"app/waf.tf", "", strings.Replace(reading("vault"), "{", "{\ncount = data.tfe_outputs.net.values.waf ? 1 : 0", 1)}, 0, 0, list{"app may read vault"}},
		"a read with no grant":     {list{"app/vault.tf", "", usingVault}, 2, 2, list{"weir grant vault app --patch ."}},
		"a read and its grant":     {list{"app/vault.tf", "", usingVault, sharing, "[]", "[tfe_workspace.app.id]"}, 0, 0, list{"Apply platform before app"}},
		"a list is trimmed":        {list{sharing, "tfe_workspace.app.id, ", ""}, 2, 2, list{"This change shortens the consumer list of net, which cuts off 1 reader"}},
		"and the read goes too":    {list{sharing, "tfe_workspace.app.id, ", "", "app/main.tf", infra["app/main.tf"], backend("app")}, 0, 0, list{"Apply app first, which stops reading net"}},
		"a list is left out":       {list{sharing, "remote_state_consumer_ids = [" + netConsumers + "]", ""}, 2, 2, list{"cuts off 2 readers"}},
		"a list is not worked out": {list{sharing, netConsumers, netConsumers + ", uuid()"}, 0, 0, list{"cannot work out what this change does to tfe_workspace_settings.net", "--plan"}},
		"the settings are renamed": {list{sharing, `_settings" "net"`, `_settings" "core"`}, 2, 2, list{"destroys the old settings of net", "Add a moved block"}},
		"the settings are moved":   {list{sharing, `_settings" "net"`, `_settings" "core"`, sharing, "", "moved {\nfrom = tfe_workspace_settings.net\nto = tfe_workspace_settings.core\n}\n"}, 0, 0, list{"no new problems"}},
		"the settings are let go": {
			list{sharing, sharingWith("net", netConsumers), "removed {\nfrom = tfe_workspace_settings.net\nlifecycle { destroy = false }\n}\n"}, 0, 0, list{"no new problems"},
		},
		"a workspace is deleted": {list{workspaces, declaring("net"), "", sharing, sharingWith("net", netConsumers), "", "net", "", ""}, 2, 2, list{"This change destroys net, which cuts off 2 readers"}},
		"its block is renamed":   {list{workspaces, `workspace" "net"`, `workspace" "core"`, sharing, "workspace.net.", "workspace.core."}, 2, 2, list{"Add a moved block from tfe_workspace.net to tfe_workspace.core"}},
		"a workspace is renamed": {rename, 2, 2, list{"renames net to core, which cuts off 2 readers"}},
		"and one reader follows": {slices.Concat(rename, list{"app/main.tf", `= "net"`, `= "core"`}), 2, 0, list{"cuts off 1 reader\n  acme/far main.tf:1  far", "Apply platform first, which renames net, and then app", "with 1 error and 1 warning"}},
		"a folder is moved": {
			list{"net", "", "", "core/main.tf", "", strings.Replace(infra["net/main.tf"], `"id"`, `"key"`, 1), workspaces, `directory = "net"`, `directory = "core"`}, 2, 2, list{`net drops the output "id"`},
		},
		"a new workspace with no grant": {list{workspaces, "", declaring("new"), "new/main.tf", "", usingVault}, 2, 2, list{"new reads vault, which does not share"}},
		"a new workspace and its grant": {
			list{workspaces, "", declaring("new"), "new/main.tf", "", usingVault, sharing, "[]", "[tfe_workspace.new.id]"}, 0, 0, list{"Checked 5 workspaces"},
		},
		"a new producer": {
			list{workspaces, "", declaring("new"), "new/main.tf", "", "output \"a\" { value = 1 }", "app/new.tf", "", reading("new") + "locals { a = data.tfe_outputs.new.values.b }"}, 2, 2,
			list{`new has no output "b"`, "app reads new, which does not exist yet"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout := cloneInfra(t)
			checkout.edit(c.edits...)
			served := newShell(t, w.Client).run(c.status, "check", checkout.dir, "--against=main", "--tfe-address="+w.Sim.URL, "--tfe-token="+w.Sim.Token).says(c.says...)
			if got, want := withoutServer(t, w.Sim, "--sees-all").run(c.status, "check", checkout.dir, "--against=main").out, link.ReplaceAllString(served.out, ""); got != want {
				t.Errorf("with no server:\n%s\nwith one:\n%s", got, want)
			}
			// With no --against, a server compares with the code that each workspace runs.
			newShell(t, w.Client).run(c.status, "check", checkout.dir, "--no-workspace-vars").says(c.says...)
			withNoToken(t, w.Sim).run(c.alone, "check", checkout.dir).says("With no token, only this checkout was judged")
		})
	}
}

var link = regexp.MustCompile(`(?m)^  http://.*\n`)

func TestCheckPassesWeirsOwnPatch(t *testing.T) {
	t.Parallel()
	checkout, weir := cloneInfra(t), withoutServer(t, infraSim(t))
	checkout.edit("app/vault.tf", "", usingVault)
	weir.run(2, "check", checkout.dir)
	weir.run(0, "grant", "vault", "app", "--patch", checkout.dir, "--auto-approve")
	weir.run(0, "check", checkout.dir).says("Apply platform before app")
}

func TestCheckComparesWithTheMergeBase(t *testing.T) {
	t.Parallel()
	checkout, weir := cloneInfra(t), withoutServer(t, infraSim(t))
	// The default branch moves on, and adds an output that the branch lacks without having dropped it.
	checkout.git("branch", "topic")
	checkout.edit("net/main.tf", "", `output "late" { value = 1 }`, "modules/site/main.tf", "", "locals { late = var.net.late }")
	checkout.commitAll()
	checkout.git("update-ref", "refs/remotes/origin/main", "HEAD")
	checkout.git("checkout", "-q", "topic")
	checkout.edit("net/main.tf", `"id"`, `"key"`)
	checkout.commitAll()
	weir.run(2, "check", checkout.dir).says("against origin/main", "failed with 1 error.")
	weir.run(0, "check", checkout.dir, "--against=HEAD", "--all").says(`Warning (not new): net has no output "id"`)
	weir.run(2, "check", filepath.Join(checkout.dir, "net"), "--workspace=net").says(`net drops the output "id"`)
	weir.run(1, "check", checkout.dir, "--against=mian").says(`git knows no "mian"`)
	weir.run(1, "check", checkout.dir, "--against=--output=x").says("git knows no")
	weir.run(1, "check", t.TempDir(), "--against=main").says("not in a git checkout")

	equal := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	equal(gjson.Get(weir.run(2, "check", checkout.dir, "--format=sarif").out, "runs.0.results.#.locations.0.physicalLocation.artifactLocation.uri").String(), `["modules/site/main.tf"]`)
	equal(gjson.Get(weir.run(2, "check", checkout.dir, "--format=gitlab").out, "#.check_name").String(), `["output_in_use"]`)

	// A CI job has one commit of one branch. The command that the error gives is enough.
	shallow := clone{t, t.TempDir()}
	checkout.git("symbolic-ref", "HEAD", "refs/heads/main")
	shallow.git("clone", "-q", "--depth=1", "--branch=topic", "file://"+checkout.dir, ".")
	for _, against := range []string{"", "origin/main"} {
		message := weir.run(1, "check", shallow.dir, "--repository=acme/infra", "--against="+against).says("shallow", "Run: git fetch --unshallow origin ").err
		if _, command, _ := strings.Cut(message, "Run: git "); against != "" {
			shallow.git(strings.Fields(command)...)
		}
	}
	weir.run(2, "check", shallow.dir, "--repository=acme/infra", "--against=main").says("failed with 1 error.")

	// Outside git, the old code is what upstream runs.
	if err := os.RemoveAll(filepath.Join(checkout.dir, ".git")); err != nil {
		t.Fatal(err)
	}
	weir.run(2, "check", checkout.dir, "--repository=acme/infra").says(`net drops the output "id"`, "failed with 1 error.")
}

func TestWithNoServerACheckOfOneFolderAsksLittle(t *testing.T) {
	t.Parallel()
	sim, checkout := infraSim(t), cloneInfra(t)
	for i := range 20 {
		name := fmt.Sprint("svc", i)
		sim.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: name, State: &hcpsim.State{}})
		sim.Grant("vault", name)
		checkout.write(name+"/main.tf", reading("vault")+"locals { a = data.tfe_outputs.vault.values.address }\n")
	}
	checkout.write("shared.tf", "locals {}\n")
	if err := os.Symlink("../shared.tf", filepath.Join(checkout.dir, "svc7/shared.tf")); err != nil {
		t.Skip(err)
	}
	checkout.commitAll()
	edits := map[string]struct {
		edit   []string
		status int
		says   string
	}{
		"no code":          {[]string{"README.md", "", "Text."}, 0, "Checked 0 workspaces"},
		"a root module":    {[]string{"svc3/main.tf", "", "# A comment.\n"}, 0, "Checked 2 workspaces"},
		"a called module":  {[]string{"modules/site/main.tf", "net.id", "net.ip"}, 2, "Checked 2 workspaces"},
		"a linked file":    {[]string{"shared.tf", "{}", "{ b = data.tfe_outputs.vault.values.typo }"}, 2, "svc7"},
		"a dropped output": {[]string{"vault/main.tf", "address", "url"}, 2, "which 20 workspaces use"},
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		c := edits[name]
		sim.ResetRequests()
		checkout.edit(c.edit...)
		withoutServer(t, sim).run(c.status, "check", checkout.dir, "--against=HEAD").says(c.says)
		if asked := sim.Count(hcpsim.ListVariables) + sim.Count(hcpsim.DownloadCode); strings.HasPrefix(c.says, "Checked") && asked > 2 {
			t.Errorf("a change to %s took %d requests for variables and code", name, asked)
		}
		checkout.git("add", "-A")
		checkout.git("reset", "-q", "--hard")
	}
}

func TestWithNoTokenACheckSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	sim, checkout := infraSim(t), cloneInfra(t)
	weir := withNoToken(t, sim)
	checkout.edit("tagged/main.tf", "", "terraform {\n cloud {\n workspaces { tags = [\"a\"] }\n }\n}\n", "net/main.tf", `"id"`, `"key"`)
	weir.run(2, "check", checkout.dir).says("readers in other repositories", "Not checked: tagged. Its backend names no workspace")
	if got := gjson.Get(weir.run(2, "check", checkout.dir, "--json").out, "problems.0.[code,producer.id,producer.name,url]").Raw; got != `["output_in_use",null,"net",null]` {
		t.Errorf("the JSON has %s", got)
	}
	weir.run(1, "check", filepath.Join(checkout.dir, "tagged")).says("nothing to check without a token", "terraform login")
	if n := sim.Count(hcpsim.Everything); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}

func TestARenamedWorkspaceKeepsItsVariables(t *testing.T) {
	t.Parallel()
	sim, checkout := infraSim(t), cloneInfra(t)
	sim.SetVariables("app", hcpsim.Variable{Key: "producer", Value: "vault"})
	checkout.edit("platform/workspaces.tf", `name              = "app"`, `name = "shop"`, "platform/workspaces.tf", `directory = "app"`, `directory = "shop"`,
		"app", "", "", "shop/main.tf", "", "variable \"producer\" {}\n"+strings.Replace(usingVault, `= "vault"`, "= var.producer", 1))
	withoutServer(t, sim).run(2, "check", checkout.dir).says("shop reads vault, which does not share", "Checked 4 workspaces")
}

func TestANewUseOfAnotherRepositorysOutputIsJudged(t *testing.T) {
	t.Parallel()
	sim := infraSim(t)
	code := &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": "output \"zone\" { value = 1 }\noutput \"key\" {\nvalue = 1\nsensitive = true\n}\n"})}
	state := &hcpsim.State{Outputs: map[string]any{"zone": 1, "key": hcpsim.Sensitive{Value: 1}}}
	sim.Add(hcpsim.Workspace{Name: "dns", Repository: "acme/dns", Sharing: hcpsim.Global, State: state, Code: code})
	for use, want := range map[string]struct {
		status, archives int
		says             string
	}{
		"nonsensitive_values.zone": {0, 0, "passed with no new problems"},
		"values.key":               {0, 0, "passed with no new problems"},
		"values.zome":              {2, 1, `dns has no output "zome"`},
		"nonsensitive_values.key":  {2, 1, `The output "key" of dns is sensitive`},
	} {
		checkout := cloneInfra(t)
		checkout.edit("app/dns.tf", "", reading("dns")+"locals { it = data.tfe_outputs.dns."+use+" }\n")
		sim.ResetRequests()
		withoutServer(t, sim).run(want.status, "check", checkout.dir).says(want.says)
		if got := sim.Count(hcpsim.DownloadCode); got != want.archives {
			t.Errorf("%s took %d archives, want %d", use, got, want.archives)
		}
	}
}

func TestOneMoreCallOfAWorkspaceModuleIsNoNews(t *testing.T) {
	t.Parallel()
	call := func(name, source string) string {
		return fmt.Sprintf("module %q {\n  source = %q\n  workspace_name = %[1]q\n}\n", name, source)
	}
	checkout, weir := cloneInfra(t), withoutServer(t, infraSim(t))
	checkout.edit("platform/main.tf", "", call("far", "alexbasista/workspacer/tfe"))
	checkout.commitAll()
	checkout.edit("platform/main.tf", "", call("new", "alexbasista/workspacer/tfe"))
	weir.run(0, "check", checkout.dir, "--against=HEAD").says("no new problems")
	checkout.edit("platform/main.tf", "", call("other", "acme/other/tfe"))
	weir.run(0, "check", checkout.dir, "--against=HEAD").says("acme/other/tfe is not installed", "with 1 warning")
}

func TestAWorkspaceOnAnotherBranchKeepsItsOwnCode(t *testing.T) {
	t.Parallel()
	sim, checkout := infraSim(t), cloneInfra(t)
	code := &hcpsim.Code{Files: hcpsim.Files(infra)}
	sim.Add(hcpsim.Workspace{Name: "app-prod", Repository: "acme/infra", WorkingDirectory: "app", Branch: "release", State: &hcpsim.State{}, Code: code})
	sim.Grant("net", "app-prod")
	checkout.edit("net/main.tf", `"id"`, `"key"`, "modules/site/main.tf", "net.id", "net.key")
	weir := withoutServer(t, sim)
	weir.run(2, "check", checkout.dir).says("modules/site/main.tf:2  app-prod\n", "their own branch", "Apply net first and then app,")
	// A commit is no branch, so the change may be meant for any.
	weir.run(0, "check", checkout.dir, "--against=HEAD")
}

func TestADeclarationMovesAWorkspaceOrEndsItsLocalExecution(t *testing.T) {
	t.Parallel()
	sim, checkout := infraSim(t), cloneInfra(t)
	state := &hcpsim.State{}
	sim.Add(hcpsim.Workspace{Name: "dns", Sharing: hcpsim.InProject, State: state},
		hcpsim.Workspace{Name: "tool", Repository: "acme/infra", WorkingDirectory: "tool", ExecutionMode: "local", State: state})
	checkout.edit("tool/main.tf", "", usingVault+reading("dns"), "platform/tool.tf", "",
		"resource \"tfe_workspace\" \"tool\" {\n  name = \"tool\"\n  execution_mode = \"local\"\n  project_id = tfe_project.a.id\n}\n")
	checkout.commitAll()
	weir := withoutServer(t, sim)
	checkout.edit("platform/tool.tf", "project.a", "project.b")
	weir.run(0, "check", checkout.dir, "--against=HEAD").says("leaves dns and its readers in different projects, which may cut off 1 reader")
	checkout.edit("platform/tool.tf", "project.b", "project.a", "platform/tool.tf", "local", "remote")
	weir.run(2, "check", checkout.dir, "--against=HEAD").says("ends the local execution of workspaces that vault does not share its state with", "weir grant vault tool")
}

func TestAVariableFileChangesOnlyTheWorkspacesWhoseScansItAlters(t *testing.T) {
	t.Parallel()
	const module = "module \"m\" { source = \"acme/m/aws\" }\n"
	sim, checkout := infraSim(t), cloneInfra(t)
	code := &hcpsim.Code{Files: hcpsim.Files(map[string]string{"shop/main.tf": module + reading("net")})}
	state := &hcpsim.State{Reads: []hcpsim.Read{{Workspace: "net", Outputs: true}}}
	sim.Add(hcpsim.Workspace{Name: "shop", Repository: "acme/infra", WorkingDirectory: "shop", State: state, Code: code, RunStatus: "applied"})
	sim.Grant("net", "shop")
	checkout.edit("shop/main.tf", "", module+reading("net"), "app/p.tf", "", "variable \"p\" {}\n"+strings.Replace(usingVault, `= "vault"`, "= var.p", 1),
		"app/p.auto.tfvars", "", `p = "net"`)
	checkout.commitAll()
	checkout.edit("app/p.auto.tfvars", "net", "vault", "net/main.tf", `"waf"`, `"firewall"`)
	// The state of shop shows that its module reads nothing, so it is not among those that may use the output.
	withoutServer(t, sim).run(2, "check", checkout.dir, "--against=HEAD").says("app reads vault", "failed with 1 error.")
}

func TestTheOldCodeOfALargeRepositoryFitsInACheck(t *testing.T) {
	t.Parallel()
	checkout := cloneInfra(t)
	var outputs strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&outputs, "output \"%s%d\" { value = 1 }\n", strings.Repeat("x", 200), i)
	}
	checkout.edit("vault/many.tf", "", outputs.String())
	checkout.commitAll()
	checkout.edit("vault/main.tf", "", "# A comment.\n")
	withoutServer(t, infraSim(t)).run(0, "check", checkout.dir, "--against=HEAD")
}

func TestANewWorkspaceSaysHowToGiveItsVariables(t *testing.T) {
	t.Parallel()
	checkout, weir := cloneInfra(t), withoutServer(t, infraSim(t))
	checkout.edit("platform/workspaces.tf", "", declaring("new"), "new/main.tf", "",
		"variable \"p\" {}\n"+strings.Replace(reading("vault"), `= "vault"`, "= var.p", 1)+"locals { a = data.tfe_outputs.vault.values.typo }\n")
	weir.run(0, "check", checkout.dir).says("has no variables until it exists", "--workspace and --var")
	weir.run(2, "check", filepath.Join(checkout.dir, "new"), "--workspace=new", "--var=p=vault").says(`vault has no output "typo"`)
}
