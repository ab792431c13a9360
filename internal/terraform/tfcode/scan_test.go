package tfcode_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// What the real CLI can judge is tested against it, in the package localscan.

var none = tfcode.Options{Variables: tfcode.NoVariables}

func TestScanGivesNamesAndPositions(t *testing.T) {
	s := scanFiles(t, checkout(`module "db" {
  source    = "../modules/db"
  for_each  = toset(["eu"])
  providers = { tfe = tfe.other }
}
provider "tfe" {
  alias        = "other"
  hostname     = "TFE.example.com:443"
  organization = "other"
  token        = var.token
}
ephemeral "tfe_outputs" "dns" { workspace = "dns-${trimprefix(terraform.workspace, "app-")}" }
output "url" {
  value     = module.db["eu"].net.vpc_id
  sensitive = true
}
-- modules/db/data.tf --
-> ../../shared/data.tf
-- shared/data.tf --

read net "net-prod"
output "net" { value = data.tfe_outputs.net.values }
`), tfcode.Options{})
	equal(t, s, scan.Scan{
		Workspace: "app-prod", Complete: true, Unresolved: []scan.Unresolved{}, Owns: []scan.Owned{}, Types: "data.tfe_outputs",
		Outputs: []scan.Output{{Name: "url", Sensitive: true, File: "app/main.tf", Line: 13}},
		Reads: []scan.Read{{
			Kind: scan.TFEOutputs, Organization: "acme", Workspace: "dns-prod", Address: "ephemeral.tfe_outputs.dns",
			File: "app/main.tf", Line: 12, TokenUnknown: true, Uses: []scan.Use{},
		}, {
			Kind: scan.TFEOutputs, Host: new("tfe.example.com"), Organization: "other", Workspace: "net-prod", OwnToken: true,
			Address: `module.db["eu"].data.tfe_outputs.net`, File: "shared/data.tf", Line: 2,
			Uses: []scan.Use{{Output: "vpc_id", File: "app/main.tf", Line: 14}},
		}},
	})
}

func TestValues(t *testing.T) {
	const code = "read net \"net-${var.env}\"\nvariable \"env\" { default = \"default\" }\n"
	const unknown = "! app/main.tf:1"
	with := func(list ...scan.Variable) tfcode.Options { return tfcode.Options{Variables: variables(list...)} }
	arguments := func(words string) scan.Variable {
		return scan.Variable{Key: "TF_CLI_ARGS_plan", Value: words, Env: true}
	}
	own := scan.Variable{Key: "env", Value: "own"}
	file, _ := tfcode.VarFile("x.tfvars.json", []byte(`{"env":"file"}`))
	check(t, map[string]example{
		"a default is not trusted":      {code: code, want: unknown, reason: "var.env, and the workspace's variables could not be read"},
		"nor is a file":                 {code: code + "-- app/terraform.tfvars --\nenv = \"x\"", want: unknown},
		"unless there are none":         {code: code, options: none, want: "net-default"},
		"a failed fetch":                {code: code, options: tfcode.Options{Variables: func() ([]scan.Variable, error) { return nil, errors.New("hunter2") }}, want: unknown},
		"the workspace beats a file":    {code: code + "-- app/z.auto.tfvars --\nenv = \"x\"", options: with(own), want: "net-own"},
		"as HCL":                        {code: code, options: with(scan.Variable{Key: "env", Value: `"hcl"`, HCL: true}), want: "net-hcl"},
		"broken HCL":                    {code: code, options: with(scan.Variable{Key: "env", Value: `"hunter2`, HCL: true}), want: unknown, reason: "does not parse"},
		"the workspace beats arguments": {code: code, options: with(own, arguments("-var env=flag")), want: "net-own"},
		"arguments beat a file": {
			code: code + "-- variables/staging/common.tfvars --\nenv = \"staging\"\n-- app/z.auto.tfvars --\nenv = \"x\"", want: "net-staging",
			options: with(arguments("-lock=false -var-file=../variables/staging/common.tfvars")),
		},
		"a missing file":      {code: code, options: with(arguments("-var-file=hunter2.tfvars")), want: unknown, reason: "does not exist"},
		"sensitive arguments": {code: code, options: with(scan.Variable{Key: "TF_CLI_ARGS", Env: true, Sensitive: true}), want: unknown},
		"sensitive upstream":  {code: code, options: with(scan.Variable{Key: "env", Sensitive: true}), want: unknown, reason: "is sensitive"},
		"sensitive in code": {
			code: "read net nonsensitive(var.env)\nvariable \"env\" {\n default = \"hunter2\"\n sensitive = true\n}", options: none, want: unknown, reason: "is sensitive",
		},
		"the last override wins": {code: code, options: tfcode.Options{Overrides: []tfcode.Override{file, tfcode.Var("env", "flag")}}, want: "net-flag"},
		"an override file":       {code: code, options: tfcode.Options{Overrides: []tfcode.Override{file}}, want: "net-file"},
		"the organization from the environment": {
			code: "read net \"net\"\n-- app/provider.tf --", options: with(scan.Variable{Key: "TFE_ORGANIZATION", Value: "acme", Env: true}), want: "net",
		},
		"no organization": {code: "read net \"net\"\n-- app/provider.tf --", options: none, want: unknown, reason: "organization is not named"},
		"a local run under a prefix": {
			code:    "read net terraform.workspace\nterraform {\n backend \"remote\" {\n workspaces { prefix = \"app-\" }\n }\n}",
			options: tfcode.Options{LocalExecution: func() bool { return true }}, want: "prod",
		},
	})
}

