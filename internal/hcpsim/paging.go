package hcpsim

import (
	"maps"
	"net/http"
	"strconv"
)

const (
	defaultPageSize = 20
	maxPageSize     = 100
)

// paged answers with the page of items that the request asks for, as render draws it.
func paged[T any](c *call, items []T, render func([]T) document) reply {
	number, size := c.positive("page[number]", 1), c.positive("page[size]", defaultPageSize)
	if size > maxPageSize && c.opts.RejectLargePages {
		return errorReply(http.StatusBadRequest, "The page size must be at most 100")
	}
	size = min(size, maxPageSize)
	pages := max(1, (len(items)+size-1)/size)
	start := min(min(number-1, pages)*size, len(items))
	doc := render(items[start:min(start+size, len(items))])

	pagination := object{
		"current-page": number, "page-size": size, "prev-page": nil, "next-page": nil,
		"total-pages": pages, "total-count": len(items),
	}
	doc.Meta = object{"pagination": pagination}
	doc.Links = object{
		"self": c.pageURL(number, size), "first": c.pageURL(1, size), "last": c.pageURL(pages, size), "prev": nil, "next": nil,
	}
	if number > 1 {
		pagination["prev-page"], doc.Links["prev"] = number-1, c.pageURL(number-1, size)
	}
	if number < pages {
		pagination["next-page"], doc.Links["next"] = number+1, c.pageURL(number+1, size)
	}
	return jsonReply(http.StatusOK, doc)
}

// pagedEach is paged for items that include nothing.
func pagedEach[T any](c *call, items []T, render func(T) resource) reply {
	return paged(c, items, func(page []T) document { return document{Data: each(page, render)} })
}

func (c *call) positive(parameter string, fallback int) int {
	if n, err := strconv.Atoi(c.query.Get(parameter)); err == nil && n > 0 {
		return n
	}
	return fallback
}

func (c *call) pageURL(number, size int) string {
	query := maps.Clone(c.query)
	query.Set("page[number]", strconv.Itoa(number))
	query.Set("page[size]", strconv.Itoa(size))
	return c.base().String() + c.r.URL.EscapedPath() + "?" + query.Encode()
}

// keep returns the items that pass, in a new slice.
func keep[T any](items []T, pass func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if pass(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
