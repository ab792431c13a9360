package check_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

var (
	consumers   = []string{"c0", "c1"}
	outputNames = []string{"a", "b", "c"}
	// The ways to declare an output and to use one. Every producer also has the output off, which is false.
	goodOutputs = []string{`value = "x"`, `value = local.on ? "x" : null`, "value = \"x\"\n  sensitive = true", `value = one(["x"])`}
	// Every producer also has the output m, an object that starts with the keys a and b.
	objects     = []string{`value = { a = 1, b = 2 }`, `value = { "a" = 1, "c" = 2 }`, `value = { b = 1 }`, `value = { a = 1, b = 2, c = 3 }`}
	nullOutputs = []string{`value = null`, `value = local.on ? null : "x"`, `value = one([])`, `value = try({}.x, null)`}
	useForms    = []string{
		`N.OUT`, `N["OUT"]`, `"${N.OUT}!"`, `true ? N.OUT : ""`, `[for i in [1] : N.OUT]`, `lookup(N, "OUT")`,
		`try(N.OUT, "")`, `lookup(N, "OUT", "")`, `false ? N.OUT : ""`, `can(N.OUT) ? N.OUT : ""`,
		`N.off ? N.OUT : ""`, `[for i in [1] : N.OUT if N.off]`, `"%{ if N.off }${N.OUT}%{ endif }"`,
	}
)

// estate is two producers, their declarations, and what the two consumers take from them. Each seed has its own producers.
type estate struct {
	seed      int
	producers [2]producer
	reads     []reading
}

type producer struct {
	// block is the name of its tfe_workspace, and movedFrom an earlier one that a moved block names.
	name, block, movedFrom string
	outputs                map[string]string
	global, deleted        bool
	// replaced says that its block was renamed with no moved block, so that it starts again with no state.
	replaced bool
	list     []string
}

type reading struct {
	consumer, producer string
	uses               []string
	// guardedBy, if set, is the index of the read whose output off is the count of this one.
	guardedBy *int
}

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

func use(r *rand.Rand, output string) string {
	return strings.ReplaceAll(pick(r, useForms), "OUT", output)
}

func keyUse(r *rand.Rand, key string) string {
	return strings.ReplaceAll(pick(r, []string{`N.m.KEY`, `N.m["KEY"]`, `try(N.m.KEY, 0)`, `N.off ? N.m.KEY : 0`}), "KEY", key)
}

// newEstate makes one in which every plan works.
func newEstate(seed int) (estate, *rand.Rand) {
	r, e := rand.New(rand.NewPCG(uint64(seed), 25)), estate{seed: seed}
	for i := range e.producers {
		p := producer{name: fmt.Sprintf("s%d-p%d", seed, i), block: fmt.Sprint("p", i), global: r.IntN(3) == 0}
		p.outputs = map[string]string{"a": pick(r, goodOutputs), "b": pick(r, goodOutputs), "m": objects[0]}
		for _, consumer := range consumers {
			if r.IntN(3) > 0 {
				p.list = append(p.list, consumer)
				e.reads = append(e.reads, reading{consumer: consumer, producer: p.name, uses: []string{use(r, "a"), use(r, pick(r, outputNames[:2])), keyUse(r, "a")}})
			}
		}
		e.producers[i] = p
	}
	return e, r
}

func (e *estate) mutate(r *rand.Rand) {
	p, consumer, output := &e.producers[r.IntN(2)], pick(r, consumers), pick(r, outputNames)
	read := &reading{}
	if len(e.reads) > 0 {
		read = &e.reads[r.IntN(len(e.reads))]
	}
	switch r.IntN(17) {
	case 14, 15:
		p.outputs["m"] = pick(r, objects)
	case 16:
		read.uses = append(read.uses, keyUse(r, output))
	case 0:
		delete(p.outputs, output)
	case 1:
		p.outputs[output] = pick(r, nullOutputs)
	case 2:
		p.outputs[output] = pick(r, goodOutputs)
	case 3:
		read.uses = append(read.uses, use(r, output))
	case 4:
		read.uses = nil
	case 5, 6:
		// One read of each pair is enough, and a second would hide which of them is new.
		name := pick(r, []string{p.name, p.name, p.name, "empty", "missing"})
		if !slices.ContainsFunc(e.reads, func(other reading) bool { return other.consumer == consumer && other.producer == name }) {
			e.reads = append(e.reads, reading{consumer: consumer, producer: name, uses: []string{use(r, output)}})
		}
	case 7:
		if i := slices.IndexFunc(e.reads, func(other reading) bool { return other.consumer == consumer && other.guardedBy == nil }); i >= 0 {
			e.reads = append(e.reads, reading{consumer: consumer, producer: pick(r, []string{"empty", "missing"}), guardedBy: &i})
		}
	case 8:
		p.global, p.list = false, slices.DeleteFunc(p.list, func(name string) bool { return name == consumer })
	case 9:
		p.list = append(p.list, consumer)
	case 10:
		p.global = !p.global
	case 11:
		p.deleted = true
	case 12:
		was, follow := p.name, r.IntN(2) == 0
		p.name += "x"
		for i := range e.reads {
			if e.reads[i].producer == was && (follow || r.IntN(2) == 0) {
				e.reads[i].producer = p.name
			}
		}
	case 13:
		if p.movedFrom == "" && !p.replaced {
			p.replaced = r.IntN(2) == 0
			if !p.replaced {
				p.movedFrom = p.block
			}
			p.block += "_new"
		}
	}
}

