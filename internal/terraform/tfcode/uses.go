package tfcode

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var (
	// inert holds the arguments that name things and take no value from them.
	inert = map[string]bool{"depends_on": true, "provider": true, "providers": true, "count": true, "for_each": true, "to": true}
	// inertInLifecycle holds the same for a lifecycle block.
	inertInLifecycle = map[string]bool{"ignore_changes": true, "replace_triggered_by": true}
)

// findUses traces every expression of the module, and of those that it calls, that can take an output from a read.
func (m *Module) findUses() {
	r, t := m.run, tracer{run: m.run, conditional: m.Call.mayNotExist()}
	r.spend(len(m.Blocks) / 4)
	for b := range m.allBlocks() {
		r.at = &Instance{Module: m, Block: b, Address: m.addressOf(b)}
		if b.Type == "terraform" || b.Type == "moved" || b.Type == "removed" || !m.follows(b) {
			continue
		}
		if b.Type == "locals" {
			for _, a := range inOrder(b.Body.Attributes) {
				if m.locals[a.Name] == a {
					t.trace(a.Expr, m.env)
				}
			}
			continue
		}
		for _, name := range []string{"count", "for_each"} {
			if a := b.Body.Attributes[name]; a != nil {
				t.trace(a.Expr, m.env)
				r.lose(a.Expr, m.env, false)
			}
		}
		for _, in := range m.expand(b).instances {
			t.instance(in)
		}
	}
}

func (t tracer) instance(in *Instance) {
	if !t.spend(1) {
		return
	}
	t = t.when(in.mayNotExist())
	b := in.Block
	child, _ := in.Child()
	for _, a := range inOrder(b.Body.Attributes) {
		if inert[a.Name] && (a.Name != "to" || b.Type == "import") {
			continue
		}
		t.trace(a.Expr, in.env)
		switch {
		case b.Type == "output" && in.Module.Call != nil:
		case child == nil || len(child.Faults) > 0:
			t.lose(a.Expr, in.env, true)
		case t.mayCarry(a.Expr, in.env):
			if variable := child.Block("var." + a.Name); variable != nil {
				declared := t.typeOf(variable)
				t.required(t.eval(a.Expr, in.env), declared, a.Expr.Range())
			}
		}
	}
	for _, n := range b.Body.Blocks {
		if b.Type != "check" || n.Type != "data" {
			t.nested(n, in.env)
		}
	}
	if child != nil {
		child.findUses()
	}
}

// required records the outputs that a variable's type demands of the value that is passed to it.
func (t tracer) required(v *value, declared cty.Type, at hcl.Range) {
	if !t.holds(v) {
		return
	}
	switch {
	case declared.IsObjectType():
		for name, inner := range declared.AttributeTypes() {
			use := t
			use.optional = declared.AttributeOptional(name)
			use.take(v, ready(textValue(name)), at)
			t.required(t.index(v, textValue(name), at), inner, at)
		}
	case declared.IsCollectionType():
		t.required(t.force(t.anyElement(v, false)), declared.ElementType(), at)
	case declared.IsTupleType():
		t.reads(v, true, useAll)
	}
}

// nested traces a block inside a resource, whose arguments all go to the provider.
func (t tracer) nested(b *hclsyntax.Block, e *env) {
	forEach := b.Body.Attributes["for_each"]
	if b.Type != "dynamic" || forEach == nil || len(b.Labels) != 1 {
		for _, a := range inOrder(b.Body.Attributes) {
			if b.Type != "lifecycle" || !inertInLifecycle[a.Name] {
				t.trace(a.Expr, e)
				t.lose(a.Expr, e, true)
			}
		}
		for _, n := range b.Body.Blocks {
			t.nested(n, e)
		}
		return
	}
	if !slices.ContainsFunc(distinctReferences(b.Body), func(r hcl.Traversal) bool { return t.spend(1) && t.refersToRead(r, e) }) {
		return
	}
	t.trace(forEach.Expr, e)
	t.lose(forEach.Expr, e, false)
	iterator := b.Labels[0]
	if a := b.Body.Attributes["iterator"]; a != nil {
		iterator = hcl.ExprAsKeyword(a.Expr)
	}
	entries, unsure := t.entries(t.eval(forEach.Expr, e), b.TypeRange)
	t = t.when(unsure != nil)
	for _, en := range entries {
		inner := e.with(iterator, en.object())
		if labels := b.Body.Attributes["labels"]; labels != nil {
			t.trace(labels.Expr, inner)
		}
		for _, content := range b.Body.Blocks {
			t.nested(content, inner)
		}
	}
}
