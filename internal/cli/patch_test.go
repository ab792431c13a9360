package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// code takes pairs of file name and text.
func code(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, pairs[i]), []byte(pairs[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// TestTheGuideToLeavingGlobalSharing runs each command of the guide, as a viewer of a read-only Weir, and compares what it prints.
func TestTheGuideToLeavingGlobalSharing(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Configure: func(c *app.Config) { c.ReadOnly = true }})
	sh, dir := newShell(t, w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/estate")); err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?m)^\\$ weir (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(readFile(t, "../../docs/guides/leaving-global-sharing.md"), -1)
	if len(examples) != 3 {
		t.Fatalf("found %d commands", len(examples))
	}
	for _, example := range examples {
		command, _, unfinished := strings.Cut(strings.NewReplacer("--patch estate", "--patch "+dir, "pr.md", filepath.Join(dir, "pr.md")).Replace(example[1]), "# exit status 2")
		o := sh.typing("yes\n").run(map[bool]int{true: 2}[unfinished], strings.Fields(command)...)
		if want := "^" + strings.ReplaceAll(regexp.QuoteMeta(example[2]), "…\n", "(?:.*\n)*") + "$"; !regexp.MustCompile(want).MatchString(o.out + o.err) {
			t.Errorf("weir %s does not print what the guide shows:\n%s%s", example[1], o.out, o.err)
		}
	}
	sh.run(2, "align", "sharing:explicit", "--patch", dir, "--dry-run").says("1 already in the code", "ledger-prod was not patched")
	wantUntouched(t, w)
}

func TestPatch(t *testing.T) {
	t.Parallel()
	w, sh := estate(t)
	// As an editor on Windows saves it, with no line end after the last line.
	const main = "\ufeffresource \"tfe_workspace\" \"app\" { name = \"app\" }\r\nresource \"tfe_workspace\" \"net\" {\r\n  name = \"net\"\r\n}"

	t.Run("git applies the diff of a dry run", func(t *testing.T) {
		applied, edited := code(t, "my main.tf", main), code(t, "my main.tf", main)
		git := exec.CommandContext(t.Context(), "git", "-C", applied, "apply")
		git.Stdin = strings.NewReader(sh.run(2, "revoke", "net", "app", "--patch", applied, "--dry-run").says("read_seen").out)
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git apply: %v\n%s", err, out)
		}
		sh.run(1, "revoke", "net", "app", "--patch", edited, "--auto-approve").says("--acknowledge read_seen")
		sh.typing("no\n").run(1, "revoke", "net", "app", "--patch", edited).says("nothing was changed")
		if readFile(t, edited, "my main.tf") != main {
			t.Error("a refused patch was written")
		}
		o := sh.run(0, "revoke", "net", "app", "--patch", edited, "--auto-approve", "--acknowledge", "read_seen", "--json")
		if got := o.json("patch.written") + " " + o.json("patch.files.0") + " " + o.json("patch.patched.0.address"); got != "true my main.tf tfe_workspace.net" {
			t.Errorf("got %s", o.out)
		}
		if got := readFile(t, edited, "my main.tf"); got != readFile(t, applied, "my main.tf") || !strings.Contains(got, `ids["idle"]`) {
			t.Errorf("the edit is not the diff:\n%s", got)
		}
		sh.run(0, "revoke", "net", "app", "--patch", edited, "--dry-run").is("")
	})

	t.Run("the rest is patched", func(t *testing.T) {
		dir := code(t, "main.tf", "module \"dns\" {\nsource = \"example/ws/tfe\"\nname = \"dns\"\nglobal_remote_state = true\n}\nmodule \"app\" {\nsource = \"example/ws/tfe\"\nname = \"app\"\n}\n")
		sh.run(2, "narrow", "sharing:global", "--patch", dir, "--id-output", "id", "--auto-approve").says("iam was not patched: no block", "Its consumers: app.", "short gap")
		if got := readFile(t, dir, "main.tf"); !strings.Contains(got, "module.app.id,") {
			t.Errorf("got %s", got)
		}
	})

	t.Run("a rules file", func(t *testing.T) {
		rules := file(t, "share \"r\" {\n  producers { names = [\"net\"] }\n  consumers { names = [\"denied\"] }\n}\n")
		sh.run(0, "apply", rules, "--patch", code(t, "main.tf", main), "--auto-approve").says(`ids["denied"]`, "The rules are not saved")
	})

	t.Run("bad input", func(t *testing.T) {
		broken, outside, linked := code(t, "main.tf", main, "other.tf", "\nlocals {"), code(t, "main.tf", main), t.TempDir()
		if err := os.Symlink(filepath.Join(outside, "main.tf"), filepath.Join(linked, "main.tf")); err != nil {
			t.Fatal(err)
		}
		for flags, cause := range map[string]string{
			broken: "other.tf:2: The file does not parse", linked: "outside", t.TempDir(): "no .tf file", outside + "/none": "no such file", "": "is empty",
			outside + " --id-output=a.b": "name of an output", outside + " --propose": "give one of them",
		} {
			sh.run(1, strings.Fields("grant net denied --auto-approve --patch="+flags)...).says(cause)
		}
		if readFile(t, broken, "main.tf") != main || readFile(t, outside, "main.tf") != main {
			t.Error("a file was written")
		}
	})
	if n := w.Sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("%d writes were sent", n)
	}
}