func TestAVariableIsLookedUpOnlyWhereAReadDependsOnIt(t *testing.T) {
	s := scanFiles(t, checkout(`read net local.names.net
variable "env" {}
locals {
  names = merge({ other = var.env }, { net = "net" })
  id    = data.tfe_outputs.net.values.id
}
resource "x" "a" {
  name = "${var.env}-${data.tfe_outputs.net.values.zone}"
  tags = merge(var.env, { vpc = data.tfe_outputs.net.values.vpc })
  size = var.env == "prod" ? local.id : 0
}
resource "x" "b" { count = var.env }
module "plain" {
  source = "./plain"
  count  = var.env
  id     = local.id
}
-- app/plain/main.tf --
variable "id" {}
`), tfcode.Options{Variables: tfcode.NoVariables, Consulted: func(key string, env bool) {
		if !env {
			t.Errorf("%s was looked up", key)
		}
	}})
	equal(t, summary(s), "net id:5 vpc:9 zone:8")
}

func TestUnknownIsUnknown(t *testing.T) {
	const manifest = "module \"m\" {\n source = \"acme/net/aws\"\n version = \"~> 1.0\"\n}\n-- app/.terraform/modules/m/main.tf --\nread net \"net\"\n" +
		"-- app/.terraform/modules/modules.json --\n" + `{"Modules":[{"Key":"m","Source":"registry.terraform.io/acme/net/aws","Version":"1.2.0","Dir":".terraform/modules/m"}]}`
	const outside = "module \"m\" {\n source = \"git::https://me:hunter2@example.com/m.git\"\n net = data.tfe_outputs.net.values\n}\nread net \"net\""
	check(t, map[string]example{
		"a resource's attribute":  {code: "read net x.y.name\nresource \"x\" \"y\" { name = \"net\" }", want: "! app/main.tf:1", reason: "x.y, which only a run"},
		"a declared workspace":    {code: "read net tfe_workspace.y.name\nresource \"tfe_workspace\" \"y\" { name = \"net\" }", want: "net"},
		"another read's output":   {code: "read a \"a\"\nread b try(data.tfe_outputs.a.values.next, \"b\")", want: "a next:2?; ! app/main.tf:2"},
		"an unknown condition":    {code: `read net timestamp() > "a" ? "hunter2" : "b"`, want: "! app/main.tf:1", reason: "function timestamp"},
		"try and a new function":  {code: `read net try(provider::x::y(), "b")`, want: "! app/main.tf:1"},
		"an error":                {code: `read net tonumber("hunter2")`, want: "! app/main.tf:1", reason: "app/main.tf:1 has an error"},
		"no name":                 {code: `read net "hunter2 is no name"`, want: "! app/main.tf:1", reason: "not a valid name"},
		"an unknown count":        {code: "data \"tfe_outputs\" \"net\" {\n count = length(uuid())\n workspace = \"net\"\n}\noutput \"o\" { value = one(data.tfe_outputs.net[*].values).id }", want: "net id:5"},
		"an unknown for_each":     {code: "data \"tfe_outputs\" \"net\" {\n for_each = toset([uuid()])\n workspace = each.key\n}", want: "! app/main.tf:1"},
		"a module not installed":  {code: outside, want: "net *; ! app/main.tf:1", reason: "not installed"},
		"a trusted module":        {code: outside, options: tfcode.Options{TrustModules: []string{"git::*example.com/*"}}, want: "net *"},
		"a module that is off":    {code: "module \"m\" {\n source = \"a/b/c\"\n count = 0\n}"},
		"an installed module":     {code: manifest, want: "net"},
		"a stale module":          {code: strings.Replace(manifest, "~> 1.0", "2.0.0", 1), want: "! app/main.tf:1", reason: "another source or version"},
		"a file that is broken":   {code: "read net \"net\"\n-- app/b.tf --\n\nhunter2 hunter2 = {", want: "net; ! app/b.tf:2", reason: "does not parse at column"},
		"broken JSON":             {code: "-- app/b.tf.json --\n{\"locals\":\n{\"a\": hunter2}}", want: "! app/b.tf.json:2"},
		"a broken variable file":  {code: "-- app/terraform.tfvars --\nhunter2 {}", want: "! app/terraform.tfvars:1"},
		"a block declared twice":  {code: "read net \"a\"\nread net \"b\"", want: "a; ! app/main.tf:2"},
		"another kind of backend": {code: "data \"terraform_remote_state\" \"s\" { backend = \"s3\" }"},
	})
}

