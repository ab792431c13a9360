package e2e_test

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

func contentOf(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// folderOf takes each file's name, and then its content.
func folderOf(t *testing.T, pairs ...string) string {
	t.Helper()
	dir, files := t.TempDir(), fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

// actionlint checks an action's file and inputs only where a workflow uses it by a local path.
func TestTheGuidesWorkflowsAndTheActionPassActionlint(t *testing.T) {
	t.Parallel()
	files := []string{".git/HEAD", "", "action.yml", contentOf(t, "../action.yml")}
	for _, guide := range []string{"checking-pull-requests", "scanning-code"} {
		workflow := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(contentOf(t, "../docs/guides/"+guide+".md"))[1]
		files = append(files, ".github/workflows/"+guide+".yml", regexp.MustCompile(`weir/weir@\S+`).ReplaceAllString(workflow, "./"))
	}
	lint := exec.CommandContext(t.Context(), terraformtest.NeedProgram(t, "actionlint"), "-verbose")
	lint.Dir = folderOf(t, files...)
	if out, err := lint.CombinedOutput(); err != nil || !strings.Contains(string(out), "0 errors in 2 files") {
		t.Errorf("actionlint: %v\n%s", err, out)
	}
}

// runAction does with the action's last step what GitHub's runner would. It returns the log, with the job summary after it.
func runAction(t *testing.T, dir, event, ref string, inputs map[string]string) (output string, status int) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(contentOf(t, "../action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	weir, step := apptest.Command(t), action.Runs.Steps[len(action.Runs.Steps)-1]
	context := map[string]string{"${{ github.event.repository.default_branch }}": "main", "${{ inputs.program }}": weir.Path}
	for name, input := range action.Inputs {
		key := "${{ inputs." + name + " }}"
		context[key] = cmp.Or(inputs[name], input.Default, context[key])
	}
	root, _ := filepath.Abs("..")
	temp := folderOf(t, "summary.md", "")
	script := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", step.Run)
	script.Dir, script.Env = dir, weir.Env
	script.Env = append(script.Env, "GITHUB_ACTION_PATH="+root, "GITHUB_EVENT_NAME="+event, "GITHUB_REF="+ref,
		"RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+temp+"/summary.md", "WEIR_REPOSITORY=acme/infra")
	for name, expression := range step.Env {
		value, known := context[expression]
		if !known {
			t.Fatalf("%s is %s, which is no input", name, expression)
		}
		script.Env = append(script.Env, name+"="+value)
	}
	log, _ := script.CombinedOutput()
	return string(log) + contentOf(t, temp+"/summary.md"), script.ProcessState.ExitCode()
}

func TestTheActionScansTheDefaultBranchAndChecksAllElse(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Add(hcpsim.Workspace{Name: "net", Repository: "acme/infra", WorkingDirectory: "net", Sharing: hcpsim.Global},
		hcpsim.Workspace{Name: "app", Repository: "acme/infra", WorkingDirectory: "app"})
	sim.SetVariables("app", hcpsim.Variable{Key: "network", Value: "net"})
	weir := apptest.Start(t, apptest.Options{Sim: sim})
	const app = "variable \"network\" {}\nmodule \"tags\" { source = \"acme/tags/null\" }\n" +
		"data \"tfe_outputs\" \"net\" {\n  organization = \"acme\"\n  workspace = var.network\n}\noutput \"vpc\" { value = data.tfe_outputs.net.values.id }\n"
	merged := folderOf(t, "app/main.tf", app, "net/main.tf", `output "id" { value = 1 }`)
	proposed := folderOf(t, "app/main.tf", app, "net/main.tf", `output "vpc_id" { value = 1 }`)
	usual := map[string]string{
		"url": weir.URL, "token": weir.NewToken(rights.Role{Name: rights.Reporter, Org: "acme"}).Token,
		"tfe-address": sim.URL, "tfe-token": sim.Token, "trust-modules": "other/*\r\n\r\n  acme/tags/*\r\n",
	}
	const main, annotation = "refs/heads/main", "::error title=Weir%3A output_in_use,file=app/main.tf,line=7::net drops"
	for _, c := range []struct {
		dir, event, ref string
		inputs          map[string]string
		status          int
		says            []string
	}{
		{merged, "schedule", main, map[string]string{"trust-modules": " "}, 0, []string{"::warning title=Weir::The scans were recorded, but some are incomplete"}},
		{merged, "push", main, nil, 0, []string{"::stop-commands::", "### Weir: scan\n\nScanned 2 workspaces: 1 read, 0 incomplete.\nRecorded 2 scans"}},
		{merged, "pull_request", "refs/pull/1/merge", nil, 0, []string{"### Weir: the check passed"}},
		{proposed, "pull_request", "refs/pull/1/merge", nil, 2, []string{annotation, "### Weir: the check failed", "- `app` `app/main.tf:7`"}},
		{proposed, "pull_request_target", main, nil, 2, []string{annotation}},
		{proposed, "push", "refs/heads/topic", nil, 2, []string{annotation}},
		{proposed, "push", main, map[string]string{"command": "check", "directory": "net", "workspace": "net", "organization": "acme"}, 2, []string{annotation}},
		{proposed, "push", main, map[string]string{"command": "apply"}, 1, []string{"must be auto, check or scan"}},
		{proposed, "pull_request", main, map[string]string{"token": ""}, 1, []string{"pull requests from forks"}},
		{proposed, "pull_request", main, map[string]string{"plan": "$(echo gone)"}, 1, []string{"open $(echo gone)"}},
		{t.TempDir(), "push", main, map[string]string{"token": "wrong"}, 1, []string{"The scan failed"}},
	} {
		inputs := maps.Clone(usual)
		maps.Copy(inputs, c.inputs)
		output, status := runAction(t, c.dir, c.event, c.ref, inputs)
		for _, want := range c.says {
			if status != c.status || !strings.Contains(output, want) {
				t.Errorf("%s with %v should exit with %d and say %q, but exits with %d:\n%s", c.event, c.inputs, c.status, want, status, output)
			}
		}
	}
	apptest.Equal(t, "the recorded outputs", weir.Get("~/workspaces/net/scan").Strings("outputs.#.name"), "id")
}
