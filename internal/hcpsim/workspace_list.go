package hcpsim

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

type filter func(*workspace) bool

func (c *call) listWorkspaces(o *organization) reply {
	include, refused := c.includes()
	if refused != nil {
		return *refused
	}
	order := c.query.Get("sort")
	if order != byID && !slices.Contains([]string{byName, byLatestChange, byRunCreation}, strings.TrimPrefix(order, "-")) {
		return errorReply(http.StatusBadRequest, "Invalid sort parameter: "+order)
	}
	list := o.sorted(order)
	for _, pass := range c.filters(o) {
		list = keep(list, pass)
	}
	return paged(c, list, func(page []*workspace) document { return c.workspaceDocument(page, include) })
}

func (c *call) filters(o *organization) []filter {
	var filters []filter
	when := func(parameter string, pass func(w *workspace, value string) bool) {
		if value := c.query.Get(parameter); value != "" {
			filters = append(filters, func(w *workspace) bool { return pass(w, value) })
		}
	}
	when("search[name]", func(w *workspace, part string) bool { return matchesWildcard(w.name, "*"+part+"*") })
	when("search[tags]", func(w *workspace, tags string) bool {
		return !slices.ContainsFunc(commaList(tags), func(tag string) bool { return !c.hasTag(w, tag) })
	})
	if c.opts.Product != ProductOTF {
		when("search[wildcard-name]", func(w *workspace, pattern string) bool { return matchesWildcard(w.name, pattern) })
		when("search[exclude-tags]", func(w *workspace, tags string) bool {
			return !slices.ContainsFunc(commaList(tags), func(tag string) bool { return c.hasTag(w, tag) })
		})
		when("filter[current-run][status]", func(w *workspace, statuses string) bool {
			return slices.Contains(commaList(statuses), w.run.status)
		})
	}
	if !c.opts.NoProjects {
		when("filter[project][id]", func(w *workspace, id string) bool { return w.project.id == id })
	}
	if !c.opts.NoTagBindings && c.query.Has("filter[tagged][0][key]") {
		filters = append(filters, c.taggedFilter())
	}
	if !c.token.readsAll(o) {
		filters = append(filters, c.token.reads)
	}
	return filters
}

// matchesWildcard allows "*" at either end only.
func matchesWildcard(name, pattern string) bool {
	name, pattern = strings.ToLower(name), strings.ToLower(pattern)
	pattern, anyStart := strings.CutPrefix(pattern, "*")
	pattern, anyEnd := strings.CutSuffix(pattern, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, pattern)
	case anyStart:
		return strings.HasSuffix(name, pattern)
	case anyEnd:
		return strings.HasPrefix(name, pattern)
	}
	return name == pattern
}

func (c *call) hasTag(w *workspace, name string) bool {
	names := c.flatTags(w)
	if !c.opts.SearchFlatTagsOnly && !c.opts.NoTagBindings {
		names = slices.AppendSeq(names, maps.Keys(merged(w.project.tags, w.tags)))
	}
	return slices.ContainsFunc(names, func(other string) bool { return c.sameTag(name, other) })
}

func (c *call) sameTag(a, b string) bool {
	return a == b || c.opts.FoldTagCase && strings.EqualFold(a, b)
}

func (c *call) taggedFilter() filter {
	var wanted []binding
	for i := 0; c.query.Has(fmt.Sprintf("filter[tagged][%d][key]", i)); i++ {
		prefix := fmt.Sprintf("filter[tagged][%d]", i)
		wanted = append(wanted, binding{key: c.query.Get(prefix + "[key]"), value: c.query.Get(prefix + "[value]")})
	}
	anyOf, emptyMeansNone := c.query.Get("filter[tag-union]") == "true", c.query.Get("filter[tag-value-default-null]") == "true"
	return func(w *workspace) bool {
		bindings := c.effectiveBindings(w)
		found := keep(wanted, func(want binding) bool {
			return slices.ContainsFunc(bindings, func(b binding) bool {
				return c.sameTag(b.key, want.key) && (c.sameTag(b.value, want.value) || want.value == "" && !emptyMeansNone)
			})
		})
		return len(found) == len(wanted) || anyOf && len(found) > 0
	}
}
