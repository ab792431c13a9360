package hcpsim

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	effectiveBindingType = "effective-tag-bindings"
	maxBindings          = 10
)

var (
	flatTagName  = regexp.MustCompile(`^[a-z0-9]([a-z0-9:_-]{0,253}[a-z0-9])?$`)
	bindingKey   = regexp.MustCompile(`^[\w.=+@:-]{1,255}$`)
	bindingValue = regexp.MustCompile(`^[\w.=+@:-]{0,256}$`)
	reservedKey  = regexp.MustCompile(`^hcp?:`)
)

type binding struct {
	key, value string
	// owner is the id of the workspace or project that it is set on.
	owner     string
	inherited bool
}

// tagItem is a flat tag or a binding in a request.
type tagItem struct {
	ID         string
	Attributes struct{ Name, Key, Value string }
}

func (b binding) id() string { return "tb-" + digest(b.owner, b.key) }

func (b binding) resource() resource {
	attributes := object{"key": b.key}
	if b.value != "" {
		attributes["value"] = b.value
	}
	return resource{ID: b.id(), Type: "tag-bindings", Attributes: attributes}
}

// effectiveResource marks an inherited binding both as the documentation says and as the API description does.
func (b binding) effectiveResource() resource {
	r := b.resource()
	r.Type = effectiveBindingType
	if b.inherited {
		r.Links = &links{InheritedFrom: apiPrefix + "/projects/" + b.owner}
		r.Relationships = object{"inherited-from": one("projects", b.owner)}
	}
	return r
}

func bindingsOf(owner string, tags map[string]string) []binding {
	return each(slices.Sorted(maps.Keys(tags)), func(key string) binding { return binding{key: key, value: tags[key], owner: owner} })
}

func (c *call) directBindings(w *workspace) []binding {
	if !c.opts.MirrorTags {
		return bindingsOf(w.id, w.tags)
	}
	mirrored := map[string]string{}
	for _, name := range w.flatTags {
		mirrored[name] = ""
	}
	return bindingsOf(w.id, merged(mirrored, w.tags))
}

func (c *call) effectiveBindings(w *workspace) []binding {
	bindings := c.directBindings(w)
	if c.opts.NoProjects {
		return bindings
	}
	for _, b := range bindingsOf(w.project.id, w.project.tags) {
		if !slices.ContainsFunc(bindings, func(direct binding) bool { return direct.key == b.key }) {
			b.inherited = true
			bindings = append(bindings, b)
		}
	}
	return bindings
}

// flatTags returns a new slice, never nil.
func (c *call) flatTags(w *workspace) []string {
	names := append([]string{}, w.flatTags...)
	if c.opts.MirrorTags {
		names = union(names, keep(slices.Sorted(maps.Keys(w.tags)), func(key string) bool { return w.tags[key] == "" }))
	}
	return names
}

func flatTagID(o *organization, name string) string { return "tag-" + digest(o.name, name) }

func (c *call) listFlatTags(w *workspace) reply {
	names := keep(c.flatTags(w), func(name string) bool { return strings.Contains(name, c.query.Get("name")) })
	return pagedEach(c, names, func(name string) resource {
		return resource{
			ID: flatTagID(w.org, name), Type: "tags", Attributes: object{"name": name, "created-at": timestamp(w.org.createdAt)},
			Relationships: object{"organization": one("organizations", w.org.name)},
		}
	})
}

func (c *call) editFlatTags(w *workspace) reply {
	var items []tagItem
	if refused := c.decode(&items); refused != nil {
		return *refused
	}
	if c.r.Method == http.MethodDelete {
		w.flatTags = without(w.flatTags, each(items, w.org.flatTagName))
	} else if refused := c.addFlatTags(w, items); refused != nil {
		return *refused
	}
	w.edited(c.opts)
	return noContent()
}

// flatTagName returns the name of a tag that a request gives by name or by id; empty for an unknown id.
func (o *organization) flatTagName(item tagItem) string {
	if item.ID == "" {
		return item.Attributes.Name
	}
	for _, w := range o.workspaces {
		if i := slices.IndexFunc(w.flatTags, func(name string) bool { return flatTagID(o, name) == item.ID }); i >= 0 {
			return w.flatTags[i]
		}
	}
	return ""
}

func (c *call) addFlatTags(w *workspace, items []tagItem) *reply {
	added := each(items, w.org.flatTagName)
	if slices.ContainsFunc(added, func(name string) bool { return !flatTagName.MatchString(name) }) {
		return new(invalid("Tag names may only contain lowercase letters, numbers, colons, dashes and underscores"))
	}
	names := union(w.flatTags, added)
	if len(added) > 0 && c.opts.FlatTagCap > 0 && len(names) > c.opts.FlatTagCap {
		return new(invalid("The workspace has too many tags"))
	}
	w.flatTags = names
	return nil
}

func (c *call) listBindings(w *workspace) reply {
	return show(each(c.directBindings(w), binding.resource))
}

func (c *call) listEffectiveBindings(w *workspace) reply {
	return show(each(c.effectiveBindings(w), binding.effectiveResource))
}

func (c *call) listProjectBindings(p *project) reply {
	if strings.HasSuffix(c.r.URL.Path, effectiveBindingType) {
		return show(each(bindingsOf(p.id, p.tags), binding.effectiveResource))
	}
	return show(each(bindingsOf(p.id, p.tags), binding.resource))
}

// editBindings adds or updates by key, but replaces all on the path under /relationships.
func (c *call) editBindings(w *workspace) reply {
	var items []tagItem
	if refused := c.decode(&items); refused != nil {
		return *refused
	}
	kept, replace := w.tags, strings.Contains(c.r.URL.Path, "/relationships/")
	if replace {
		kept = nil
	}
	if refused := w.bind(kept, items); refused != nil {
		return *refused
	}
	w.edited(c.opts)
	if replace {
		return noContent()
	}
	return c.listBindings(w)
}

// bind sets the direct bindings to those kept plus the items.
func (w *workspace) bind(kept map[string]string, items []tagItem) *reply {
	tags := merged(kept, nil)
	for _, item := range items {
		key, value := item.Attributes.Key, item.Attributes.Value
		if !bindingKey.MatchString(key) || reservedKey.MatchString(key) || !bindingValue.MatchString(value) {
			return new(invalid("A tag has an invalid key or value"))
		}
		tags[key] = value
	}
	if len(tags) > maxBindings {
		return new(invalid("A workspace may have at most 10 tags of its own"))
	}
	w.tags = tags
	return nil
}

func merged(base, over map[string]string) map[string]string {
	out := make(map[string]string, len(base)+len(over))
	maps.Copy(out, base)
	maps.Copy(out, over)
	return out
}

func union(names, more []string) []string {
	names = slices.Clone(names)
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func without(names, removed []string) []string {
	return keep(names, func(name string) bool { return !slices.Contains(removed, name) })
}