func (p producer) code(prefix string) string {
	code := fmt.Sprintf("output %q { value = false }\n", prefix+"off")
	for _, name := range slices.Sorted(maps.Keys(p.outputs)) {
		code += fmt.Sprintf("output %q {\n  %s\n}\n", prefix+name, p.outputs[name])
	}
	return code
}

const on = "locals { on = true }\n"

func (e *estate) consumerCode(consumer, host string) string {
	code := on
	for i, read := range e.reads {
		if read.consumer != consumer {
			continue
		}
		count := ""
		if read.guardedBy != nil {
			count = fmt.Sprintf("count = data.terraform_remote_state.r%d.outputs.off ? 1 : 0", *read.guardedBy)
		}
		code += fmt.Sprintf("data \"terraform_remote_state\" \"r%d\" {\n  %s\n  backend = \"remote\"\n"+
			"  config = { hostname = %q, organization = \"acme\", workspaces = { name = %q } }\n}\n", i, count, host, read.producer)
		for n, form := range read.uses {
			if read.guardedBy == nil {
				code += fmt.Sprintf("resource \"terraform_data\" \"u%d_%d\" { input = %s }\n", i, n, strings.ReplaceAll(form, "N", fmt.Sprintf("data.terraform_remote_state.r%d.outputs", i)))
			}
		}
	}
	return code
}

// files is the estate as a repository, with a folder for each workspace.
func (e *estate) files(host string) map[string]string {
	files, platform := map[string]string{}, ""
	for _, consumer := range consumers {
		files[consumer+"/main.tf"] = e.consumerCode(consumer, host)
		platform += fmt.Sprintf("data \"tfe_workspace\" %q { name = %[1]q }\n", consumer)
	}
	for i, p := range e.producers {
		files[fmt.Sprintf("s%d-p%d/main.tf", e.seed, i)] = on + p.code("")
		if p.deleted {
			continue
		}
		sharing := "global_remote_state = true"
		if !p.global {
			sharing = "global_remote_state = false\n  remote_state_consumer_ids = ["
			for _, consumer := range p.list {
				sharing += "data.tfe_workspace." + consumer + ".id, "
			}
			sharing += "]"
		}
		platform += fmt.Sprintf("resource \"tfe_workspace\" %q {\n  name = %q\n  %s\n}\n", p.block, p.name, sharing)
		if p.movedFrom != "" {
			platform += fmt.Sprintf("moved {\n  from = tfe_workspace.%s\n  to = tfe_workspace.%s\n}\n", p.movedFrom, p.block)
		}
	}
	files["platform/main.tf"] = platform
	return files
}

// load gives a simulator the producers, as they are once their declarations are applied.
func (e *estate) load(sim *hcpsimtest.Sim) {
	for i, p := range e.producers {
		w := hcpsim.Workspace{Name: p.name, Consumers: slices.Compact(slices.Sorted(slices.Values(p.list))), State: &hcpsim.State{}}
		w.Repository, w.WorkingDirectory = "acme/infra", fmt.Sprintf("s%d-p%d", e.seed, i)
		if p.global {
			w.Sharing, w.Consumers = hcpsim.Global, nil
		}
		if p.replaced {
			w.State = nil
		}
		if !p.deleted {
			sim.Add(w)
		}
	}
}

