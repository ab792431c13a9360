package tfcode

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func stepKey(step hcl.Traverser) *value {
	switch s := step.(type) {
	case hcl.TraverseAttr:
		return textValue(s.Name)
	case hcl.TraverseIndex:
		return plainValue(s.Key, "")
	}
	return unknownValue(whyRun)
}

func (r *run) traverse(v *value, steps hcl.Traversal) *value {
	for _, step := range steps {
		v = r.index(v, stepKey(step), step.SourceRange())
	}
	return v
}

// index is v[key], and v.key too.
func (r *run) index(v, key *value, at hcl.Range) *value {
	name, named := key.text()
	switch {
	case !r.spend(1):
		return unknownValue(r.stopped)
	case v.kind == failed:
		return v
	case key.isOpen():
		return unknownValue(key.why, r.anyElement(v, false))
	case !named:
		return unusable(key, at)
	}
	switch v.kind {
	case plain:
		if v.cty.Type().IsSetType() || hugeNumber(key.cty) && !v.isMapping() {
			break
		}
		if element, diagnostics := hcl.Index(v.cty, key.cty, &at); !diagnostics.HasErrors() {
			return v.part(name, element)
		}
	case list:
		if i, ok := key.whole(); ok && i < len(v.items) {
			return r.force(v.items[i])
		}
	case object:
		if i, ok := slices.BinarySearch(v.keys, name); ok {
			return r.force(v.items[i])
		}
	case source, outputs:
		if v.kind == source && (name == "outputs" || name == "values" || name == "nonsensitive_values") {
			return &value{kind: outputs, of: v.of, attr: name, why: v.why}
		}
		return unknownValue(v.why)
	case unknown:
		if given := r.supplied(v, name); given != nil {
			return given
		}
		if v.of != nil && v.attr == "" {
			return v.of.attribute(name, v.why)
		}
		return unknownValue(v.why, append(r.derive(v.oneOf, func(alt *value) *value { return r.index(alt, key, at) }), v.items...)...)
	}
	return failure(at)
}

// part is an element of a plain collection. A collection stays the same value, so that work on it is remembered.
func (v *value) part(key string, element cty.Value) *value {
	if size(element) == 0 {
		return plainValue(element, v.why)
	}
	return v.parts.once(key, func() *value { return plainValue(element, v.why) })
}

// anyElement stands for every element of v. With wrap, what is not a sequence is its own element, as in a splat.
func (r *run) anyElement(v *value, wrap bool) *thunk {
	if wrap && v.kind != unknown && !v.isSequence() {
		return ready(v)
	}
	inner := r.derive(v.oneOf, func(alt *value) *value { return r.force(r.anyElement(alt, wrap)) })
	r.spend(len(v.items))
	return ready(unknownValue(v.why, append(inner, v.items...)...))
}

func (v *value) isSequence() bool {
	if v.kind != plain || v.cty.IsNull() {
		return v.kind == list
	}
	t := v.cty.Type()
	return t.IsListType() || t.IsTupleType() || t.IsSetType()
}

func (v *value) isMapping() bool {
	return v.kind == object || v.kind == plain && !v.cty.IsNull() && (v.cty.Type().IsMapType() || v.cty.Type().IsObjectType())
}

// length reports the size of a collection, if v is one whose size is known.
func (v *value) length() (int, bool) {
	switch {
	case !v.isSequence() && !v.isMapping():
		return 0, false
	case v.kind != plain:
		return len(v.items), true
	case v.worked != nil && v.worked.entries != nil:
		return len(v.worked.entries), true
	}
	return v.cty.LengthInt(), !v.cty.Type().IsSetType() || v.cty.IsWhollyKnown()
}

// entry is one element of a collection. In a set the key is the element.
type entry struct {
	key   *value
	value *thunk
}

