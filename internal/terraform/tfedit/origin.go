package tfedit

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// origin is a place where people write what a computed argument is made of. It is a guess, which verify puts to the test.
type origin struct {
	cursor
	// expr is a list in brackets, true, false or null. It is nil where an object or a module call lacks the key.
	expr hclsyntax.Expression
	key  string
	// at is the range of expr, or of the braces that lack the key. last is that of the last value in them, if any.
	at, last hcl.Range
}

// spot identifies an origin, however it was reached.
type spot struct {
	file string
	at   int
	key  string
}

func (o *origin) spot() spot { return spot{o.at.Filename, o.at.Start.Byte, o.key} }

// cursor is how far the search for origins has come.
type cursor struct {
	in *tfcode.Instance
	// node is the object of in's module that holds the expression. It is empty where only constants may be written.
	node  string
	bound *binding
	// byName says that the items are turned into ids on the way, perhaps as keys of the blocks in keyedBy.
	byName  bool
	keyedBy []*tfcode.Block
}

// binding is a variable of a for expression, for one element of the collection.
type binding struct {
	outer *binding
	loop  *hclsyntax.ForExpr
	key   cty.Value
}

func constant(v cty.Value) hclsyntax.Expression { return &hclsyntax.LiteralValueExpr{Val: v} }

// eval gives the variables of the loops around an expression their values, as [for name in [VALUE] : expr][0].
func (c cursor) eval(expr hclsyntax.Expression) cty.Value {
	with := func(name string, value hclsyntax.Expression) {
		one := &hclsyntax.TupleConsExpr{Exprs: []hclsyntax.Expression{value}}
		expr = &hclsyntax.IndexExpr{Collection: &hclsyntax.ForExpr{ValVar: name, CollExpr: one, ValExpr: expr}, Key: constant(cty.Zero)}
	}
	for b := c.bound; b != nil; b = b.outer {
		if b.loop.KeyVar != "" {
			with(b.loop.KeyVar, constant(b.key))
		}
		with(b.loop.ValVar, &hclsyntax.IndexExpr{Collection: b.loop.CollExpr, Key: constant(b.key)})
	}
	v, _ := c.in.Eval(expr)
	return v
}

// maxTraced bounds the expressions on the ways from one argument to its origins.
const maxTraced = 200

type tracer struct {
	code   *Code
	found  []*origin
	traced int
}

// origins lists where an argument's value is written, in the order of the source.
func (c *Code) origins(d *declaration, argument string) []*origin {
	t := &tracer{code: c}
	t.trace(cursor{in: d.Instance, node: d.node()}, d.expression(argument), nil)
	return slices.DeleteFunc(t.found, func(o *origin) bool { return !editable(o.at.Filename) })
}

func editable(file string) bool {
	return !strings.HasSuffix(file, ".json") && !slices.Contains(strings.Split(file, "/"), ".terraform")
}

func stepKeys(steps hcl.Traversal, more []cty.Value) (keys []cty.Value) {
	for _, step := range steps {
		keys = append(keys, stepKey(step))
	}
	return append(keys, more...)
}

// keyText is a key as an object has it, or empty.
func keyText(key cty.Value) string {
	if key.Type() == cty.Number && key.IsKnown() && !key.IsNull() {
		return key.AsBigFloat().Text('f', -1)
	}
	return asName(key, "")
}

// trace looks for the origins of what an expression holds under some keys.
func (t *tracer) trace(c cursor, expr hclsyntax.Expression, keys []cty.Value) {
	if t.traced++; t.traced > maxTraced || c.in == nil {
		return
	}
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		t.trace(c, e.Expression, keys)
	case *hclsyntax.ConditionalExpr:
		if condition := c.eval(e.Condition); condition.RawEquals(cty.True) {
			t.trace(c, e.TrueResult, keys)
		} else if condition.RawEquals(cty.False) {
			t.trace(c, e.FalseResult, keys)
		}
	case *hclsyntax.ScopeTraversalExpr:
		t.reference(c, e.Traversal, keys)
	case *hclsyntax.RelativeTraversalExpr:
		t.trace(c, e.Source, stepKeys(e.Traversal, keys))
	case *hclsyntax.IndexExpr:
		t.trace(c, e.Collection, append([]cty.Value{c.eval(e.Key)}, keys...))
	case *hclsyntax.FunctionCallExpr:
		t.call(c, e, keys)
	case *hclsyntax.ForExpr:
		t.loop(c, e, keys)
	case *hclsyntax.ObjectConsExpr:
		t.object(c, e, keys)
	case *hclsyntax.TupleConsExpr:
		if len(keys) == 0 {
			t.found = append(t.found, &origin{cursor: c, expr: e, at: e.Range()})
		} else if i, err := strconv.Atoi(keyText(keys[0])); err == nil && i >= 0 && i < len(e.Exprs) {
			t.trace(c, e.Exprs[i], keys[1:])
		}
	case *hclsyntax.LiteralValueExpr:
		if len(keys) == 0 {
			t.found = append(t.found, &origin{cursor: c, expr: e, at: e.Range()})
		}
	}
}

// value evaluates expr, which stands for the expression at. Outside loops that is done once for all workspaces.
func (t *tracer) value(c cursor, at, expr hclsyntax.Expression) cty.Value {
	if c.bound != nil || !c.in.Key.IsNull() && slices.ContainsFunc(expr.Variables(), isOfInstance) {
		return c.eval(expr)
	}
	id := evaluation{at, at == expr, c.in.Module}
	if _, seen := t.code.evaluated[id]; !seen {
		t.code.evaluated[id] = c.eval(expr)
	}
	return t.code.evaluated[id]
}

