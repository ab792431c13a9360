package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/rights"
)

// SignIn is what the identity provider said of a person the last time that they signed in.
type SignIn struct {
	Identity rights.Identity
	Age      time.Duration
}

// NoteSignIn replaces what is known of a person.
func (s *Store) NoteSignIn(ctx context.Context, id rights.Identity) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO people (issuer, subject, identity) VALUES ($1, $2, $3)
		ON CONFLICT (issuer, subject) DO UPDATE SET identity = excluded.identity, signed_in_at = now()`, id.Issuer, id.ID, id)
	return err
}

// LastSignIn returns a person's latest sign-in. One whose session began under an earlier release counts as signing in now.
func (s *Store) LastSignIn(ctx context.Context, id rights.Identity) (SignIn, error) {
	_, err := s.pool.Exec(ctx, `INSERT INTO people (issuer, subject, identity) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id.Issuer, id.ID, id)
	if err != nil {
		return SignIn{}, err
	}
	rows, _ := s.pool.Query(ctx, `SELECT identity, now() - signed_in_at AS age FROM people WHERE issuer = $1 AND subject = $2`, id.Issuer, id.ID)
	return pgx.CollectExactlyOneRow(rows, pgx.RowToStructByName[SignIn])
}