// entries lists the elements of v. Where they are not known it gives one entry that stands for all, and the reason.
func (r *run) entries(v *value, at hcl.Range) (all []entry, unsure *value) {
	memory := v.memory()
	if memory != nil && memory.entries != nil {
		return memory.entries, nil
	}
	n, ok := v.length()
	if !ok || !r.spend(2*n) {
		unsure = unusable(v, at)
		if v.isSequence() || v.isMapping() {
			unsure = unknownValue(cmp.Or(r.stopped, v.why))
		}
		return []entry{{unknownValue(unsure.why), r.anyElement(v, false)}}, unsure
	}
	all = make([]entry, 0, n)
	for i, t := range v.items {
		if v.kind == list {
			all = append(all, entry{plainValue(cty.NumberIntVal(int64(i)), ""), t})
		} else {
			all = append(all, entry{textValue(v.keys[i]), t})
		}
	}
	if v.kind == plain {
		for key, element := range v.cty.Elements() {
			all = append(all, entry{plainValue(key, v.why), ready(plainValue(element, v.why))})
		}
	}
	if memory != nil {
		memory.entries = all
	}
	return all, nil
}

func (en entry) bind(x *hclsyntax.ForExpr, e *env) *env {
	if x.KeyVar != "" {
		e = e.with(x.KeyVar, ready(en.key))
	}
	return e.with(x.ValVar, en.value)
}

func (en entry) object() *thunk {
	return ready(&value{kind: object, keys: []string{"key", "value"}, items: []*thunk{ready(en.key), en.value}})
}

func (r *run) forExpr(x *hclsyntax.ForExpr, e *env) *value {
	entries, unsure := r.entries(r.eval(x.CollExpr, e), x.SrcRange)
	r.spend(len(entries))
	var items []*thunk
	groups := map[string][]*thunk{}
	for _, en := range entries {
		inner := en.bind(x, e)
		if x.CondExpr != nil {
			condition := r.eval(x.CondExpr, inner)
			if keep, ok := condition.truth(); !ok {
				unsure = cmp.Or(unsure, unusable(condition, x.SrcRange))
			} else if !keep {
				continue
			}
		}
		item := &thunk{expr: x.ValExpr, env: inner}
		items = append(items, item)
		if x.KeyExpr != nil && unsure == nil {
			key := r.eval(x.KeyExpr, inner)
			name, ok := key.text()
			groups[name] = append(groups[name], item)
			if !ok || len(groups[name]) > 1 && !x.Group {
				unsure = unusable(key, x.SrcRange)
			}
		}
	}
	switch {
	case unsure != nil && unsure.kind == failed:
		return unsure
	case unsure != nil && x.Group:
		return &value{why: unsure.why, items: []*thunk{ready(&value{why: unsure.why, items: items})}}
	case unsure != nil:
		return &value{why: unsure.why, items: items}
	case x.KeyExpr == nil:
		return &value{kind: list, items: items}
	}
	byKey := make(map[string]*thunk, len(groups))
	for name, group := range groups {
		byKey[name] = group[0]
		if x.Group {
			byKey[name] = ready(&value{kind: list, items: group})
		}
	}
	return objectValue(byKey)
}

func (r *run) splat(x *hclsyntax.SplatExpr, e *env) *value {
	from := r.eval(x.Source, e)
	if from.kind == failed {
		return from
	}
	if from.isNull() && (from.loose || from.cty.Type().IsListType() || from.cty.Type().IsSetType() || from.cty.Type().IsTupleType()) {
		return unknownValue(whyType) // A null list is an error here, and any other null an empty list.
	}
	elements, known := r.splatElements(from)
	v := &value{why: cmp.Or(from.why, whyRun)}
	if known {
		v = &value{kind: list, loose: from.loose || from.kind == plain && !from.cty.Type().IsTupleType() && from.isSequence()}
	}
	for _, t := range elements {
		v.items = append(v.items, &thunk{expr: x.Each, env: e.with(splatItem, t)})
	}
	return v
}

func (r *run) splatElements(v *value) (elements []*thunk, known bool) {
	switch {
	case v.isNull():
		return nil, true
	case !v.isSequence():
		return []*thunk{r.anyElement(v, true)}, v.kind != unknown
	}
	entries, unsure := r.entries(v, hcl.Range{})
	r.spend(len(entries))
	for _, en := range entries {
		elements = append(elements, en.value)
	}
	return elements, unsure == nil
}
