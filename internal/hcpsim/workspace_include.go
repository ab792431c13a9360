package hcpsim

import (
	"net/http"
	"slices"
	"strings"
)

// includes says what is to come along with workspaces.
type includes struct{ project, organization, bindings, run, state, code, ingress bool }

func (c *call) includes() (includes, *reply) {
	var in includes
	for _, value := range commaList(c.query.Get("include")) {
		value = strings.ReplaceAll(value, "-", "_")
		if slices.Contains(c.opts.RejectIncludes, value) || !in.add(value, c.opts) && c.opts.Product != ProductOTF {
			return in, refusal(http.StatusBadRequest, "Invalid include parameter: "+value)
		}
	}
	return in, nil
}

// add reports whether the server knows that value.
func (in *includes) add(value string, opts *Options) bool {
	switch value {
	case "project":
		in.project = !opts.NoProjects
		return in.project
	case "effective_tag_bindings":
		in.bindings = !opts.NoTagBindings
		return in.bindings
	case "organization":
		in.organization = true
	case "current_run", "current_run.plan", "current_run.apply", "current_run.configuration_version", "latest_run":
		in.run = true
	case "current_state_version":
		in.state = opts.Product != ProductOTF
	case "current_configuration_version":
		in.code = true
	case "current_configuration_version.ingress_attributes":
		in.code, in.ingress = true, true
	case "outputs", "vars", "readme", "locked_by", "agent_pool", "current_assessment_result", "no_code_module_version":
		// These are accepted, and nothing comes along.
	default:
		return false
	}
	return true
}

func (c *call) workspaceDocument(workspaces []*workspace, in includes) document {
	var included []resource
	seen := map[string]bool{}
	once := func(id string, render func() resource) {
		if !seen[id] {
			seen[id] = true
			included = append(included, render())
		}
	}
	data := each(workspaces, func(w *workspace) resource {
		relationships := c.workspaceRelationships(w)
		if in.project {
			once(w.project.id, func() resource { return c.projectResource(w.project) })
		}
		if in.organization {
			once(w.org.name, func() resource { return c.organizationResource(w.org) })
		}
		if in.run && w.run.id != "" {
			included = append(included, c.runResource(w.run))
		}
		if in.state && w.state != nil && c.readsState(w) {
			included = append(included, c.stateResource(w.state, !c.opts.NoListedSummary))
		}
		if in.code && w.code != nil {
			included = append(included, w.code.resource())
		}
		if in.ingress && w.code != nil && w.code.repository != "" {
			included = append(included, w.code.ingressResource())
		}
		if in.bindings {
			relationships.Bindings = &toMany{Data: each(c.effectiveBindings(w), func(b binding) identifier {
				once(b.id(), b.effectiveResource)
				return identifier{ID: b.id(), Type: effectiveBindingType}
			})}
		}
		return c.sparse(resource{
			ID: w.id, Type: "workspaces", Attributes: c.workspaceAttributes(w), Relationships: relationships,
			Links: self("/organizations/" + w.org.name + "/workspaces/" + w.name),
		})
	})
	return document{Data: data, Included: included}
}