func TestAGrantByPatchTakesNothingAway(t *testing.T) {
	t.Parallel()
	w, sh := estate(t)
	// Weir's mirror does not have this grant yet.
	w.Sim.Grant("net", "dns")
	net := func(sharing string) string {
		return code(t, "main.tf", "resource \"tfe_workspace\" \"net\" {\nname = \"net\"\n"+sharing+"\n}\n")
	}
	for _, run := range []func(int, ...string) output{sh.run, withoutServer(t, w.Sim).run} {
		run(0, "grant", "net", "denied", "--patch", net(""), "--auto-approve").says(`ids["dns"]`, `ids["app"]`, `ids["denied"]`)
		run(0, "grant", "net", "denied", "--patch", net("global_remote_state = true"), "--auto-approve").says("needs no list", "No changes")
		run(1, "grant", "net", "denied", "--patch", net("remote_state_consumer_ids = []"), "--auto-approve").
			says("does not list app, dns, idle", "--acknowledge grants_not_in_code")
	}

	// Nor does it have this switch.
	w.Sim.SetSharing("net", hcpsim.Global)
	listed := net(fmt.Sprintf("remote_state_consumer_ids = [%q]", w.Sim.ID("app")))
	sh.run(2, "grant", "net", "denied", "--patch", listed, "--auto-approve").says("switched to global sharing", "in 0 files")
}