func TestUses(t *testing.T) {
	examples := map[string]example{}
	for expr, want := range map[string]string{
		`data.tfe_outputs.net.nonsensitive_values.id`: "net id:2",
		`V`:                                   "net *",
		`data.tfe_outputs.net`:                "net *",
		`data.tfe_outputs.net.workspace`:      "net",
		`jsonencode({ a = [V] })`:             "net *",
		`merge(V, {}).id`:                     "net *",
		`merge([V, {}]...).id`:                "net *",
		`keys(V)`:                             "net *",
		`V[uuid()]`:                           "net *",
		`[for v in V : v]`:                    "net *",
		`templatefile("t", { v = V })`:        "net *",
		`V != null`:                           "net",
		`nonsensitive(V).id`:                  "net id:2",
		`sensitive(V).id`:                     "net id:2",
		`coalesce(V, {}).id`:                  "net id:2",
		`(uuid() == "" ? V : {}).id`:          "net id:2",
		`uuid() == "" ? V.a : V.b`:            "net a:2 b:2",
		`{ (uuid()) = V }["k"].id`:            "net id:2",
		`[V][length(uuid())].id`:              "net id:2",
		`[for k in split("", uuid()) : V.id]`: "net id:2",
		`try(V.a, V.b)`:                       "net a:2? b:2?",
		`lookup(data.tfe_outputs.net, "values", {}).id`:                                    "net id:2",
		`flatten([[for k in split("", uuid()) : [V]]])[0].id`:                              "net id:2 *",
		`values({ for k in split("", uuid()) : k => V })[*].id`:                            "net id:2",
		`[for g in { for k in split("", uuid()) : k => V... } : g[0].id]`:                  "net id:2",
		`element(concat([for k in split("", uuid()) : V], []), 0).id`:                      "net id:2",
		`{ for k, v in { n = data.tfe_outputs.net } : k => lookup(v.values, "id", null) }`: "net id:2?",
	} {
		examples[expr] = example{code: "read net \"net\"\noutput \"o\" { value = " + strings.ReplaceAll(expr, "V", "data.tfe_outputs.net.values") + " }", want: want}
	}
	examples["depends_on"] = example{code: "read net \"net\"\nresource \"x\" \"y\" { depends_on = [data.tfe_outputs.net] }", want: "net"}
	examples["a provider"] = example{code: "read net \"net\"\nprovider \"k\" {\n exec { host = data.tfe_outputs.net.values.host }\n}", want: "net host:3"}
	examples["a dynamic block"] = example{
		code: "read net \"net\"\nresource \"x\" \"y\" {\n dynamic \"rule\" {\n for_each = [data.tfe_outputs.net]\n content { id = rule.value.values.id }\n }\n}", want: "net id:5",
	}
	examples["modules that refer to each other"] = example{
		code: `read net "net"
module "a" {
  source = "./pass"
  x      = data.tfe_outputs.net.values
  y      = module.b.x
}
module "b" {
  source = "./pass"
  x      = module.a.x
  y      = 1
}
output "o" { value = module.a.y.id }
-- app/pass/main.tf --
variable "x" {}
variable "y" {}
output "x" { value = var.x }
output "y" { value = var.y }
`, want: "net id:12",
	}
	check(t, examples)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "# A comment.\ndata \"tfe_outputs\" \"net\" {\n  workspace = var.name\n}\nvariable \"name\" {}\n"
	for name, save := range map[string]func(string) string{
		"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":  func(s string) string { return "\ufeff" + s },
	} {
		files := checkout("-- app/a.auto.tfvars.json --\n-- app/terraform.tfvars --\n")
		files["app/main.tf"].Data = []byte(save(clean))
		files["app/terraform.tfvars"].Data = []byte(save("# A comment.\nname = \"net\"\n"))
		files["app/a.auto.tfvars.json"].Data = []byte(save("{\n}\n"))
		if got := summary(scanFiles(t, files, none)); got != "net" {
			t.Errorf("%s: %s", name, got)
		}
	}
	check(t, map[string]example{
		"CR":     {code: strings.ReplaceAll(clean, "\n", "\r"), want: "! app/main.tf:1", reason: "CR alone"},
		"UTF-16": {code: "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00"), want: "! app/main.tf:1", reason: "UTF-8"},
	})
}
