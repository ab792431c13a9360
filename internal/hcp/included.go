package hcp

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// includedObject is a project, user, tag binding, run, plan, state version, configuration version or commit: each fills in its own attributes.
type includedObject struct {
	identifier
	Attributes struct {
		Name, Key, Value, Status string
		stateAttributes
		codeAttributes
		userAttributes
		runAttributes
		planAttributes
	}
	// Servers mark an inherited binding in either of these.
	Links struct {
		InheritedFrom any `json:"inherited-from"`
	}
	Relationships struct {
		Code          toOne `json:"configuration-version"`
		Run           toOne
		Ingress       toOne `json:"ingress-attributes"`
		InheritedFrom struct {
			Data  *identifier
			Links struct{ Related string }
		} `json:"inherited-from"`
	}
}

func (o *includedObject) inherited() bool {
	from := o.Relationships.InheritedFrom
	return o.Links.InheritedFrom != nil && o.Links.InheritedFrom != "" || from.Data != nil || from.Links.Related != ""
}

type included map[identifier]*includedObject

func index(objects []includedObject) included {
	byID := make(included, len(objects))
	for i := range objects {
		byID[objects[i].identifier] = &objects[i]
	}
	return byID
}

// get returns an empty object for one that was not included.
func (in included) get(id identifier) *includedObject {
	if o, ok := in[id]; ok && id.ID != "" {
		return o
	}
	return &includedObject{}
}

// tags returns flat tags and bindings in order. Bindings count only if every one came along.
func (in included) tags(flat []string, bindings []identifier) (tags []topology.Tag, bindingsKnown bool) {
	for _, name := range flat {
		tags = append(tags, topology.Tag{Key: storable(name), Source: topology.TagFlat})
	}
	bindingsKnown = bindings != nil && !slices.ContainsFunc(bindings, func(id identifier) bool { return in.get(id).Attributes.Key == "" })
	if !bindingsKnown {
		bindings = nil
	}
	for _, id := range bindings {
		o := in.get(id)
		tag := topology.Tag{Key: storable(o.Attributes.Key), Value: storable(o.Attributes.Value), Source: topology.TagDirect}
		if o.inherited() {
			tag.Source = topology.TagInherited
		}
		tags = append(tags, tag)
	}
	slices.SortFunc(tags, func(a, b topology.Tag) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Value, b.Value))
	})
	return slices.Compact(tags), bindingsKnown
}