func isOfInstance(t hcl.Traversal) bool { return t.RootName() == "each" || t.RootName() == "count" }

func (t *tracer) loop(c cursor, e *hclsyntax.ForExpr, keys []cty.Value) {
	if len(keys) == 0 {
		if hcl.ExprAsKeyword(e.ValExpr) != e.ValVar {
			c.byName, c.keyedBy = true, append(c.in.Module.References(e.ValExpr), c.keyedBy...)
		}
		t.trace(c, e.CollExpr, nil)
		return
	}
	if e.Group {
		return
	}
	// The same loop, with each element's own key as its result, tells which element makes which key or index.
	keysOnly := *e
	keysOnly.KeyVar = cmp.Or(e.KeyVar, " key")
	keysOnly.ValExpr = variable(keysOnly.KeyVar)
	if source, diags := hcl.Index(t.value(c, e, &keysOnly), keys[0], nil); !diags.HasErrors() && source.IsKnown() {
		c.bound = &binding{c.bound, e, source}
		t.trace(c, e.ValExpr, keys[1:])
	}
}

// evaluation is an expression in one instance of its module: its whole value or, for a loop, only its keys.
type evaluation struct {
	expr   hclsyntax.Expression
	whole  bool
	module *tfcode.Module
}

func (t *tracer) object(c cursor, e *hclsyntax.ObjectConsExpr, keys []cty.Value) {
	if len(keys) == 0 || keyText(keys[0]) == "" {
		return
	}
	items := t.code.objectItems[e]
	if items == nil {
		items = map[string]hclsyntax.Expression{}
		for _, item := range e.Items {
			items[keyText(c.eval(item.KeyExpr))] = item.ValueExpr
		}
		t.code.objectItems[e] = items
	}
	if item := items[keyText(keys[0])]; item != nil {
		t.trace(c, item, keys[1:])
	} else if len(keys) == 1 {
		o := &origin{cursor: c, key: keyText(keys[0]), at: e.Range()}
		if len(e.Items) > 0 {
			o.last = e.Items[len(e.Items)-1].ValueExpr.Range()
		}
		t.found = append(t.found, o)
	}
}

func (t *tracer) reference(c cursor, steps hcl.Traversal, keys []cty.Value) {
	for b := c.bound; b != nil; b = b.outer {
		if b.loop.ValVar == steps.RootName() {
			c.bound = b.outer
			t.trace(c, b.loop.CollExpr, append([]cty.Value{b.key}, stepKeys(steps[1:], keys)...))
			return
		}
	}
	if len(steps) < 2 {
		return
	}
	m, name, rest := c.in.Module, secondName(steps), stepKeys(steps[2:], keys)
	c.bound = nil
	switch steps.RootName() {
	case "each":
		if over := c.in.Block.Body.Attributes["for_each"]; over != nil && name == "value" {
			t.trace(c, over.Expr, append([]cty.Value{c.in.Key}, rest...))
		}
	case "local":
		for _, b := range m.Blocks {
			if attr := b.Body.Attributes[name]; b.Type == "locals" && attr != nil {
				c.in, c.node = only(m, b), "local."+name
				t.trace(c, attr.Expr, rest)
			}
		}
	case "var":
		t.variable(c, name, rest)
	case "data":
		// A list of all that a data source finds is edited in the names that it looks for.
		argument := map[string]string{lookupType: "names", workspaceType: "for_each"}[name]
		if b := m.Block("data." + name + "." + secondName(steps[1:])); b != nil && b.Body.Attributes[argument] != nil && len(rest) <= 2 {
			c.node, c.byName = b.Address, true
			t.trace(c, b.Body.Attributes[argument].Expr, nil)
		}
	}
}

func (t *tracer) variable(c cursor, name string, keys []cty.Value) {
	m := c.in.Module
	b := m.Block("var." + name)
	if b == nil {
		return
	}
	if call := m.Call; call != nil {
		c.in, c.node = call, call.Block.Address
		if attr := call.Block.Body.Attributes[name]; attr != nil {
			t.trace(c, attr.Expr, keys)
		} else if len(keys) == 0 && !call.Block.Overridden {
			braces := hcl.RangeBetween(call.Block.OpenBraceRange, call.Block.CloseBraceRange)
			t.found = append(t.found, &origin{cursor: c, key: name, at: braces})
		}
		return
	}
	c.in, c.node = only(m, b), ""
	if attr := cmp.Or(t.code.variableFiles(m.Dir)[name], b.Body.Attributes["default"]); attr != nil {
		t.trace(c, attr.Expr, keys)
	}
}

// variableFiles returns what the .tfvars files that Terraform loads by itself set in a folder.
func (c *Code) variableFiles(dir string) hclsyntax.Attributes {
	if c.variables[dir] != nil {
		return c.variables[dir]
	}
	values := hclsyntax.Attributes{}
	entries, _ := fs.ReadDir(c.files, dir) // The folder has been read before.
	for _, suffix := range []string{"/terraform.tfvars", ".auto.tfvars"} {
		for _, entry := range entries {
			// A link's target may serve other folders.
			if !entry.Type().IsRegular() || !strings.HasSuffix("/"+entry.Name(), suffix) {
				continue
			}
			// The evaluator's own reader first, which refuses a file that is too large or too deeply nested.
			name := path.Join(dir, entry.Name())
			if file, err := c.source(name); err == nil {
				if _, err := tfcode.VarFile(name, []byte(file.text)); err == nil {
					parsed, _ := hclsyntax.ParseConfig([]byte(file.text), name, hcl.InitialPos)
					maps.Copy(values, parsed.Body.(*hclsyntax.Body).Attributes)
				}
			}
		}
	}
	c.variables[dir] = values
	return values
}
