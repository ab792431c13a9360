// Package storetest gives a test a migrated database of its own.
package storetest

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/pgtest"
)

var migrated = sync.OnceValues(func() (pgtest.Template, error) {
	return pgtest.NewTemplate(func(ctx context.Context, url string) error {
		s, err := store.Open(ctx, url, slog.New(slog.DiscardHandler))
		if err == nil {
			s.Close()
		}
		return err
	})
})

// URL returns the connection string of a new database with today's schema and no data.
// It is a copy, which is quicker than running the migrations for each test.
func URL(t testing.TB) string {
	t.Helper()
	template, err := migrated()
	if err != nil {
		t.Fatal(err)
	}
	return template.Copy(t)
}

// New opens a store on a new database, and closes it when the test ends.
func New(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), URL(t), slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}
