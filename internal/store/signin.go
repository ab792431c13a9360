package store

import (
	"context"
	"fmt"
	"time"
)

// CreateSignInLink stores a one-time link under the hash of its code.
func (s *Store) CreateSignInLink(ctx context.Context, hash []byte, lifetime time.Duration) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO signin_links (hash, expires_at) VALUES ($1, now() + $2::interval)`, hash, lifetime)
	return err
}

// UseSignInLink removes a link and reports whether it was valid. Of two callers, one succeeds.
func (s *Store) UseSignInLink(ctx context.Context, hash []byte) (bool, error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM signin_links WHERE hash = $1 AND expires_at > now()`, hash)
	return tag.RowsAffected() == 1, err
}

// AdminExists reports whether a live token, and whether a binding, is admin of all organizations.
func (s *Store) AdminExists(ctx context.Context) (byToken, byBinding bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM api_tokens WHERE expires_at > now() AND roles @> '[{"role": "admin", "org": "*"}]'),
			EXISTS (SELECT FROM role_bindings WHERE NOT removed AND role = 'admin' AND org = '*')`).Scan(&byToken, &byBinding)
	return byToken, byBinding, err
}

// SweepSignIns removes the sessions and sign-in links that have expired.
func (s *Store) SweepSignIns(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `
		WITH links AS (DELETE FROM signin_links WHERE expires_at <= now()) DELETE FROM sessions WHERE expires_at <= now()`)
	if err != nil {
		return fmt.Errorf("sweep expired sessions: %w", err)
	}
	return nil
}
