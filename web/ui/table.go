package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const pageSize = 50

// pageOfList is one page of a list that is held in memory.
type pageOfList struct {
	// Param is the query parameter that holds the page's number, so that a page can hold several lists.
	Param              string
	Page, Pages        int
	First, Last, Total int
}

// paginate cuts out the page that the address asks for, or the nearest that exists.
func paginate[T any](u *url.URL, param string, size int, items []T) ([]T, pageOfList) {
	pages := max(1, (len(items)+size-1)/size)
	page, _ := strconv.Atoi(u.Query().Get(param))
	page = min(max(page, 1), pages)
	from, to := (page-1)*size, min(page*size, len(items))
	return items[from:to], pageOfList{Param: param, Page: page, Pages: pages, First: from + 1, Last: to, Total: len(items)}
}

// sorting is a table's order. In an address it is "sort=key", or "sort=-key" when descending.
type sorting struct {
	Key        string
	Descending bool
}

// sortRows returns a copy of rows in the order that the address asks for, or else by the column fallback.
// Ties keep their order.
func sortRows[T any](u *url.URL, rows []T, fallback string, columns map[string]func(a, b T) int) ([]T, sorting) {
	key, descending := strings.CutPrefix(u.Query().Get("sort"), "-")
	if columns[key] == nil {
		key, descending = fallback, false
	}
	compare := columns[key]
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		switch c := compare(rows[i], rows[j]); {
		case c == 0:
			return i - j
		case descending:
			return -c
		default:
			return c
		}
	})
	sorted := make([]T, len(rows))
	for i, from := range order {
		sorted[i] = rows[from]
	}
	return sorted, sorting{key, descending}
}

// next is the sort parameter that a click on a column's head asks for. Counts start with the largest.
func (s sorting) next(key string, numeric bool) string {
	if s.Key == key && !s.Descending || s.Key != key && numeric {
		return "-" + key
	}
	return key
}

func (s sorting) aria(key string) string {
	switch {
	case s.Key != key:
		return "none"
	case s.Descending:
		return "descending"
	}
	return "ascending"
}
