package tfcode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

const atLine1 = "! app/main.tf:1"

func env(key, value string) scan.Variable { return scan.Variable{Key: key, Value: value, Env: true} }

func TestWhatARunIsGiven(t *testing.T) {
	declares := func(name string) string {
		return fmt.Sprintf("read net replace(var.%s, \"/\", \"_\")\nvariable %[1]q { default = \"app-dev\" }\n", name)
	}
	local := tfcode.Options{LocalExecution: func() bool { return true }, Variables: variables(scan.Variable{Key: "stage", Value: "dev"})}
	on := func(p tfcode.Platform) tfcode.Options {
		return tfcode.Options{Variables: tfcode.NoVariables, Platform: func() tfcode.Platform { return p }}
	}
	const plainFile = "-- app/terraform.tfvars --\nstage = \"prod\""
	check(t, map[string]example{
		"the workspace's name":    {code: declares("TFC_WORKSPACE_NAME"), options: none, want: "app-prod"},
		"its slug":                {code: declares("TFC_WORKSPACE_SLUG"), options: tfcode.Options{Organization: "acme", Variables: tfcode.NoVariables}, want: "acme_app-prod"},
		"the run's branch":        {code: declares("TFC_CONFIGURATION_VERSION_GIT_BRANCH"), options: none, want: atLine1, reason: "the platform sets"},
		"a name that is set":      {code: declares("TFC_WORKSPACE_NAME") + "-- app/a.auto.tfvars --\nTFC_WORKSPACE_NAME = \"x\"", options: none, want: atLine1},
		"another TFC_ variable":   {code: declares("TFC_TEAM"), options: none, want: "app-dev"},
		"the name in a local run": {code: declares("TFC_WORKSPACE_NAME"), options: local, want: "app-dev"},
		"a local run's variables": {code: declares("stage") + plainFile, options: local, want: "prod"},
		"terraform.tfvars":        {code: declares("stage") + plainFile, options: on(tfcode.Platform{}), want: "prod"},
		"on Terraform Enterprise": {code: declares("stage") + plainFile, options: on(tfcode.Platform{Enterprise: true}), want: atLine1, reason: "may ignore"},
		"where nothing else is":   {code: "read net var.stage\nvariable \"stage\" {}\n" + plainFile, options: on(tfcode.Platform{Enterprise: true}), want: "prod"},
		"Terraform 1.0":           {code: "read net terraform.workspace", options: on(tfcode.Platform{TerraformVersion: "1.0.11"}), want: "default"},
		"Terraform 1.10":          {code: "read net terraform.workspace", options: on(tfcode.Platform{TerraformVersion: "~> 1.10.0"}), want: "app-prod"},
		"a hidden host":           {code: `read net "net"`, options: tfcode.Options{Variables: variables(scan.Variable{Key: "TFE_HOSTNAME", Env: true, Sensitive: true})}, want: atLine1},
	})
}

