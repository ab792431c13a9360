package tfcode

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Terraform evaluates nothing in a branch that is not taken, or in a block with no instances. Where only a run can tell
// which that is, a read or a use inside is conditional: it keeps access, and never makes a check's problem an error.

// when returns the tracer for code that may not be evaluated, if doubt is true.
func (t tracer) when(doubt bool) tracer {
	t.conditional = t.conditional || doubt
	return t
}

// mayNotExist reports whether the instance, or a module call above it, has a count or for_each that is not known.
func (in *Instance) mayNotExist() bool {
	return in != nil && (!in.Key.IsKnown() || in.Module.Call.mayNotExist())
}

// inCheck reports whether the instance is the data source of a check block, whose failure Terraform only warns of.
func (in *Instance) inCheck() bool {
	return slices.ContainsFunc(in.Module.Blocks, func(b *Block) bool {
		return b.Type == "check" && slices.Contains(b.Body.Blocks, in.Block.Block)
	})
}

// isChoice reports whether v is one of several values, so that a read among them may not be the one that is taken.
func (r *run) isChoice(v *value) bool {
	for v.kind == unknown && len(v.oneOf) == 1 && r.spend(1) {
		v = r.force(v.oneOf[0])
	}
	return v.kind == unknown
}

// operands traces both sides of an operator. From version 1.12, Terraform skips the right of && and || where the left decides.
func (t tracer) operands(x *hclsyntax.BinaryOpExpr, e *env) {
	t.trace(x.LHS, e)
	if (x.Op == hclsyntax.OpLogicalAnd || x.Op == hclsyntax.OpLogicalOr) && t.touches(x.RHS, e) {
		truth, known := t.eval(x.LHS, e).truth()
		t = t.when(!known || truth == (x.Op == hclsyntax.OpLogicalOr))
	}
	t.trace(x.RHS, e)
}
