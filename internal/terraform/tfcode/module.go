package tfcode

import (
	"cmp"
	"path/filepath"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Module is one instance of a module: a folder's code with the values that one call gives it.
type Module struct {
	*Folder
	// Call is the instance of the module block that made it, or nil for the root module.
	Call *Instance

	run        *run
	node       *node
	env        *env
	named      map[string]*thunk
	expansions map[*Block]*expansion
	followed   map[*Block]carrying
}

func newModule(r *run, n *node, call *Instance) *Module {
	m := &Module{
		Folder: n.folder, Call: call, run: r, node: n,
		named: map[string]*thunk{}, expansions: map[*Block]*expansion{}, followed: map[*Block]carrying{},
	}
	m.env = &env{module: m}
	return m
}

// Instance is one instance of a block under count or for_each, or the only one.
type Instance struct {
	Module *Module
	Block  *Block
	// Address is complete, as in module.db.tfe_workspace.app["qa"]. An unknown key is left out.
	Address string
	// Key is a number under count, a string under for_each, unknown if those are, and null otherwise.
	Key cty.Value

	env   *env
	child *Module
	usage usage
}

type expansion struct {
	instances []*Instance
	// shape is list under count, object under for_each, and plain for a single instance.
	shape kind
	// why is set where the instances are not known.
	why string
}

// Instances returns a block's instances. Where count or for_each is unknown, one with an unknown Key stands for
// them all, and why is the reason.
func (m *Module) Instances(b *Block) (instances []*Instance, why string) {
	x := m.expand(b)
	return x.instances, x.why
}

func (m *Module) expand(b *Block) *expansion {
	if x := m.expansions[b]; x != nil {
		return x
	}
	m.expansions[b] = &expansion{why: whyLoop}
	x := &expansion{shape: plain}
	count, forEach := b.Body.Attributes["count"], b.Body.Attributes["for_each"]
	switch {
	case b.Type == "locals" || count == nil && forEach == nil:
		x.instances = []*Instance{m.instance(b, cty.NullVal(cty.DynamicPseudoType), m.env)}
	case count != nil:
		m.count(b, count.Expr, x)
	default:
		m.forEach(b, forEach.Expr, x)
	}
	m.expansions[b] = x
	return x
}

// instanceCost is in steps. It bounds the memory of instances, and of the modules that they make.
const instanceCost = 20

func (m *Module) count(b *Block, expr hclsyntax.Expression, x *expansion) {
	add := func(index cty.Value) {
		count := &value{kind: object, keys: []string{"index"}, items: []*thunk{ready(plainValue(index, x.why))}}
		x.instances = append(x.instances, m.instance(b, index, m.env.with("count", ready(count))))
	}
	v := m.run.eval(expr, m.env)
	n, ok := v.whole()
	x.shape = list
	switch {
	case !ok:
		x.why = unusable(v, expr.Range()).why
	case n > MaxInstances || !m.run.spend(n*instanceCost):
		x.why = cmp.Or(m.run.stopped, whyInstances)
	default:
		for i := range n {
			add(cty.NumberIntVal(int64(i)))
		}
		return
	}
	add(cty.UnknownVal(cty.Number))
}

func (m *Module) forEach(b *Block, expr hclsyntax.Expression, x *expansion) {
	v := m.run.eval(expr, m.env)
	entries, unsure := m.run.entries(v, expr.Range())
	x.shape = object
	switch {
	case unsure != nil:
		x.why = unsure.why
	case len(entries) > MaxInstances || !m.run.spend(len(entries)*instanceCost):
		x.why = cmp.Or(m.run.stopped, whyInstances)
	case len(entries) > 0 && (entries[0].key.cty.Type() != cty.String || entries[len(entries)-1].key.isNull()) && b.Type != "import":
		x.why = failure(expr.Range()).why
	}
	if x.why != "" {
		entries = []entry{{unknownValue(x.why), m.run.anyElement(v, false)}}
	}
	for _, en := range entries {
		key := cty.UnknownVal(cty.String)
		if en.key.kind == plain {
			key = en.key.cty
		}
		x.instances = append(x.instances, m.instance(b, key, m.env.with("each", en.object())))
	}
}

func (m *Module) instance(b *Block, key cty.Value, e *env) *Instance {
	address := m.addressOf(b)
	if key.IsKnown() && !key.IsNull() {
		address += "[" + keyText(key) + "]"
	}
	m.run.spend(len(address) / 64)
	return &Instance{Module: m, Block: b, Address: address, Key: key, env: e}
}

func keyText(key cty.Value) string {
	if key.Type() == cty.Number {
		i, _ := key.AsBigFloat().Int64()
		return strconv.FormatInt(i, 10)
	}
	return string(hclwrite.TokensForValue(key).Bytes())
}

func (m *Module) addressOf(b *Block) string {
	if m.Call == nil || b.Address == "" {
		return b.Address
	}
	return m.Call.Address + "." + b.Address
}

// Child returns the module that a module block calls. Where its code cannot be found it is nil, and why says so.
func (in *Instance) Child() (child *Module, why string) {
	n := in.Module.run.child(in.Module.node, in.Block)
	if in.child == nil && n.folder != nil {
		in.child = newModule(in.Module.run, n, in)
	}
	return in.child, n.why
}

// Attr evaluates one of the block's arguments, which is null if it is left out. why is set unless it is wholly known.
func (in *Instance) Attr(name string) (v cty.Value, why string) {
	return in.Module.run.export(in.argument(name))
}

// Eval evaluates an expression in the instance's scope. why is set unless the result is wholly known.
func (in *Instance) Eval(expr hclsyntax.Expression) (v cty.Value, why string) {
	return in.Module.run.export(in.Module.run.eval(expr, in.env))
}

func (r *run) export(v *value) (cty.Value, string) {
	var s solid
	result := r.solidify(v, &s)
	if result.IsWhollyKnown() {
		return result, ""
	}
	return result, cmp.Or(s.why, whyRun)
}

func (in *Instance) argument(name string) *value {
	if a := in.Block.Body.Attributes[name]; a != nil {
		return in.Module.run.eval(a.Expr, in.env)
	}
	return plainValue(cty.NullVal(cty.DynamicPseudoType), "")
}

// attribute is an attribute of a resource. Only the names that its provider keeps as written are known.
func (in *Instance) attribute(name, why string) *value {
	if a := in.Block.Body.Attributes[name]; a != nil && keptAsWritten(in.Block, name) {
		v := in.Module.run.force(in.Module.remember(in.Address+"."+name, func() *thunk { return &thunk{expr: a.Expr, env: in.env, named: true} }))
		if _, ok := v.text(); ok {
			return v
		} else if v.kind == unknown {
			why = v.why
		}
	}
	return &value{why: why, of: in, attr: name}
}

func (m *Module) remember(key string, build func() *thunk) *thunk {
	t := m.named[key]
	if t == nil {
		t = build()
		m.named[key] = t
	}
	return t
}

// path is path.module: the way from the root module's folder to this one.
func (m *Module) path() *value {
	relative, err := filepath.Rel(m.run.Dir, m.Dir)
	if err != nil {
		return failure(hcl.Range{Filename: m.Dir})
	}
	return textValue(filepath.ToSlash(relative))
}
