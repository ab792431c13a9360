package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
)

// Credential is what a secret stands for.
type Credential struct {
	rights.Principal
	Expired bool
	// UseDue says that it rests on a token whose last use was not noted within the last minute.
	UseDue bool
}

const (
	tokenColumns = `id, name, roles, created_by, created_at, expires_at, last_used_at`
	tokenUseDue  = `(t.last_used_at IS NULL OR t.last_used_at < now() - interval '1 minute')`
)

// CreateToken stores a token and its event.
func (s *Store) CreateToken(ctx context.Context, t rights.Token, hash []byte) (rights.Token, error) {
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO api_tokens (id, hash, name, roles, created_by, expires_at) VALUES ($1, $2, $3, $4, $5, $6)
			RETURNING created_at, expires_at`,
			t.ID, hash, t.Name, t.Roles, t.CreatedBy, t.ExpiresAt).Scan(&t.CreatedAt, &t.ExpiresAt)
		if err != nil {
			return err
		}
		return addEvents(ctx, tx, "", topology.Event{
			Action: topology.TokenCreated, Source: topology.SourceWeir, Actor: t.CreatedBy, After: t.String(),
		})
	})
	return t, err
}

// Tokens lists the tokens, newest first.
func (s *Store) Tokens(ctx context.Context) ([]rights.Token, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+tokenColumns+` FROM api_tokens ORDER BY created_at DESC, id`)
	return pgx.CollectRows(rows, pgx.RowToStructByName[rights.Token])
}

// RevokeToken removes a token and its sessions, stores the event, and reports whether there was such a token.
func (s *Store) RevokeToken(ctx context.Context, id, actor string) (found bool, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `DELETE FROM api_tokens WHERE id = $1 RETURNING `+tokenColumns, id)
		revoked, err := pgx.CollectRows(rows, pgx.RowToStructByName[rights.Token])
		found = len(revoked) > 0
		if err != nil || !found {
			return err
		}
		return addEvents(ctx, tx, "", topology.Event{
			Action: topology.TokenRevoked, Source: topology.SourceWeir, Actor: actor, Before: revoked[0].String(),
		})
	})
	return found, err
}

// TokenCredential looks a token up by the hash of its secret.
func (s *Store) TokenCredential(ctx context.Context, hash []byte) (c Credential, found bool, err error) {
	c, found, err = s.credential(ctx, `
		SELECT jsonb_build_object('kind', $2::text, 'id', id, 'name', name) AS identity, roles,
			expires_at <= now() AS expired, `+tokenUseDue+` AS use_due
		FROM api_tokens t WHERE hash = $1`, hash, rights.KindToken)
	c.Name = rights.TokenActor(c.Name)
	return c, found, err
}

func (s *Store) credential(ctx context.Context, sql string, args ...any) (c Credential, found bool, err error) {
	type row struct {
		Identity        rights.Identity
		Roles           []rights.Role
		Expired, UseDue bool
	}
	rows, err := collect(ctx, s.pool, pgx.RowToStructByName[row], sql, args...)
	if err != nil || len(rows) == 0 {
		return Credential{}, false, err
	}
	r := rows[0]
	return Credential{Principal: rights.Principal{Identity: r.Identity, Roles: r.Roles}, Expired: r.Expired, UseDue: r.UseDue}, true, nil
}

// TokenRoles returns a token's roles: none once it is revoked or has expired.
func (s *Store) TokenRoles(ctx context.Context, id string) (roles []rights.Role, err error) {
	err = s.pool.QueryRow(ctx, `SELECT (SELECT roles FROM api_tokens WHERE id = $1 AND expires_at > now())`, id).Scan(&roles)
	return roles, err
}

// NoteTokenUse records that a token was used, unless that was done within the last minute.
func (s *Store) NoteTokenUse(ctx context.Context, id string) error {
	_, err := s.pool.Exec(ctx, `UPDATE api_tokens t SET last_used_at = now() WHERE id = $1 AND `+tokenUseDue, id)
	return err
}