// failingPlans applies the producers of all estates with the real Terraform, and then plans each consumer, with a module for each seed.
func failingPlans(t *testing.T, sim *hcpsimtest.Sim, estates []estate) map[string]string {
	producers, code := terraformtest.New(t), on
	for _, e := range estates {
		e.load(sim)
		for _, p := range e.producers {
			code += p.code(p.name + "_")
		}
	}
	producers.Write("main.tf", code)
	outputs := map[string][]string{}
	for key, output := range gjson.GetBytes(producers.Apply(), "outputs").Map() {
		producer, name, _ := strings.Cut(key, "_")
		outputs[producer] = append(outputs[producer], fmt.Sprintf("%q:%s", name, output.Raw))
	}
	for _, e := range estates {
		for _, p := range e.producers {
			if !p.deleted && !p.replaced {
				sim.PutState(p.name, fmt.Appendf(nil, `{"version":4,"terraform_version":"1.5.0","serial":1,"lineage":"l","outputs":{%s},"resources":[]}`, strings.Join(outputs[p.name], ",")))
			}
		}
	}
	failing := map[string]string{}
	for _, consumer := range consumers {
		dir, calls := terraformtest.New(t), ""
		dir.RunsAs(sim, consumer)
		for _, e := range estates {
			dir.Write(fmt.Sprint(e.seed, "/main.tf"), e.consumerCode(consumer, sim.Host))
			calls += fmt.Sprintf("module \"s%d\" { source = \"./%[1]d\" }\n", e.seed)
		}
		dir.Write("main.tf", calls)
		if out, err := dir.Run("get"); err != nil {
			t.Fatalf("terraform get: %v\n%s", err, out)
		}
		out, _ := dir.Run("plan", "-input=false", "-json")
		for _, d := range gjson.Get(out, `..#(diagnostic.severity=="error")#.diagnostic`).Array() {
			if seed, _, found := strings.Cut(d.Get("range.filename").Str, "/"); found {
				failing[seed+" "+consumer] = d.Get("summary").Str + ": " + d.Get("detail").Str
			}
		}
		// The error of a read has no position, but the read is then never reported as complete.
		completed := gjson.Get(out, `..#(type=="apply_complete")#.hook.resource.addr`).Raw
		for _, read := range gjson.Get(out, `..#(type=="apply_start")#.hook.resource`).Array() {
			if address := read.Get("addr").Str; !strings.Contains(completed, strconv.Quote(address)) {
				failing[strings.TrimPrefix(read.Get("module").Str, "module.s")+" "+consumer] = address + " could not be read"
			}
		}
	}
	return failing
}

func TestAVerdictHasAnErrorExactlyWhereTerraformFails(t *testing.T) {
	t.Parallel()
	const seeds = 200
	today, applied := hcpsimtest.Start(t, hcpsim.Options{}), hcpsimtest.StartTLS(t, hcpsim.Options{})
	for _, sim := range []*hcpsimtest.Sim{today, applied} {
		sim.Add(inRepository("c0"), inRepository("c1"), inRepository("platform"), hcpsim.Workspace{Name: "empty", Sharing: hcpsim.Global})
	}
	var before, after []estate
	for seed := range seeds {
		old, _ := newEstate(seed)
		changed, r := newEstate(seed)
		for range 1 + r.IntN(3) {
			changed.mutate(r)
		}
		old.load(today)
		before, after = append(before, old), append(after, changed)
	}
	failing := failingPlans(t, applied, after)

	snap := take(t, today, applied.Host)
	errors := map[verdict.Code]int{}
	for seed := range seeds {
		c := verdict.Case{Base: scanAll(t, before[seed].files(applied.Host)), Scans: scanAll(t, after[seed].files(applied.Host))}
		if err := check.Fetch(t.Context(), snap, c, false); err != nil {
			t.Fatal(err)
		}
		v := judge(t, snap, c)
		for _, consumer := range consumers {
			i := slices.IndexFunc(v.Problems, func(p verdict.Problem) bool { return p.Severity == verdict.Error && p.Consumer.Name == consumer })
			if why := failing[fmt.Sprint(seed, " ", consumer)]; (i >= 0) != (why != "") {
				t.Errorf("seed %d: Terraform says of %s: %q\n%s\nbefore: %+v\nafter: %+v", seed, consumer, why, v.Markdown(verdict.Display{All: true}), before[seed], after[seed])
			} else if i >= 0 {
				errors[v.Problems[i].Code]++
			}
		}
	}
	if t.Logf("%d of %d plans fail: %v", len(failing), 2*seeds, errors); len(errors) < 7 {
		t.Error("the seeds do not bring about every kind of error")
	}
}
