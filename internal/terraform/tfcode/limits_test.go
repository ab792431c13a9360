package tfcode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// chain declares locals a0 to an, each made of the one before, which step calls X, and reads the last.
func chain(n int, first, step, workspace string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "read net %s\nlocals {\n a0 = %s\n", strings.ReplaceAll(workspace, "X", fmt.Sprint("local.a", n)), first)
	for i := range n {
		fmt.Fprintf(&b, " a%d = %s\n", i+1, strings.ReplaceAll(step, "X", fmt.Sprint("local.a", i)))
	}
	return b.String() + "}\n"
}

func TestBadInputMeetsALimit(t *testing.T) {
	const here = "! app/main.tf:1"
	var fork strings.Builder
	for i := range 30 {
		fmt.Fprintf(&fork, "-- m%d/main.tf --\nmodule \"a\" { source = \"../m%d\" }\nmodule \"b\" { source = \"../m%[2]d\" }\n", i, i+1)
	}
	aliases := "a0: &a0 [x,x,x,x,x,x,x,x,x]\n"
	for i := range 12 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	examples := map[string]example{
		"a loop of locals":     {code: "read net local.a\nlocals {\n a = local.b\n b = try(local.a, \"x\")\n}", want: here, reason: "loop"},
		"a loop of modules":    {code: "module \"m\" { source = \"../m\" }\n-- m/main.tf --\nmodule \"m\" { source = \"../app\" }", want: "! m/main.tf:1", reason: "calls itself"},
		"a loop of links":      {code: "-- app/a.tf --\n-> b\n-- app/b --\n-> a.tf", want: "! app/a.tf:1", reason: "loop of symbolic links"},
		"a link that leaves":   {code: "-- app/a.tf --\n-> ../../a.tf", want: "! app/a.tf:1", reason: "outside the checkout"},
		"an absolute link":     {code: "-- app/a.tf --\n-> /app/main.tf", want: "! app/a.tf:1", reason: "outside the checkout"},
		"a module outside":     {code: `module "m" { source = "../../m" }`, want: here, reason: "outside the checkout"},
		"a file outside":       {code: `read net try(file("../../name"), "x")`, want: here, reason: "outside the checkout"},
		"a template in itself": {code: "read net templatefile(\"t\", {})\n-- app/t --\n${templatefile(\"t\", {})}", want: here, reason: "4,000 deep"},
		"a huge count":         {code: "data \"tfe_outputs\" \"net\" {\n count = 1e12\n workspace = \"net\"\n}", want: "net; " + here, reason: "10,000 instances"},
		"a huge range":         {code: `read net range(1e12)[0]`, want: here},
		"nested loops":         {code: `read net length(flatten([for a in range(999) : [for b in range(999) : [for c in range(999) : c]]]))`, want: here, reason: "2,000,000 steps"},
		"doubling text":        {code: chain(60, `"x"`, `"${X}${X}"`, "X"), want: here, reason: "too large"},
		"doubling lists":       {code: chain(60, `"x"`, `[X, X]`, "md5(jsonencode(X))"), want: here, reason: "2,000,000 steps"},
		"squaring":             {code: chain(60, `9`, `X * X`, "X"), want: here, reason: "too large"},
		"a long chain":         {code: chain(3000, `"x"`, `X`, "X"), want: here, reason: "4,000 deep"},
		"aliases in YAML":      {code: "read net length(yamldecode(file(\"y\")))\n-- app/y --\n" + aliases, want: here, reason: "too large"},
		"a large file":         {code: strings.Repeat("\n", tfcode.MaxFileSize+1), want: here, reason: "larger than 4 MB"},
		"deep JSON":            {code: "-- app/a.tf.json --\n" + strings.Repeat("[", 5000), want: "! app/a.tf.json:1", reason: "1,000 deep"},
		"many plain blocks":    {code: strings.Repeat("moved {\n from = a.b[-1]\n to = [a.c[0], -1]\n}\n", 1500)},
	}
	for _, expr := range []string{
		`"n${1e99999999}"`, `format("%d", "1e999999999")`, `format("%999999999s", "")`, `indent(999999999, "\n")`,
		`length(setproduct(range(999), range(999), range(999)))`, `replace(format("%99999s", ""), "", format("%99999s", ""))`,
	} {
		examples[expr] = example{code: "read net " + expr, want: here, reason: "too large"}
	}
	for _, opener := range []string{"(", "[", "!", "-", `"${`, "1?1:", "a[*]."} {
		examples["nested "+opener] = example{code: "read net " + strings.Repeat(opener, 3000), want: here, reason: "1,000 deep"}
	}
	check(t, examples)

	s := scanFiles(t, checkout("module \"m\" { source = \"../m0\" }\n"+fork.String()+"-- m30/main.tf --\n"), none)
	if s.Complete || !strings.Contains(fmt.Sprint(s.Unresolved), "2,000,000 steps") {
		t.Errorf("a billion modules gave %v", s.Unresolved)
	}
}

func FuzzScan(f *testing.F) {
	for _, expr := range []string{
		`"a-${var.v.k[0]}"`, `try(V.a, lookup(V, "b", null), can(V[*].c))`, `one([for k, v in { a = V } : v.id if k != ""])`,
		`format("%s-%03d", join(",", toset(["a", null])), length(merge({ a = 1 }, null)))`, `"%{for x in range(2)}${x}%{endfor}"`,
		`flatten([[V], tolist([1, "a"])])[0].x`, `zipmap(["a"], [V]).a.b`, `coalesce(null, "", element(concat([1], [V]), 3))`,
		`true && !false ? -1 % 0 : 1 / 0`, `{ for x in toset([null]) : x => x... }`, `yamldecode("a: &b [1]").a[0]`, `fileset(".", "*")`, `{ k = [V] }`,
	} {
		f.Add(expr, `object({ k = optional(list(any), ["x"]) })`, `{"output":{"j":{"value":"${local.l}"}}}`)
	}
	f.Fuzz(func(t *testing.T, expr, variableType, json string) {
		files := checkout(strings.NewReplacer("EXPR", strings.ReplaceAll(expr, "V", "data.tfe_outputs.a.values"), "TYPE", variableType).Replace(`read a "a"
read b local.l
locals { l = EXPR }
variable "v" {
  type    = TYPE
  default = {}
}
module "m" {
  source   = "./m"
  for_each = local.l
  v        = each.value
}
module "n" {
  source = "./m"
  v      = local.l
}
-- app/m/main.tf --
variable "v" { type = TYPE }
read c var.v
-- app/j.tf.json --
`) + json)
		for _, u := range scanFiles(t, files, none).Unresolved {
			if strings.Contains(u.Reason, "a fault in Weir") {
				t.Fatal(u)
			}
		}
	})
}
