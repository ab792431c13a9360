package hcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

const (
	pageSize = 100
	// defaultPageSize is what a server gives if it ignores the size that was asked for.
	defaultPageSize = 20
	// maxPages ends the walk of a list that never does.
	maxPages = 2000
)

// What can be wrong with a body. Each completes "the reply from the server …".
var (
	errNotDocument  = errors.New("is not the JSON:API document that was asked for")
	errNoPagination = errors.New("does not say whether the list is complete")
	errWrongPage    = errors.New("is not the page that was asked for")
	errEndlessList  = errors.New("is a list with no end")
)

// object is a JSON:API resource.
type object interface {
	// valid reports whether it is of the expected type and has what Weir relies on.
	valid() bool
	id() string
}

type identifier struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

func (i identifier) is(kind string) bool {
	return i.Type == kind && i.ID != "" && !strings.ContainsRune(i.ID, 0)
}

func (i identifier) id() string { return i.ID }

type toOne struct{ Data linkage }

// linkage tells a relationship that is null from one that the server does not report.
type linkage struct {
	identifier
	reported bool
}

func (l *linkage) UnmarshalJSON(data []byte) error {
	l.reported = true
	return json.Unmarshal(data, &l.identifier)
}

type payload[T any] struct {
	Data T `json:"data"`
}

type document[T any] struct {
	Data     T
	Included []includedObject
	Meta     struct{ Pagination *pagination }
	Links    struct{ Next any }
}

type pagination struct {
	Current int `json:"current-page"`
	Next    int `json:"next-page"`
	Pages   int `json:"total-pages"`
	Total   int `json:"total-count"`
}

func decodeOne[T object](body []byte) (doc document[T], err error) {
	if json.Unmarshal(body, &doc) != nil || !doc.Data.valid() {
		return doc, errNotDocument
	}
	return doc, nil
}

func decodeMany[T object](body []byte) (doc document[[]T], err error) {
	if json.Unmarshal(body, &doc) != nil || doc.Data == nil {
		return doc, errNotDocument
	}
	for _, item := range doc.Data {
		if !item.valid() {
			return doc, errNotDocument
		}
	}
	return doc, nil
}

// check makes sure that p describes the page asked for, and that Next leads on or is 0.
func (p *pagination) check(page int) error {
	switch {
	case p == nil || p.Current < 1:
		return errNoPagination
	case p.Current != page && (p.Next != 0 || page <= p.Pages):
		return errWrongPage
	case p.Next != 0 && p.Next != page+1:
		return errWrongPage
	case page >= maxPages && (p.Next != 0 || page < p.Pages):
		return errEndlessList
	case page < p.Pages:
		p.Next = page + 1
	}
	return nil
}

func getOne[T object](ctx context.Context, c *Client, req call) (doc document[T], err error) {
	err = c.get(ctx, req, func(body []byte) error {
		doc, err = decodeOne[T](body)
		return err
	})
	return doc, err
}

func getPage[T object](ctx context.Context, c *Client, req call, page int) (doc document[[]T], err error) {
	return getPageOr[T](ctx, c, req, page, nil)
}

// getPageOr is getPage for a list that may come with no meta.pagination. If so, more says whether to ask for another page.
func getPageOr[T object](ctx context.Context, c *Client, req call, page int, more func(document[[]T]) bool) (doc document[[]T], err error) {
	req = req.with("page[number]", strconv.Itoa(page)).with("page[size]", strconv.Itoa(pageSize))
	err = c.get(ctx, req, func(body []byte) error {
		if doc, err = decodeMany[T](body); err != nil {
			return err
		}
		if doc.Meta.Pagination == nil && more != nil {
			doc.Meta.Pagination = &pagination{Current: page}
			if more(doc) {
				doc.Meta.Pagination.Next = page + 1
			}
		}
		return doc.Meta.Pagination.check(page)
	})
	return doc, err
}

// getAll walks a list, and drops the repeats that a list which changes meanwhile gives.
func getAll[T object](ctx context.Context, c *Client, req call) (items []T, pages int, err error) {
	items, _, pages, err = getAllWithIncluded[T](ctx, c, req)
	return items, pages, err
}

// getAllWithIncluded is getAll that also returns what came along with each page.
func getAllWithIncluded[T object](ctx context.Context, c *Client, req call) (items []T, included []includedObject, pages int, err error) {
	seen := map[string]bool{}
	// Such a server may page, or give everything each time. The end is a page that is too short to be full, or has nothing new.
	more := func(doc document[[]T]) bool {
		mayGoOn := doc.Links.Next != nil && doc.Links.Next != "" || len(doc.Data) >= defaultPageSize
		return mayGoOn && slices.ContainsFunc(doc.Data, func(item T) bool { return !seen[item.id()] })
	}
	for page := 1; page != 0; pages++ {
		doc, err := getPageOr(ctx, c, req, page, more)
		if err != nil {
			return nil, nil, 0, err
		}
		for _, item := range doc.Data {
			if !seen[item.id()] {
				seen[item.id()] = true
				items = append(items, item)
			}
		}
		included, page = append(included, doc.Included...), doc.Meta.Pagination.Next
	}
	return items, included, pages, nil
}

// storable replaces the one character that JSON can carry and Postgres cannot.
func storable(text string) string { return strings.ReplaceAll(text, "\x00", "\uFFFD") }
