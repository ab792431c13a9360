package ui

import (
	"github.com/weir/weir/internal/domain/problem"
)

// Choice reads a filter that takes one of a few words, and spells it in the page's address as its controls do.
func Choice[S ~string](p *Page, name string, options []S) (S, error) {
	option, err := problem.OneOf(name, p.Value(name), options)
	if query, respelt := p.URL.Query(), *p.URL; err == nil && query.Has(name) {
		query.Set(name, string(option))
		respelt.RawQuery, p.URL = query.Encode(), &respelt
	}
	return option, err
}
