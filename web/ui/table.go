package ui

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// PageSize is how many rows most lists show at a time.
const PageSize = 50

// PageOfList is one page of a list that is held in memory.
type PageOfList struct {
	// Param is the query parameter that holds the page's number, so that a page can hold several lists.
	Param              string
	Page, Pages        int
	First, Last, Total int
}

// Paginate cuts out the page that the address asks for, or the nearest that exists.
func Paginate[T any](u *url.URL, param string, size int, items []T) ([]T, PageOfList) {
	pages := max(1, (len(items)+size-1)/size)
	page, _ := strconv.Atoi(u.Query().Get(param))
	page = min(max(page, 1), pages)
	from, to := (page-1)*size, min(page*size, len(items))
	return items[from:to], PageOfList{Param: param, Page: page, Pages: pages, First: from + 1, Last: to, Total: len(items)}
}

// Sorting is a table's order. In an address it is "sort=key", or "sort=-key" when descending.
type Sorting struct {
	Key        string
	Descending bool
}

// SortRows returns a copy of rows in the order that the address asks for, or else by the column fallback.
// Ties keep their order.
func SortRows[T any](u *url.URL, rows []T, fallback string, columns map[string]func(a, b T) int) ([]T, Sorting) {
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
	return sorted, Sorting{key, descending}
}

// next is the sort parameter that a click on a column's head asks for. Counts start with the largest.
func (s Sorting) next(key string, numeric bool) string {
	if s.Key == key && !s.Descending || s.Key != key && numeric {
		return "-" + key
	}
	return key
}

func (s Sorting) aria(key string) string {
	switch {
	case s.Key != key:
		return "none"
	case s.Descending:
		return "descending"
	}
	return "ascending"
}
