package api

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
)

// PageParams picks one page of a list.
type PageParams struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most items in one page."`
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
}

func (p PageParams) page() ledger.Page { return ledger.Page{Limit: p.Limit, Cursor: p.Cursor} }

// List is one page of a list.
type List[T any] struct {
	Items      []T     `json:"items"`
	Total      int     `json:"total" doc:"The number of items in all pages."`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// newList converts a page to JSON.
func newList[T, J any](page ledger.List[T], toJSON func(T) J) List[J] {
	return List[J]{Items: convert(page.Items, toJSON), Total: page.Total, NextCursor: orNull(page.Next)}
}

// listOf cuts a page out of a list in memory, and converts only that. key tells its items apart.
func listOf[T, J any](items []T, p PageParams, key func(T) string, toJSON func(T) J) (List[J], error) {
	page, err := cutPage(items, p, key)
	return newList(page, toJSON), err
}

// cutPage makes cursors that name the next page's first item, so that items which come or go before it
// shift nothing. Only if that item has gone does its position count.
func cutPage[T any](items []T, p PageParams, key func(T) string) (ledger.List[T], error) {
	start := 0
	if p.Cursor != "" {
		position, first, err := parseCursor(p.Cursor)
		if err != nil {
			return ledger.List[T]{}, err
		}
		start = min(position, len(items))
		if start == len(items) || key(items[start]) != first {
			if i := slices.IndexFunc(items, func(item T) bool { return key(item) == first }); i >= 0 {
				start = i
			}
		}
	}
	end := min(start+p.Limit, len(items))
	page := ledger.List[T]{Items: items[start:end], Total: len(items)}
	if end < len(items) {
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(strconv.Itoa(end) + ":" + key(items[end])))
	}
	return page, nil
}

func parseCursor(cursor string) (position int, first string, err error) {
	text, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	number, first, found := strings.Cut(string(text), ":")
	position, err = strconv.Atoi(number)
	if decodeErr != nil || !found || err != nil || position < 1 {
		return 0, "", problem.New(problem.Invalid, "invalid_cursor",
			"This cursor did not come from this list. Pass next_cursor unchanged, or leave cursor out to start again.")
	}
	return position, first, nil
}

// convert maps a slice. The result is never nil, so that it is never null in JSON.
func convert[T, J any](items []T, toJSON func(T) J) []J {
	converted := make([]J, len(items))
	for i, item := range items {
		converted[i] = toJSON(item)
	}
	return converted
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// orNull is null in JSON for the zero value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// orZero reads a body that may be left out.
func orZero[T any](p *T) T {
	if p == nil {
		return *new(T)
	}
	return *p
}