func TestWhatANarrowWouldBreakOrKeepForNothing(t *testing.T) {
	t.Parallel()
	const read = "data \"tfe_outputs\" \"dns\" {\norganization = \"acme\"\nworkspace = terraform.workspace == \"app\" ? \"dns\" : \"dns-preview\"\n}\n"
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{
		{Name: "dns", Sharing: hcpsim.Global}, {Name: "dns-preview", Sharing: hcpsim.Global},
		{Name: "app", Repository: "acme/app", State: &hcpsim.State{}, RunStatus: "applied", Code: &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": read})}},
	}})
	upstream, err := tfe.NewClient(&tfe.Config{Address: sim.URL, Token: sim.Token})
	if err == nil {
		_, err = upstream.Workspaces.Update(t.Context(), "acme", "dns", tfe.WorkspaceUpdateOptions{AssessmentsEnabled: new(true)})
	}
	if err != nil {
		t.Fatal(err)
	}
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadCode, cfg.HostAliases = true, []string{"app.terraform.io"} }})
	const main = "module \"dns\" {\nsource = \"alexbasista/workspacer/tfe\"\nfor_each = toset([\"dns\", \"dns-preview\"])\nworkspace_name = each.key\n" +
		"global_remote_state = true\nassessments_enabled = each.key == \"dns\"\n}\n"
	for _, run := range []func(int, ...string) output{newShell(t, w.Client).run, withoutServer(t, sim, "--host-aliases=app.terraform.io").run} {
		dir := code(t, "main.tf", main)
		run(0, "findings").says("app reads dns and uses none of its outputs")
		run(1, "narrow", "sharing:global", "--patch", dir, "--auto-approve").
			says("names dns-preview in a branch", "drift detection (assessments_enabled) on dns,", "a second apply", "--acknowledge future_reader,settings_reset")
		run(0, "narrow", "sharing:global", "--patch", dir, "--auto-approve", "--acknowledge=future_reader,settings_reset", "--summary", filepath.Join(dir, "pr.md"))
		if got := readFile(t, dir, "pr.md"); !strings.Contains(got, "It uses no output") || !strings.Contains(got, "settings_reset") {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestAGrantToAWorkspaceThatTheCodeIsYetToMake(t *testing.T) {
	t.Parallel()
	w, sh := estate(t)
	const main = "resource \"tfe_workspace\" \"net\" { name = \"net\" }\nresource \"tfe_workspace\" \"shop\" { name = \"Shop\" }\n"
	for _, run := range []func(int, ...string) output{sh.run, withoutServer(t, w.Sim).run} {
		dir := code(t, "main.tf", main)
		run(1, "grant", "net", "shop", "shoe", "--patch", dir, "--auto-approve").says(`"shoe"`)
		run(1, "grant", "dns", "shop", "--patch", dir, "--auto-approve").says("Narrow it first")
		run(0, "grant", "net", "shop", "denied", "--patch", dir, "--auto-approve", "--summary", filepath.Join(dir, "pr.md")).
			says("tfe_workspace.shop.id", `ids["denied"]`, "Shop does not exist yet")
		if got := readFile(t, dir, "pr.md"); !strings.Contains(got, "| `net` | Grants `Shop`, `denied` | `main.tf:1` |") {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestTheSummaryOfAPatch(t *testing.T) {
	t.Parallel()
	_, sh := estate(t)
	dir := code(t, "main.tf", "resource \"tfe_workspace\" \"dns\" { name = \"dns\" }\n")
	summary := filepath.Join(t.TempDir(), "pr.md")
	sh.run(1, "narrow", "sharing:global", "--dry-run", "--summary", summary).says("add --patch")
	sh.run(1, "narrow", "name:dns", "--patch", dir, "--auto-approve", "--summary", filepath.Join(summary, "none")).says("no code was changed")
	sh.run(2, "narrow", "sharing:global", "--keep", "name:idle", "--patch", dir, "--dry-run", "--summary", summary, "--reason", "<b>audit</b>")
	for _, want := range []string{
		"| `dns` | From global to explicit sharing. 2 of 5 workspaces may still read it | `main.tf:1` |", "| `dns` | `app` | `data.terraform", "in its state, serial",
		"| `dns` | `idle` | No read seen", "**Not changed:** `iam`", "short gap",
	} {
		if got := readFile(t, summary); !strings.Contains(got, want) || strings.Contains(got, "Reason: <b>") {
			t.Errorf("the summary lacks %q:\n%s", want, got)
		}
	}
}

func TestAPatchAfterOneThatWasKilled(t *testing.T) {
	t.Parallel()
	_, sh := estate(t)
	const whole, half = "resource \"tfe_workspace\" \"dns\" { name = \"dns\" }\n", "# What the killed patch wrote.\n"
	journal := fmt.Sprintf(`{"token":"A","files":[{"path":"a.tf","after":"%x"},{"path":"b.tf","after":"00"}]}`, sha256.Sum256([]byte(half)))
	dir := code(t, "a.tf", half, ".weir-41-0.old", whole, "b.tf", "", ".weir-41-1.old", "", ".weir-41-1.new", "", ".weir-patch", journal)
	sh.run(1, "narrow", "name:dns", "--patch", dir, "--dry-run").says("was interrupted")
	sh.run(0, "narrow", "name:dns", "--patch", dir, "--auto-approve").says("put back 1 file", "Edited 1 file")
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || !strings.HasPrefix(readFile(t, dir, "a.tf"), whole) {
		t.Errorf("the folder holds %v", entries)
	}
}
