package localscan_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/terraform/tfcode"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

var (
	producers     = []string{"p0", "p1", "p2", "p3"}
	outputs       = []string{"a", "b"}
	readShorthand = regexp.MustCompile(`READ\((.*)\)\n`)
)

// trial is the code of the workspace app, which the real Terraform CLI and a scan must agree on.
type trial struct {
	*terraformtest.Dir
	t   *testing.T
	sim *hcpsimtest.Sim
	// environment holds the workspace's environment variables.
	environment map[string]string
}

func newTrial(t *testing.T) *trial {
	tr := &trial{Dir: terraformtest.New(t), t: t, sim: hcpsimtest.StartTLS(t, hcpsim.Options{})}
	tr.sim.AddWorkspaces("app")
	for _, name := range producers {
		tr.sim.Add(hcpsim.Workspace{Name: name, Consumers: []string{"app"}})
	}
	tr.RunsAs(tr.sim, "app")
	return tr
}

func (tr *trial) code(name, content string) {
	const arguments = "backend = \"remote\"\n  config = { hostname = \"HOST\", organization = \"acme\", workspaces = { name = $1 } }\n"
	tr.Write(name, strings.NewReplacer("HOST", tr.sim.Host, "REPOSITORY", filepath.Join(tr.Path, "repository")).Replace(readShorthand.ReplaceAllString(content, arguments)))
}

// publish gives every producer all outputs but one.
func (tr *trial) publish(without string) {
	var values []string
	for _, name := range outputs {
		if name != without {
			values = append(values, fmt.Sprintf(`%q:{"value":"x","type":"string"}`, name))
		}
	}
	for _, name := range producers {
		tr.sim.PutState(name, fmt.Appendf(nil, `{"version":4,"terraform_version":"1.5.0","serial":1,"lineage":"l","outputs":{%s},"resources":[]}`, strings.Join(values, ",")))
	}
}

func (tr *trial) succeed(args ...string) {
	tr.t.Helper()
	if out, err := tr.Run(args...); err != nil {
		tr.t.Fatalf("terraform %s: %v\n%s", args[0], err, out)
	}
}

func (tr *trial) scan() scan.Scan {
	tr.t.Helper()
	var variables []scan.Variable
	for key, value := range tr.environment {
		variables = append(variables, scan.Variable{Key: key, Value: value, Env: true})
	}
	options := tfcode.Options{Dir: ".", Workspace: "app", Variables: func() ([]scan.Variable, error) { return variables, nil }}
	s := tfcode.NewLoader(os.DirFS(tr.Path)).Open(tr.t.Context(), options).Scan()
	if !s.Complete || s.Validate() != nil {
		tr.t.Fatalf("the scan is incomplete or not valid: %v %+v", s.Validate(), s.Unresolved)
	}
	return s
}

// judge checks that the scan's reads are the state's, and that without an output the plan breaks exactly at its required uses.
func (tr *trial) judge() {
	t := tr.t
	tr.publish("")
	tr.succeed("get", "-no-color")
	plain := slices.Clone(tr.Env)
	for key, value := range tr.environment {
		tr.Env = append(tr.Env, key+"="+value)
	}
	s := tr.scan()
	tr.succeed("plan", "-input=false", "-no-color", "-out=saved")
	tr.Env, plain = plain, tr.Env
	tr.succeed("apply", "-no-color", "saved")
	tr.Env = plain
	state := must(os.ReadFile(filepath.Join(tr.Path, "terraform.tfstate")))
	equal(t, "reads", targets(s), targets(must(localscan.FromState("app", bytes.NewReader(state))).Scans[0]))

	for _, output := range outputs {
		required, broken := map[string]bool{}, map[string]bool{}
		for _, read := range s.Reads {
			if read.AllOutputs {
				t.Errorf("%s was not followed", read.Address)
			}
			for _, use := range read.Uses {
				if use.Output == output && !use.Optional {
					required[fmt.Sprint(use.File, ":", use.Line)] = true
				}
			}
		}
		tr.publish(output)
		out, _ := tr.Run("plan", "-input=false", "-json")
		for _, d := range gjson.Get(out, `..#(diagnostic.severity=="error")#.diagnostic`).Array() {
			broken[fmt.Sprint(cmp.Or(d.Get("range.filename").Str, d.Raw), ":", d.Get("range.start.line").Int())] = true
		}
		if len(broken) == 0 {
			t.Fatalf("nothing broke without %s:\n%s", output, out)
		}
		equal(t, "places that need "+output, required, broken)
		t.Logf("%d reads; %d places need %s", len(s.Reads), len(broken), output)
	}
}

func targets(s scan.Scan) map[string]string {
	all := map[string]string{}
	for _, r := range s.Reads {
		all[r.Address] = fmt.Sprint(r.Kind, " ", *r.Host, "/", r.Organization, "/", r.Workspace)
	}
	return all
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(terraformtest.NeedProgram(t, "git"), append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"HOME=" + dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func commitAll(t *testing.T, dir string) {
	git(t, dir, "init", "-q")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-qm", "Add the code")
}

func TestTerraformAgreesOnEachForm(t *testing.T) {
	t.Parallel()
	tr := newTrial(t)
	calls := map[string]bool{}
	for _, f := range must(txtar.ParseFile("testdata/forms.txtar")).Files {
		tr.code(f.Name, string(f.Data))
		if parts := strings.Split(f.Name, "/"); parts[0] == "forms" {
			calls[fmt.Sprintf("module %q { source = \"./forms/%[1]s\" }\n", parts[1])] = true
		}
	}
	tr.code("forms.tf", strings.Join(slices.Sorted(maps.Keys(calls)), ""))
	if err := os.Symlink("shared/variables.tf", filepath.Join(tr.Path, "variables.tf")); err != nil {
		t.Fatal(err)
	}
	commitAll(t, filepath.Join(tr.Path, "repository"))
	tr.Env = append(tr.Env, "PATH="+os.Getenv("PATH"))
	tr.environment = map[string]string{
		"TF_VAR_by_env": "p1", "TF_VAR_by_tfvars": "p1", "TF_VAR_by_list": `["p0", "p3"]`,
		"TF_CLI_ARGS_plan": `-var-file staging/common.tfvars -var 'by_args=p2'`, "TF_CLI_ARGS": "-var=by_args=p3",
	}
	tr.judge()
}
