package tfcode_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weir/weir/internal/terraform/tfcode"
)

func TestBranchesThatAreNotTaken(t *testing.T) {
	t.Parallel()
	outputs := func(body string) string {
		return "data \"tfe_outputs\" \"x\" {\norganization = \"acme\"\n" + body + "\n}\n"
	}
	for code, want := range map[string][]string{
		outputs(`workspace = "dns-${var.env}"`):                                                           nil,
		outputs(`workspace = startswith(var.env, "eph-") ? "dns-ephemeral" : "dns-${var.env}"`):           {"dns-ephemeral"},
		outputs(`workspace = "dns-${local.tier}"`) + `locals { tier = var.env == "qa" ? "low" : "high" }`: {"dns-low"},
		outputs(`workspace = local.of[var.env]`) + `locals { of = { prod = "a", qa = "b" } }`:             {"b"},
		outputs("count = var.env == \"qa\" ? 1 : 0\nworkspace = \"fixtures\""):                            {"fixtures"},
		"module \"m\" {\nsource = \"./m\"\nname = var.env == \"qa\" ? \"other\" : \"net\"\n}":             {"other"},
	} {
		files := fstest.MapFS{
			"main.tf": {Data: []byte("variable \"env\" { default = \"prod\" }\n" + code)},
			"m/main.tf": {Data: []byte("variable \"name\" {}\ndata \"terraform_remote_state\" \"x\" {\nbackend = \"remote\"\n" +
				"config = { organization = \"acme\", workspaces = { name = var.name } }\n}")},
		}
		root := tfcode.NewLoader(files).Open(t.Context(), tfcode.Options{Dir: ".", Workspace: "app", Variables: tfcode.NoVariables})
		s := root.Scan()
		var got []string
		for _, u := range root.Untaken(&s) {
			if got = append(got, u.Workspace); u.Organization != "acme" || u.Line != 2 {
				t.Errorf("%s: got %+v", code, u)
			}
		}
		if !slices.Equal(got, want) || !s.Complete {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}
