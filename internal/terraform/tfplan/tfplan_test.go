package tfplan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir/internal/terraform/tfplan"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

// Its keys are sorted, as jq -S leaves them, so each change comes before its type.
const plan = `{
  "format_version": "1.2",
  "output_changes": {"old": {"actions": ["delete"], "before": "SECRET"}, "kept": {"actions": ["no-op"], "after": {"name": "SECRET"}}},
  "resource_changes": [
    {"address": "random_password.db", "change": {"actions": ["create"], "after": {"id": "SECRET", "name": ["SECRET"]}}, "mode": "managed", "type": "random_password"},
    {"address": "tfe_workspace.quiet", "change": {"actions": ["update"], "after": {"description": "SECRET", "id": "ws-2"}, "before": {"id": "ws-2"}}, "mode": "managed", "type": "tfe_workspace"},
    {"address": "tfe_workspace_settings.net", "change": {"actions": ["update"],
      "after": {"description": "SECRET", "global_remote_state": false, "remote_state_consumer_ids": ["ws-b", "ws-a"], "workspace_id": "ws-1"},
      "before": {"global_remote_state": true, "workspace_id": "ws-1"}}, "mode": "managed", "type": "tfe_workspace_settings"}
  ],
  "variables": {"password": {"value": "SECRET"}}
}
`

func TestOnlySharingAndOutputNamesAreKept(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plan)
	want := &tfplan.Digest{RemovedOutputs: []string{"old"}, Changes: []tfplan.WorkspaceChange{{
		Address: "tfe_workspace_settings.net", Action: tfplan.Update, Workspace: "ws-1", Global: new(false), SetsConsumers: true, Consumers: []string{"ws-a", "ws-b"},
	}}}
	for name, text := range map[string]string{"clean": plan, "CRLF": strings.ReplaceAll(plan, "\n", "\r\n"), "BOM": "\uFEFF" + plan, "UTF-16": wide} {
		got, err := tfplan.Parse(strings.NewReader(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		if sent, _ := json.Marshal(got); strings.Contains(string(sent), "SECRET") {
			t.Errorf("%s: a value is in %s", name, sent)
		}
	}
}

func TestWhatIsNoPlanIsNamed(t *testing.T) {
	removal := `{"mode":"managed","type":"tfe_workspace","change":{"actions":["delete"],"before":{"id":"ws-1"}}},`
	for text, want := range map[string]string{
		"":                       "is empty",
		plan[:200]:               "ends too early",
		"PK\x03\x04SECRET":       "binary format",
		"Terraform will SECRET":  "not one JSON document",
		"{\"type\":\"x\"}\n{}\n": "not one JSON document",
		`{"format_version":"1.0","values":{"a":"SECRET"}}`:                     "may be a state",
		`{"format_version":"2.0","planned_values":{}}`:                         "newer",
		`{"planned_values":{},"errored":true}`:                                 "could not finish",
		`{"resource_changes":[` + strings.Repeat(removal, tfplan.MaxChanges+1): "more than 20,000",
	} {
		if _, err := tfplan.Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.30q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plan)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := tfplan.Parse(strings.NewReader(text)); err == nil && got.Validate() != nil {
			t.Errorf("it parsed, and is not valid: %v", got.Validate())
		}
	})
}

func TestOutputsInPlansThatTerraformWrites(t *testing.T) {
	t.Parallel()
	dir := terraformtest.New(t)
	digest := func(args ...string) *tfplan.Digest {
		t.Helper()
		if out, err := dir.Run(append([]string{"plan", "-out=saved"}, args...)...); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		shown, _ := dir.Run("show", "-json", "saved")
		got, err := tfplan.Parse(strings.NewReader(shown))
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	outputs := func(values ...string) {
		code := "resource \"terraform_data\" \"new\" { count = " + fmt.Sprint(len(values)%2) + " }\n"
		for i, value := range values {
			code += fmt.Sprintf("output \"o%d\" { value = %s }\n", i, value)
		}
		dir.Write("main.tf", code)
	}
	outputs(`"a"`, `"b"`, "null", `"d"`)
	dir.Apply()
	none := []tfplan.WorkspaceChange{}
	if diff := cmp.Diff(&tfplan.Digest{Changes: none, RemovedOutputs: []string{"o0", "o1", "o3"}, Destroys: true}, digest("-destroy")); diff != "" {
		t.Error(diff)
	}
	outputs(`false ? "a" : null`, "terraform_data.new[0].id", "null")
	if diff := cmp.Diff(&tfplan.Digest{Changes: none, RemovedOutputs: []string{"o3"}, NullOutputs: []string{"o0"}}, digest()); diff != "" {
		t.Error(diff)
	}
}
