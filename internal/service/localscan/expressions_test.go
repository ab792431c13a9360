package localscan_test

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/terraform/tfcode"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

var (
	expressionSeed  = flag.Uint64("expression-seed", 1, "the seed of the generated expressions")
	expressionCount = flag.Int("expression-count", 1500, "how many expressions to generate")
)

// grammar gives the forms of each kind of expression. In a form, <kind> stands for an expression of that kind.
// The forms before "" have no such holes. The kinds are text, number, bool, sequence, mapping and any.
var grammar = map[string][]string{
	"t": {
		`"a"`, `"b"`, `"z"`, `""`, `"1"`, `"true"`, `"a-b"`, `" Äb/c.tf\n"`, `var.text`, `local.m.a`, "",
		`"${<t>}-${<n>}"`, `"%{if <b>}${<t>}%{else}x%{endif}"`, `"%{for x in <s>}${x},%{endfor}"`, `chomp(<t>)`, `format("%s-%03d", <t>, <n>)`,
		`format("%v", <a>)`, `indent(2, <t>)`, `join("-", <s>)`, `lower(<t>)`, `upper(<t>)`, `title(<t>)`, `regex("[a-z]+", <t>)`, `strrev(<t>)`,
		`substr(<t>, <n>, <n>)`, `trim(<t>, "a ")`, `trimprefix(<t>, <t>)`, `trimsuffix(<t>, <t>)`, `trimspace(<t>)`, `basename(<t>)`, `dirname(<t>)`,
		`formatdate("YYYY-MM", timeadd("2020-01-02T03:04:05Z", "${<n>}h"))`, `urlencode(<t>)`, `replace(<t>, <t>, <t>)`, `replace(<t>, "/(.)-(.)/", "$2$1")`,
		`tostring(<a>)`, `jsonencode(<a>)`, `yamlencode(<a>)`, `base64encode(<t>)`, `base64decode(base64encode(<t>))`, `base64decode(<t>)`, `md5(<t>)`, `sha1(<t>)`,
		`sha256(<t>)`, `sha512(<t>)`, `base64sha256(<t>)`, `base64sha512(<t>)`, `coalesce(<t>, <t>)`, `file("config/a/${<t>}.yaml")`, `nonsensitive(<t>)`,
		`templatefile("name.tftpl", { name = <a> })`, `templatestring(local.template, { name = <t> })`, `nonsensitive(sensitive(<t>))`,
	},
	"n": {
		`0`, `1`, `2`, `10`, `-1`, `1.5`, `var.number`, "",
		`(<n> + <n>)`, `(<n> - <n>)`, `(<n> * <n>)`, `(<n> / 4)`, `(<n> % 3)`, `(-<n>)`, `abs(<n>)`, `ceil(<n>)`, `floor(<n>)`, `log(8, 2)`, `max(<n>, <n>)`,
		`min(<s>...)`, `parseint(<t>, 16)`, `pow(<n>, 2)`, `signum(<n>)`, `length(<a>)`, `length(<s>)`, `index(<s>, <a>)`, `sum(<s>)`, `tonumber(<a>)`,
		`timecmp("2026-01-01T00:00:00Z", timeadd("2026-01-01T00:30:00+01:00", "${<n>}h"))`,
	},
	"b": {
		`true`, `false`, `true`, `false`, `var.bool`, "",
		`(<a> == <a>)`, `(<s> == <s>)`, `(<m> != <m>)`, `(<a> != null)`, `(<n> < <n>)`, `(<n> >= <n>)`, `(<b> && <b>)`, `(<b> || <b>)`, `!<b>`, `can(<a>)`, `can(<s>)`,
		`startswith(<t>, <t>)`, `endswith(<t>, <t>)`, `strcontains(<t>, <t>)`, `contains(<s>, <a>)`, `contains(<s>, <t>)`, `alltrue([<b>, <a>])`, `anytrue([<b>, <b>])`,
		`alltrue(<s>)`, `anytrue(<s>)`, `tobool(<a>)`, `fileexists("config/${<t>}")`, `fileexists("config/a/${<t>}.yaml")`,
	},
	"s": {
		`[]`, `["b", "a", "b"]`, `[10, 2]`, `[1, "a"]`, `tolist(["a", "z"])`, `tolist([2, 1])`, `toset(["b", "a"])`, `toset([10, 2])`, `var.list`, `var.set`, `local.long`,
		`fileset("config/*", "*.yaml")`, `fileset("config", "**")`, `fileset(".", "config/{a,b}/?.yaml")`, `fileset("config/a", "../b/*")`, `fileset("none", "*")`, "",
		`[<a>]`, `[<a>, <a>]`, `[<t>, <t>]`, `[<n>, <n>]`, `[<m>, <m>]`, `[<s>, <s>]`, `[for k in <s> : local.m[k]]`, `[for k, v in <s> : [k, v]]`,
		`[for k, v in <m> : v if <b>]`, `[for v in <s> : <a> if v != "a"]`, `<a>[*]`, `<s>[*]`, `[<m>, <m>][*].a`, `formatlist("%s-%s", <s>, <t>)`, `regexall("[a-z]", <t>)`,
		`split("-", <t>)`, `chunklist(<s>, 2)`, `coalescelist(<s>, <s>)`, `compact(<s>)`, `concat(<s>, <s>)`, `distinct(<s>)`, `flatten([<s>, <a>])`, `keys(<m>)`,
		`values(<m>)`, `range(<n>)`, `reverse(<s>)`, `setintersection(<s>, <s>)`, `setproduct(<s>, ["a", "b"])`, `setsubtract(<s>, <s>)`, `setunion(<s>, <s>)`,
		`slice(<s>, 0, <n>)`, `sort(<s>)`, `matchkeys(<s>, <s>, <s>)`, `matchkeys(["i", "j"], [<a>, <a>], <s>)`, `tolist(<s>)`, `toset(<s>)`, `csvdecode("a,b\n${<n>},2")`,
	},
	"m": {
		`{}`, `{ a = 1 }`, `{ a = "x", b = 2 }`, `tomap({ a = "x" })`, `tomap({ b = 1 })`, `tomap({ a = toset(["a"]) })`, `local.m`, `var.map`, "",
		`{ a = <a> }`, `{ a = <a>, b = <a> }`, `{ a = <n>, b = <t> }`, `{ (<t>) = <a>, a = <a> }`, `{ for v in <s> : v => <a> }`, `{ for k, v in <m> : <t> => v... }`,
		`merge(<m>, <m>)`, `merge(<s>...)`, `zipmap(["a", "b"], <s>)`, `zipmap(<s>, <s>)`, `transpose({ a = <s>, b = <s> })`, `tomap(<m>)`,
	},
	"a": {
		`null`, `local.m.z`, `"a"`, `1`, `true`, "",
		`<t>`, `<n>`, `<b>`, `<s>`, `<m>`, `<t>`, `<n>`, `<s>`, `<m>`, `<s>[0]`, `<s>[<n>]`, `<m>.a`, `<m>[<t>]`, `element(<s>, <n>)`, `one(<s>)`, `lookup(<m>, <t>)`,
		`lookup(<m>, "a", <a>)`, `lookup(<m>, "z", <a>)`, `coalesce(<a>, <a>)`, `jsondecode(jsonencode(<a>))`, `yamldecode(yamlencode(<a>))`, `(<b> ? <n> : <t>)`,
	},
}

