package tfcode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

func TestWhatAConditionGuardsIsConditional(t *testing.T) {
	t.Parallel()
	const waf = "data \"tfe_outputs\" \"waf\" {\n count = N.on ? 1 : 0\n workspace = \"waf\"\n}\n"
	// A ~ marks what is conditional, and a ! what is taken from nonsensitive_values.
	for code, want := range map[string]string{
		`locals { a = N.on ? N.id : N.other }`:                                                      "net id~ on other~",
		`locals { a = true ? N.id : N.other }`:                                                      "net id",
		`locals { a = "%{ if N.on }${N.id}%{ endif }" }`:                                            "net id~ on",
		`locals { a = N.on && N.id != "" }`:                                                         "net id~ on",
		`locals { a = true && N.on }`:                                                               "net on",
		`locals { a = [for x in N.list : N.id] }`:                                                   "net id~ list",
		`locals { a = [for x in [1] : N.id if N.on] }`:                                              "net id~ on",
		`locals { a = (N.on ? N : {}).id }`:                                                         "net id~ on",
		`locals { a = data.tfe_outputs.net.nonsensitive_values.id }`:                                "net id!",
		"resource \"x\" \"y\" {\n count = N.on ? 1 : 0\n a = N.id\n}":                               "net id~ on",
		"resource \"x\" \"y\" {\n count = 1\n a = N.id\n}":                                          "net id",
		"resource \"x\" \"y\" {\n dynamic \"z\" {\n for_each = N.list\n content { a = N.id }\n}\n}": "net id~ list",
		waf + `locals { a = one(data.tfe_outputs.waf[*].values.id) }`:                               "net on; waf~ id~",
		waf + `locals { a = data.tfe_outputs.waf[0].values.id }`:                                    "net on; waf id",
		"check \"c\" {\n read waf \"waf\"\n}":                                                       "net; waf~",
		"module \"m\" {\n source = \"./m\"\n count = N.on ? 1 : 0\n}\n-- app/m/main.tf --\nread waf \"waf\"\nlocals { a = data.tfe_outputs.waf.values.id }": "net on; waf~ id~",
	} {
		source := "read net \"net\"\n" + strings.NewReplacer("N", "data.tfe_outputs.net.values", " read ", "read ").Replace(code)
		mark := func(is bool, sign string) string { return map[bool]string{true: sign}[is] }
		var reads []string
		for _, r := range scanFiles(t, checkout(source), tfcode.Options{}).Reads {
			line := r.Workspace + mark(r.Conditional, "~")
			for _, u := range r.Uses {
				line += " " + u.Output + mark(u.Conditional, "~") + mark(u.NonSensitive, "!")
			}
			reads = append(reads, line)
		}
		if got := strings.Join(reads, "; "); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", code, got, want)
		}
	}
}

func TestAnOutputThatIsNull(t *testing.T) {
	t.Parallel()
	const around = `
locals { off = false }
variable "unset" { default = null }
variable "name" { default = "a" }
resource "x" "none" { count = 0 }
resource "x" "one" {}
module "m" {
  source = "./m"
  given  = null
}
-- app/m/main.tf --
variable "given" {}
output "given" { value = var.given }
output "text" { value = "a" }
`
	for expr, want := range map[string]string{
		`local.off ? "x" : null`: "null", `local.off ? null : "x"`: "", `x.one.ready ? "x" : null`: "maybe",
		`one(x.none[*].id)`: "null", `try(x.none[0].id, null)`: "null", `{ a = null }`: "",
		`module.m.given`: "null", `module.m.text`: "", `var.unset`: "null", `var.name`: "", `x.one.id`: "",
	} {
		fetched := false
		options := tfcode.Options{Variables: func() ([]scan.Variable, error) {
			fetched = true
			return tfcode.NoVariables()
		}}
		o := scanFiles(t, checkout(fmt.Sprintf("output \"o\" { value = %s }", expr)+around), options).Outputs[0]
		if o.Null != (want == "null") || o.MayBeNull != (want == "maybe") || fetched != (expr == "var.unset") {
			t.Errorf("%s gave %+v, want %q. Variables were fetched: %v", expr, o, want, fetched)
		}
	}
}
