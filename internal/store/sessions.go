package store

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/rights"
)

// CreateSession stores a session under the hash of its cookie.
func (s *Store) CreateSession(ctx context.Context, hash []byte, id rights.Identity, lifetime time.Duration) error {
	var tokenID *string
	if id.Kind == rights.KindToken {
		tokenID = &id.ID
	}
	_, err := s.pool.Exec(ctx, `
		INSERT INTO sessions (hash, identity, subjects, token_id, expires_at) VALUES ($1, $2, $3, $4, now() + $5::interval)`,
		hash, id, subjectKeys(id), tokenID, lifetime)
	return err
}

// SessionCredential looks a session up by the hash of its cookie, with the roles that its token or bindings give now.
func (s *Store) SessionCredential(ctx context.Context, hash []byte) (c Credential, found bool, err error) {
	return s.credential(ctx, `
		SELECT s.identity, coalesce(t.roles, (`+boundRoles+` AND subject = ANY(s.subjects))) AS roles,
			least(s.expires_at, t.expires_at) <= now() AS expired, t.id IS NOT NULL AND `+tokenUseDue+` AS use_due
		FROM sessions s LEFT JOIN api_tokens t ON t.id = s.token_id WHERE s.hash = $1`, hash)
}

// HasSession reports whether id is signed in anywhere.
func (s *Store) HasSession(ctx context.Context, id rights.Identity) (open bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM sessions WHERE identity->>'kind' = $1 AND identity->>'id' = $2 AND expires_at > now())`,
		id.Kind, id.ID).Scan(&open)
	return open, err
}

// EndSession removes a session, if there is one with this hash.
func (s *Store) EndSession(ctx context.Context, hash []byte) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hash)
	return err
}