var hole = regexp.MustCompile(`<[tnbsma]>`)

type expressionMaker struct{ *rand.Rand }

func (g expressionMaker) fill(form string, depth int) string {
	return hole.ReplaceAllStringFunc(form, func(kind string) string {
		forms := grammar[kind[1:2]]
		simple := 0
		for forms[simple] != "" {
			simple++
		}
		// Parentheses keep 1[0] and 1.a from being read as numbers.
		switch roll := g.IntN(10); {
		case depth == 0 || roll < 2:
			return "(" + forms[g.IntN(simple)] + ")"
		case roll < 4:
			return g.fill("(<b> ? "+kind+" : "+kind+")", depth-1)
		case roll < 5:
			return g.fill("try("+kind+", "+kind+")", depth-1)
		}
		return g.fill("("+forms[simple+1+g.IntN(len(forms)-simple-1)]+")", depth-1)
	})
}

// generateExpressions gives each form twice with plain operands, and then nests them at random.
func generateExpressions(seed uint64, n int) (all []string) {
	g := expressionMaker{rand.New(rand.NewPCG(seed, 0))}
	for _, kind := range strings.Split("tnbsma", "") {
		for _, form := range grammar[kind] {
			if form != "" {
				all = append(all, g.fill(form, 0), g.fill(form, 1))
			}
		}
	}
	for len(all) < n {
		all = append(all, g.fill("<"+string("tnbbssmmaa"[g.IntN(10)])+">", 1+g.IntN(3)))
	}
	return all
}

