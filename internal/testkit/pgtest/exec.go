package pgtest

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

// Exec runs SQL behind a server's back, as a test does to let time pass.
func Exec(t testing.TB, url, sql string, args ...any) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err == nil {
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), sql, args...)
	}
	if err != nil {
		t.Fatal(err)
	}
}
