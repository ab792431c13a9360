package store

import (
	"context"
	"errors"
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

// LastSignIn returns a person's latest sign-in, if there was one.
func (s *Store) LastSignIn(ctx context.Context, id rights.Identity) (last SignIn, found bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT identity, now() - signed_in_at FROM people WHERE issuer = $1 AND subject = $2`, id.Issuer, id.ID).Scan(&last.Identity, &last.Age)
	if errors.Is(err, pgx.ErrNoRows) {
		return last, false, nil
	}
	return last, err == nil, err
}
