// Package storetest gives a test a migrated database of its own.
package storetest

import (
	"log/slog"
	"testing"

	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/pgtest"
)

// New opens a store on a new database, and closes it when the test ends.
func New(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), pgtest.URL(t), slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}
