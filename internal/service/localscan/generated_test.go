package localscan_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 1, "how many generated configurations Terraform judges")

// generator writes a root module of reads whose names are computed, and whose outputs travel before they are used.
type generator struct {
	*rand.Rand
	code  strings.Builder
	names int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// declare writes a block in which ID stands for a new name, and returns reference with the same name in it.
func (g *generator) declare(block, reference string) string {
	g.names++
	named := strings.NewReplacer("ID", fmt.Sprint("n", g.names))
	g.code.WriteString(named.Replace(block) + "\n")
	return named.Replace(reference)
}

// wrap returns an expression with the value of x.
func (g *generator) wrap(x string) string {
	for range g.IntN(4) {
		switch g.IntN(6) {
		case 0:
			x = g.declare("locals { ID = "+x+" }", "local.ID")
		case 1:
			x = g.declare("module \"ID\" {\n source = \"./pass\"\n in = "+x+"\n}", "module.ID.out")
		case 2:
			x = g.declare("module \"ID\" {\n source = \"./pass\"\n for_each = { k = "+x+" }\n in = [each.value]\n}", `module.ID["k"].out[0]`)
		default:
			x = strings.ReplaceAll(g.pick(
				`[0, X][1]`, `{ k = X }.k`, `one([X][*])`, `merge({ k = 1 }, { k = X })["k"]`, `values({ k = X })[0]`, `try({}.k, X)`,
				`lookup({}, "k", X)`, `[for v in [X] : v][0]`, `{ for k, v in { a = X } : upper(k) => v }.A`, `flatten([[], [[{ k = X }]]])[0].k`,
				`element(concat([X], []), 2)`, `(var.on ? X : null)`, `zipmap(["k"], [X]).k`, `tolist([X])[0]`, `coalesce(null, X)`,
			), "X", x)
		}
	}
	return x
}

func (g *generator) condition() string {
	return g.wrap(g.pick("var.on", "!var.on", `startswith(var.env, "pr")`, `contains(["dev"], var.env)`, `can(regex("^d", var.env))`, `length(var.env) > 3 && var.on`))
}

func (g *generator) name() string {
	n := g.IntN(len(producers))
	return g.wrap(g.pick(
		fmt.Sprintf(`"p%d"`, n), fmt.Sprintf(`format("p%%d", %d)`, n), fmt.Sprintf(`"p${(length(var.env) + %d) %% 4}"`, n),
		fmt.Sprintf(`replace("${var.env}-%d", "/rod-/", "")`, n), fmt.Sprintf(`(var.env == "dev" ? "p0" : "p%d")`, n),
	))
}

func (g *generator) read() {
	block := func(meta, name string) string {
		return "data \"terraform_remote_state\" \"ID\" {\n " + meta + "\n READ(" + name + ")\n}"
	}
	var list string
	switch g.IntN(3) {
	case 0:
		list = g.declare(block("", g.name()), "[data.terraform_remote_state.ID]")
	case 1:
		list = g.declare(block("count = "+g.condition()+" ? 1 : 0", g.name()), "data.terraform_remote_state.ID")
	default:
		list = g.declare(block("for_each = toset(["+g.name()+", "+g.name()+"])", "each.key"), "values(data.terraform_remote_state.ID)")
	}
	for range 1 + g.IntN(3) {
		use := strings.NewReplacer("O", g.pick(outputs...), "C", g.condition()).Replace(g.pick(
			`o.O`, `o["O"]`, `lookup(o, "O")`, `lookup(o, "O", "")`, `try(o.O, "")`, `can(o.O)`, `"x${o.O}"`, `C ? o.O : ""`, `[o][*].O`,
		))
		g.declare(fmt.Sprintf("output \"ID\" { value = [for o in %s : %s] }", g.wrap("["+g.wrap(list)+"[*].outputs]")+"[0]", use), "")
	}
}

func TestTerraformAgreesOnGeneratedCode(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tr, g := newTrial(t), &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			for range 20 {
				g.read()
			}
			tr.code("main.tf", g.code.String())
			tr.code("variables.tf", "variable \"on\" { default = true }\nvariable \"env\" { default = \"prod\" }\n")
			tr.code("pass/main.tf", "variable \"in\" {}\noutput \"out\" { value = var.in }\n")
			tr.judge()
			if t.Failed() {
				t.Log(g.code.String())
			}
		})
	}
}
