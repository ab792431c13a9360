package store

import (
	"math"
	"strconv"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
)

const defaultPageSize = 100

// bounds returns the key below which the page starts, and its size.
func bounds(p ledger.Page) (below int64, limit int, err error) {
	below, limit = math.MaxInt64, p.Limit
	if limit <= 0 {
		limit = defaultPageSize
	}
	if p.Cursor != "" {
		if below, err = strconv.ParseInt(p.Cursor, 10, 64); err != nil || below < 0 {
			return 0, 0, problem.New(problem.Invalid, "invalid_cursor",
				"The cursor is not one that this list gave out: pass next_cursor unchanged, or leave it out to start again.")
		}
	}
	return below, limit, nil
}

// cut turns a query's up to limit+1 items into a page.
func cut[T any](items []T, limit, total int, key func(T) int64) ledger.List[T] {
	if len(items) <= limit {
		return ledger.List[T]{Items: items, Total: total}
	}
	return ledger.List[T]{Items: items[:limit], Total: total, Next: strconv.FormatInt(key(items[limit-1]), 10)}
}