func TestTheHostAndTokenOfARead(t *testing.T) {
	const (
		literal = `read net "net"`
		state   = "data \"terraform_remote_state\" \"net\" {\n backend = \"%s\"\n config = { organization = \"acme\", workspaces = { name = \"net\" } }\n}"
		renamed = "terraform {\n required_providers {\n %s = { source = \"registry.terraform.io/hashicorp/tfe\" }\n }\n}\n"
		root    = "provider \"hcp\" {\n organization = \"other\"\n hostname = \"tfe.example.com\"\n token = \"t\"\n}\n-- app/provider.tf --\n"
	)
	with := func(list ...scan.Variable) tfcode.Options { return tfcode.Options{Variables: variables(list...)} }
	for name, c := range map[string]struct {
		code    string
		options tfcode.Options
		want    string
	}{
		"no token":             {literal, none, "acme"},
		"TFE_TOKEN":            {literal, with(scan.Variable{Key: "TFE_TOKEN", Env: true, Sensitive: true}), "acme own"},
		"an empty one":         {literal, with(env("TFE_TOKEN", "")), "acme"},
		"unreadable variables": {literal, tfcode.Options{}, "acme unknown"},
		"TFE_HOSTNAME":         {literal, with(env("TFE_HOSTNAME", "tfe.example.com")), "acme tfe.example.com"},
		"a state ignores both": {fmt.Sprintf(state, "remote"), with(env("TFE_TOKEN", "t"), env("TFE_HOSTNAME", "x.example.com")), "acme app.terraform.io"},
		"a host's token":       {fmt.Sprintf(state, "remote"), with(env("TF_TOKEN_app_terraform_io", "t")), "acme app.terraform.io own"},
		"TF_CLOUD_HOSTNAME":    {fmt.Sprintf(state, "cloud"), with(env("TF_CLOUD_HOSTNAME", "tfe.example.com")), "acme tfe.example.com"},
		"another local name":   {literal + "\n" + fmt.Sprintf(renamed, "hcp") + root, none, "other tfe.example.com own"},
		"inherited by a module": {
			"module \"m\" { source = \"./m\" }\n" + fmt.Sprintf(renamed, "hcp") + root + "-- app/m/main.tf --\n" + literal, none, "other tfe.example.com own",
		},
		"passed to a third name": {
			"module \"m\" {\n source = \"./m\"\n providers = { cloud = hcp }\n}\n" + fmt.Sprintf(renamed, "hcp") + root +
				"-- app/m/main.tf --\n" + fmt.Sprintf(renamed, "cloud") + literal, none, "other tfe.example.com own",
		},
	} {
		s := scanFiles(t, checkout(c.code), c.options)
		if !s.Complete || len(s.Reads) != 1 {
			t.Fatalf("%s: %+v", name, s)
		}
		read := s.Reads[0]
		got := read.Organization
		if read.Host != nil {
			got += " " + *read.Host
		}
		if read.OwnToken {
			got += " own"
		} else if read.TokenUnknown {
			got += " unknown"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCodeBeyondTFFiles(t *testing.T) {
	installed := func(source, listed string) string {
		return fmt.Sprintf("module \"m\" { source = %q }\n-- app/.terraform/modules/m/main.tf --\nread net \"net\"\n", source) +
			fmt.Sprintf("-- app/.terraform/modules/modules.json --\n{\"Modules\":[{\"Key\":\"m\",\"Source\":%q,\"Dir\":\".terraform/modules/m\"}]}", listed)
	}
	const git = "git::https://github.com/acme/m.git"
	check(t, map[string]example{
		".tofu":            {code: "-- app/a.tofu --\nread net \"net\"", want: "net"},
		".tofu.json":       {code: "-- app/a.tofu.json --\n" + `{"data":{"tfe_outputs":{"net":{"workspace":"net"}}}}`, want: "net"},
		"an equal twin":    {code: "read net \"net\"\n-- app/main.tofu --\nread net \"net\"", want: "net"},
		"a twin differs":   {code: "read net \"old\"\n-- app/main.tofu --\nread net \"new\"", want: "new; old *; " + atLine1, reason: "Terraform makes this read"},
		"a twin is unsure": {code: "read net uuid()\n-- app/main.tofu --\n", want: atLine1},
		"an override":      {code: "read net \"old\"\n-- app/a_override.tofu --\nread net \"new\"", want: "new; old *; " + atLine1},

		"Terragrunt":              {code: "read net \"net\"\n-- app/terragrunt.hcl --", options: tfcode.Options{Uploaded: true}, want: "net; ! app/terragrunt.hcl:1", reason: "Terragrunt"},
		"Terramate":               {code: "-- app/stack.tm.hcl --", want: "! app/stack.tm.hcl:1", reason: "Terramate"},
		"once it has run":         {code: "-- app/stack.tm.hcl --", options: tfcode.Options{Uploaded: true}},
		"Atmos":                   {code: "-- atmos.yaml --", want: "! atmos.yaml:1", reason: "Atmos"},
		"a template":              {code: "-- app/data.tf.j2 --", want: "! app/data.tf.j2:1", reason: "becomes data.tf"},
		"a template and its file": {code: "-- app/main.tf.j2 --"},

		"the same ref":         {code: installed("github.com/acme/m//sub?ref=v1.2.3", git+"//sub?ref=v1.2.3"), want: "net"},
		"the same over SSH":    {code: installed("git@github.com:acme/m.git", "git::ssh://git@github.com/acme/m.git"), want: "net"},
		"the same bucket":      {code: installed("b.s3.amazonaws.com/m.zip", "s3::https://s3.amazonaws.com/b/m.zip"), want: "net"},
		"another ref":          {code: installed(git+"?ref=v1.3.2", git+"?ref=v1.2.3"), want: atLine1, reason: "another source"},
		"a ref that was there": {code: installed(git, git+"?ref=v1"), want: atLine1, reason: "another source"},
		"another folder":       {code: installed(git, git+"//sub"), want: atLine1, reason: "another source"},
		"a missing one's name": {code: `module "m" { source = "git::https://me:hunter2@example.com/m.git?ref=v1&sshkey=hunter2" }`, want: atLine1, reason: "git::https://example.com/m.git?ref=v1 is not"},
	})
}

func TestNewerLanguage(t *testing.T) {
	const byVariable = "module \"m\" {\n source = \"./${local.dir}\"\n inner = \"b\"\n}\nlocals { dir = var.dir }\nvariable \"dir\" {\n default = \"a\"\n const = true\n}\n" +
		"-- app/a/main.tf --\nvariable \"inner\" { const = true }\nmodule \"m\" { source = \"../${var.inner}\" }\n-- app/b/main.tf --\nread net \"net\""
	check(t, map[string]example{
		"a source from variables": {code: byVariable, options: none, want: "net"},
		"that are not known":      {code: byVariable, want: atLine1, reason: "source cannot be worked out"},
		"and is no one's to see":  {code: "module \"m\" { source = var.s }\nvariable \"s\" { default = \"hunter2/a/b\" }", options: none, want: atLine1},
		"convert":                 {code: `read net join("-", convert(["b", "a", "b"], set(string)))`, want: "a-b"},
		"an output's type": {
			code: "read net join(\"-\", module.m.o)\nmodule \"m\" { source = \"./m\" }\n-- app/m/main.tf --\noutput \"o\" {\n type = set(string)\n value = [\"b\", \"a\", \"b\"]\n}", want: "a-b",
		},
		"an error in a part": {code: "read net try([for k in [\"a\", \"z\"] : local.m[k]][0], \"net\")\nlocals { m = { a = \"x\" } }", want: "net"},
		"many directives":    {code: `read net "n` + strings.Repeat(`%{if false}x%{endif}`, 1500) + `"`, want: "n"},
	})
}

func TestSkimmingGivesTheSameScan(t *testing.T) {
	files := checkout(`read net "net"
read b "b-${length(x.counted)}"
locals { net = data.tfe_outputs.net.values }
resource "x" "counted" {
  count = 2 # }
  text  = "} ${"}"} $${ \" {" /* " */
}
resource "x" "heredoc" {
  text = <<-EOT
    } "
    ${local.net.a}
    resource "x" "no" {
  EOT
}
resource "x" "plain" { name = "data.tfe_outputs.net.values.no" }
data "x" "direct" { id = data.tfe_outputs.net.values.b }
resource "x" "spread" {
  id = (local
  .net.c)
}
resource "x" "overridden" { id = local.net.d }
module "m" {
  source = "./m"
  net    = local.net
}
-- app/override.tf --
resource "x" "overridden" { id = local.net.e }
-- app/m/main.tf --
variable "net" {}
resource "x" "y" { id = var.net.f }
`)
	whole := scanFiles(t, files, none)
	equal(t, summary(whole), "b-2; net a:11 b:16 c:19 e:1 f:2")
	loader := tfcode.NewLoader(files).Within(&tfcode.Budget{Skim: true, Reserve: func(int64) {}})
	equal(t, loader.Open(t.Context(), tfcode.Options{Dir: "app", Workspace: "app-prod", Variables: tfcode.NoVariables}).Scan(), whole)
	equal(t, len(loader.Folder("app").Blocks), 6)
}
