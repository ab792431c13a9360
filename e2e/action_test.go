package e2e_test

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// job is what GitHub's runner knows when it runs the action.
type job struct {
	dir, event, ref string
	// github is the address of both the site and its API. actionRef is the ref in the workflow's "uses".
	github, actionRef string
	inputs            map[string]string
}

// run does with the action's scripts what the runner would, and leaves out the steps that build the program.
// It returns the log, with the steps' outputs and the job summary after it.
func (j job) run(t *testing.T) (output string, status int) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				If, Run string
				Env     map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(contentOf(t, "../action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	weir := apptest.Command(t)
	context := map[string]string{
		"github.event.repository.default_branch": "main", "github.event.pull_request.number": "",
		"github.action_ref": j.actionRef, "github.action_repository": "acme/weir",
	}
	if j.github != "" {
		context["github.event.pull_request.number"] = "1"
	}
	for name, input := range action.Inputs {
		context["inputs."+name] = cmp.Or(j.inputs[name], strings.Replace(input.Default, "${{ github.token }}", "job-token", 1))
	}
	if j.actionRef == "" {
		context["inputs.program"] = weir.Path
	}
	root, _ := filepath.Abs("..")
	temp := folderOf(t, "summary.md", "", "outputs", "")
	for _, step := range action.Runs.Steps {
		if step.If != "" || status != 0 || strings.Contains(contentOf(t, temp+"/outputs"), "cache-key=") {
			continue
		}
		script := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", step.Run)
		script.Dir, script.Env = j.dir, slices.Concat(weir.Env, []string{
			"GITHUB_ACTION_PATH=" + root, "GITHUB_EVENT_NAME=" + j.event, "GITHUB_REF=" + j.ref, "GITHUB_BASE_REF=", "GITHUB_REPOSITORY=acme/infra",
			"GITHUB_SERVER_URL=" + j.github, "GITHUB_API_URL=" + j.github, "GITHUB_STEP_SUMMARY=" + temp + "/summary.md", "GITHUB_OUTPUT=" + temp + "/outputs",
			"RUNNER_TEMP=" + temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "WEIR_REPOSITORY=acme/infra", "HOME=" + temp, "WEIR_CACHE_DIR=" + temp,
		})
		context["steps.find.outputs.program"] = strings.TrimSpace(strings.TrimPrefix(contentOf(t, temp+"/outputs"), "program="))
		for name, expression := range step.Env {
			value, known := context[strings.Trim(expression, "${} ")]
			if !known {
				t.Fatalf("%s is %s, which is no input", name, expression)
			}
			script.Env = append(script.Env, name+"="+value)
		}
		log, _ := script.CombinedOutput()
		output, status = output+string(log), script.ProcessState.ExitCode()
	}
	return output + contentOf(t, temp+"/outputs") + contentOf(t, temp+"/summary.md"), status
}

func (j job) want(t *testing.T, status int, says ...string) {
	t.Helper()
	output, got := j.run(t)
	if got != status || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(output, part) }) {
		t.Errorf("%s with %v should exit with %d and say %q, but exits with %d:\n%s", j.event, j.inputs, status, says, got, output)
	}
}

func TestTheActionScansTheDefaultBranchAndChecksAllElse(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Add(hcpsim.Workspace{Name: "net", Repository: "acme/infra", WorkingDirectory: "net", Sharing: hcpsim.Global, State: &hcpsim.State{}},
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
		{proposed, "pull_request", "refs/pull/1/merge", nil, 2, []string{annotation, "### Weir: the check failed", "- `app/main.tf:7` app"}},
		{proposed, "pull_request_target", main, nil, 2, []string{annotation}},
		{proposed, "push", "refs/heads/topic", nil, 2, []string{annotation}},
		{proposed, "push", main, map[string]string{"command": "check", "directory": "net", "workspace": "net", "organization": "acme"}, 2, []string{annotation}},
		{proposed, "push", main, map[string]string{"command": "apply"}, 1, []string{"must be auto, check or scan"}},
		{proposed, "push", main, map[string]string{"token": ""}, 1, []string{"The input token is empty"}},
		{proposed, "pull_request", main, map[string]string{"url": ""}, 1, []string{"The input url is empty"}},
		{proposed, "pull_request", main, map[string]string{"plan": "$(echo gone)"}, 1, []string{"open $(echo gone)"}},
		{t.TempDir(), "push", main, map[string]string{"token": "wrong"}, 1, []string{"The scan failed"}},
	} {
		inputs := maps.Clone(usual)
		maps.Copy(inputs, c.inputs)
		job{dir: c.dir, event: c.event, ref: c.ref, inputs: inputs}.want(t, c.status, c.says...)
	}
	apptest.Equal(t, "the recorded outputs", weir.Get("~/workspaces/net/scan").Strings("outputs.#.name"), "id")
}