// The scan cannot read variables, so it knows none of these.
const expressionSetting = `
variable "text" { default = "b" }
variable "number" { default = 1 }
variable "bool" { default = true }
variable "list" {
  type    = list(string)
  default = ["z", "a"]
}
variable "set" {
  type    = set(string)
  default = ["a", "1"]
}
variable "map" {
  type    = map(string)
  default = { a = "1" }
}
locals {
  m        = { a = "x", b = "y" }
  long     = [for i in range(40) : ["a", "b", "k${i}"][i % 3]]
  template = "<$${name}>"
}
`

// console has Terraform evaluate a list of strings. Base64 spares reading its own way of quoting.
// An element that Terraform itself leaves unknown, as it does for some calls with a null, is empty.
func console(t *testing.T, dir *terraformtest.Dir, list string) (results []string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "terraform", "console", "-no-color")
	cmd.Dir, cmd.Env, cmd.Stdin = dir.Path, dir.Env, strings.NewReader("[for s in "+list+" : base64encode(s)]\n")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("terraform console: %v\n%.3000s", err, printed)
	}
	for _, line := range regexp.MustCompile(`(?m)^  (?:"(.*)"|\(known after apply\)),$`).FindAllSubmatch(printed, -1) {
		results = append(results, string(must(base64.StdEncoding.DecodeString(string(line[1])))))
	}
	return results
}

// A value may be unknown to Weir, but never different. That also goes for whether an expression fails.
func TestTerraformAgreesOnExpressions(t *testing.T) {
	t.Parallel()
	written := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/expressions.txt")))), "\n")
	all := slices.Concat(written, generateExpressions(*expressionSeed, *expressionCount))
	for _, name := range tfcode.Functions() {
		// Any hole may become a try. The Terraform that these tests run may be older than convert.
		if name != "convert" && name != "try" && !strings.Contains(fmt.Sprint(grammar), name+"(") {
			t.Errorf("no expression calls %s", name)
		}
	}
	var caught, bare strings.Builder
	for i, expr := range all {
		fmt.Fprintf(&caught, "try(jsonencode([%s]), \"error\"),\n", expr)
		fmt.Fprintf(&bare, "output \"caught%d\" { value = local.results[%[1]d] }\noutput \"bare%[1]d\" { value = jsonencode([%s]) }\n", i, expr)
	}
	dir := terraformtest.New(t)
	dir.Write("main.tf", expressionSetting+"locals {\nresults = [\n"+caught.String()+"]\n}\n")
	dir.Write("name.tftpl", "${jsonencode(name)}")
	for _, name := range []string{"config/a/a.yaml", "config/a/b.yaml", "config/b/z.yaml", "config/top.yaml"} {
		dir.Write(name, name)
	}
	results := console(t, dir, "local.results")
	equal(t, "the number of results", len(results), len(all))

	dir.Write("outputs.tf", bare.String())
	loader := tfcode.NewLoader(os.DirFS(dir.Path))
	var valid, known int
	for i, want := range results {
		root := loader.Open(t.Context(), tfcode.Options{Dir: "."})
		for _, form := range []string{"caught", "bare"} {
			if want == "" || form == "bare" && want == "error" {
				continue
			}
			instances, _ := root.Instances(root.Block(fmt.Sprint("output.", form, i)))
			v, why := instances[0].Attr("value")
			switch {
			case why == "" && v.AsString() != want:
				t.Errorf("%s, %s\n got %.200s\nwant %.200s", form, all[i], v.AsString(), want)
			case why != "" && i < len(written):
				t.Errorf("%s, %s is unknown: %s", form, all[i], why)
			case form == "bare" && !strings.Contains(all[i], "var."):
				valid++
				if why == "" {
					known++
				}
			}
		}
	}
	t.Logf("%d expressions; %d are valid and need no variable, and Weir knows %d of those", len(all), valid, known)
	if known < valid*9/10 || valid < len(all)/4 {
		t.Errorf("Weir knows only %d of %d valid expressions", known, valid)
	}
}
