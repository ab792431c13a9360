package tfcode

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Supplier stands in for what only a run knows: an attribute of a resource, or an output of a module that is not
// installed. A second step is a key in that attribute. It returns cty.NilVal to leave the value unknown.
type Supplier func(in *Instance, steps ...string) cty.Value

// Supplied starts the evaluation of a root module afresh, with new limits and with what supply gives.
// Its inputs are not fetched again. The module that it is called on must not be used afterwards.
func (m *Module) Supplied(supply Supplier) *Module {
	r := m.run
	r.supply, r.steps, r.stopped = supply, 0, ""
	r.root = newModule(r, &node{folder: m.Folder}, nil)
	return r.root
}

// supplied returns the Supplier's value for one step into an unknown, or nil.
func (r *run) supplied(v *value, step string) *value {
	if r.supply == nil || v.of == nil {
		return nil
	}
	steps := []string{step}
	if v.attr != "" {
		steps = []string{v.attr, step}
	}
	found := r.force(v.of.Module.remember(v.of.Address+" "+strings.Join(steps, " "), func() *thunk {
		return &thunk{compute: func() *value {
			if given := r.supply(v.of, steps...); given.Type() != cty.NilType {
				return plainValue(given, "")
			}
			return unknownValue(v.why)
		}}
	}))
	if found.kind != plain {
		return nil
	}
	return found
}

// missing is the value of a call whose module cannot be found. It remembers the call only for a Supplier.
func (in *Instance) missing(why string) *value {
	if in.Module.run.supply == nil {
		return unknownValue(why)
	}
	return &value{of: in, why: why}
}
