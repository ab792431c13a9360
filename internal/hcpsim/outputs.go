package hcpsim

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Sensitive marks the value of an output.
type Sensitive struct{ Value any }

// ApplyOutputs is FinishRun for a run that sets these outputs and keeps the others. A nil value removes one.
func (s *Server) ApplyOutputs(ref string, outputs map[string]any) []Delivery {
	return s.announce(context.Background(), func() []message {
		w := s.must(ref)
		messages := s.finish(w)
		w.state.setOutputs(outputs)
		return messages
	})
}

// Outputs returns those of a workspace's current state, or nil if it has none.
func (s *Server) Outputs(ref string) map[string]any {
	defer s.read()()
	if v := s.must(ref).state; v != nil {
		return maps.Clone(v.allOutputs())
	}
	return nil
}

// DropEarlierStates forgets every state version of a workspace but the current one, as the Free edition does after six months.
func (s *Server) DropEarlierStates(ref string) {
	defer s.write()()
	current := s.must(ref).state
	for v := current.previous; v != nil; v = v.previous {
		delete(s.states, v.id)
	}
	current.previous = nil
}

// setOutputs is for a version that no request has seen yet.
func (v *stateVersion) setOutputs(outputs map[string]any) {
	all := maps.Clone(v.allOutputs())
	maps.Copy(all, outputs)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	v.outputs = all
}

func (v *stateVersion) allOutputs() map[string]any {
	if v.outputs != nil {
		return v.outputs
	}
	secret := digest(v.workspace.id)
	return map[string]any{"id": "res-" + secret, "password": Sensitive{Canary + "-output-" + secret}}
}

// stateOutput is an output as a state file has it.
type stateOutput struct {
	Value     any  `json:"value"`
	Type      any  `json:"type"`
	Sensitive bool `json:"sensitive,omitempty"`
}

func (v *stateVersion) outputsInState() map[string]stateOutput {
	all := map[string]stateOutput{}
	for name, value := range v.allOutputs() {
		hidden, sensitive := value.(Sensitive)
		if sensitive {
			value = hidden.Value
		}
		_, detailed := typesOf(value)
		all[name] = stateOutput{Value: value, Type: detailed, Sensitive: sensitive}
	}
	return all
}

// parseOutputs returns the outputs of a raw state, and none if it is no state.
func parseOutputs(raw []byte) map[string]any {
	var state struct {
		Outputs map[string]struct {
			Value     json.RawMessage
			Sensitive bool
		}
	}
	_ = json.Unmarshal(raw, &state)
	outputs := map[string]any{}
	for name, output := range state.Outputs {
		outputs[name] = output.Value
		if output.Sensitive {
			outputs[name] = Sensitive{output.Value}
		}
	}
	return outputs
}

// typesOf gives the API's coarse type of a value, and the type that Terraform gives to the same literal.
func typesOf(value any) (coarse string, detailed any) {
	var plain any
	_ = json.Unmarshal(encode(value), &plain) // What was just encoded decodes.
	detail := func(item any) any {
		_, detailed := typesOf(item)
		return detailed
	}
	switch plain := plain.(type) {
	case []any:
		return "array", []any{"tuple", each(plain, detail)}
	case map[string]any:
		for key, item := range plain {
			plain[key] = detail(item)
		}
		return "object", []any{"object", plain}
	case float64:
		return "number", "number"
	case bool:
		return "bool", "bool"
	}
	return "string", "string"
}

func (c *call) processed(v *stateVersion) bool {
	return v.summary() != nil && !c.opts.UnprocessedSummaries
}

// listStates serves a workspace's history, newest first.
func (c *call) listStates() reply {
	org, name := c.query.Get("filter[organization][name]"), c.query.Get("filter[workspace][name]")
	if org == "" || name == "" {
		return errorReply(http.StatusBadRequest, "Both filter[organization][name] and filter[workspace][name] are required")
	}
	o := c.findOrg(org)
	if o == nil {
		return notFound()
	}
	w := o.workspaces[strings.ToLower(name)]
	if w == nil || !c.readsState(w) {
		return notFound()
	}
	var versions []*stateVersion
	for v := w.state; v != nil; v = v.previous {
		versions = append(versions, v)
	}
	if c.opts.OldestStateFirst {
		slices.Reverse(versions)
	}
	return pagedEach(c, versions, func(v *stateVersion) resource { return c.stateResource(v, true) })
}

// listOutputs serves a version's outputs, of which there are none until it has been processed.
func (c *call) listOutputs() reply {
	v, refused := c.stateInPath()
	if refused != nil {
		return *refused
	}
	outputs := v.outputsInState()
	if !c.processed(v) {
		outputs = nil
	}
	return pagedEach(c, slices.Sorted(maps.Keys(outputs)), func(name string) resource {
		output := outputs[name]
		coarse, _ := typesOf(output.Value)
		if output.Sensitive && !c.opts.UnmaskedOutputs {
			output.Value = nil
		}
		id := "wsout-" + digest(v.id, name)
		return resource{ID: id, Type: "state-version-outputs", Links: self("/state-version-outputs/" + id), Attributes: object{
			"name": name, "sensitive": output.Sensitive, "type": coarse, "value": output.Value, "detailed-type": output.Type,
		}}
	})
}
