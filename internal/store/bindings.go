package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
)

const (
	groupSubject   = "group:"
	emailSubject   = "email:"
	bindingColumns = `id, subject, role, org, scope, seeded, removed, created_by, created_at, expires_at`
	inForce        = `NOT removed AND coalesce(expires_at > now(), true)`
	// boundRoles wants a condition on the subject added.
	boundRoles = `SELECT jsonb_agg(jsonb_build_object('role', role, 'org', org, 'scope', scope) ORDER BY org, role, scope)
		FROM role_bindings WHERE ` + inForce
)

func subjectKey(b rights.Binding) string {
	if b.Email != "" {
		return emailSubject + b.Email
	}
	return groupSubject + b.Group
}

func sameBinding(b, other rights.Binding) bool {
	return subjectKey(b) == subjectKey(other) && b.Role.Name == other.Role.Name &&
		strings.EqualFold(b.Role.Org, other.Role.Org) && b.Role.Scope == other.Role.Scope
}

func subjectKeys(id rights.Identity) []string {
	keys := make([]string, 0, len(id.Groups)+1)
	if id.Email != "" {
		keys = append(keys, emailSubject+id.Email)
	}
	for _, group := range id.Groups {
		keys = append(keys, groupSubject+group)
	}
	return keys
}

func scanBinding(row pgx.CollectableRow) (rights.Binding, error) {
	r, err := pgx.RowToStructByName[struct {
		ID, Subject, Org, Scope, CreatedBy string
		Role                               rights.RoleName
		Seeded, Removed                    bool
		CreatedAt                          time.Time
		ExpiresAt                          *time.Time
	}](row)
	b := rights.Binding{
		ID: r.ID, Role: rights.Role{Name: r.Role, Org: r.Org, Scope: r.Scope},
		Seeded: r.Seeded, Removed: r.Removed, CreatedBy: r.CreatedBy, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt,
	}
	if email, ok := strings.CutPrefix(r.Subject, emailSubject); ok {
		b.Email = email
	} else {
		b.Group = strings.TrimPrefix(r.Subject, groupSubject)
	}
	return b, err
}

// Bindings lists the bindings in force: emails by name, then groups.
func (s *Store) Bindings(ctx context.Context) ([]rights.Binding, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+bindingColumns+` FROM role_bindings WHERE `+inForce+` ORDER BY subject, org, role, scope`)
	return pgx.CollectRows(rows, scanBinding)
}

// BoundRoles returns the roles that are bound to a person's email and groups.
func (s *Store) BoundRoles(ctx context.Context, id rights.Identity) (roles []rights.Role, err error) {
	err = s.pool.QueryRow(ctx, boundRoles+` AND subject = ANY($1)`, subjectKeys(id)).Scan(&roles)
	return roles, err
}

// CreateBinding stores a binding and its event. It reports false if the same binding is in force, with the same end.
func (s *Store) CreateBinding(ctx context.Context, b rights.Binding) (stored rights.Binding, created bool, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		stored, created, err = createBinding(ctx, tx, b)
		return err
	})
	return stored, created, err
}

func createBinding(ctx context.Context, tx pgx.Tx, b rights.Binding) (rights.Binding, bool, error) {
	rows, _ := tx.Query(ctx, `
		INSERT INTO role_bindings (id, subject, role, org, scope, seeded, created_by, expires_at, remind_at, ended)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, coalesce($8::timestamptz <= now(), false))
		ON CONFLICT (subject, role, lower(org), md5(scope)) DO UPDATE
		SET removed = false, created_by = excluded.created_by, created_at = now(),
			expires_at = excluded.expires_at, remind_at = excluded.remind_at, ended = excluded.ended
		WHERE role_bindings.removed OR role_bindings.expires_at IS DISTINCT FROM excluded.expires_at
			-- Giving no date leaves the end of a role in force alone, except in the settings, which state the whole binding.
			AND (excluded.expires_at IS NOT NULL OR excluded.seeded OR role_bindings.expires_at <= now())
		RETURNING `+bindingColumns,
		b.ID, subjectKey(b), b.Role.Name, b.Role.Org, b.Role.Scope, b.Seeded, b.CreatedBy, b.ExpiresAt, past.Reminder(b.ExpiresAt, time.Now()))
	stored, err := pgx.CollectRows(rows, scanBinding)
	if err != nil || len(stored) == 0 {
		return rights.Binding{}, false, err
	}
	return stored[0], true, addEvents(ctx, tx, "", topology.Event{
		Action: topology.BindingCreated, Source: topology.SourceWeir, Actor: b.CreatedBy, After: stored[0].String(),
	})
}

// RemoveBinding ends a binding, stores the event, and reports whether there was such a binding.
func (s *Store) RemoveBinding(ctx context.Context, id, actor string) (found bool, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if found, err = endBinding(ctx, tx, id, actor); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `DELETE FROM role_bindings WHERE id = $1 AND NOT seeded`, id)
		return err
	})
	return found, err
}

func endBinding(ctx context.Context, tx pgx.Tx, id, actor string) (bool, error) {
	rows, _ := tx.Query(ctx, `UPDATE role_bindings SET removed = true WHERE id = $1 AND NOT removed RETURNING `+bindingColumns, id)
	ended, err := pgx.CollectRows(rows, scanBinding)
	if err != nil || len(ended) == 0 {
		return false, err
	}
	return true, addEvents(ctx, tx, "", topology.Event{
		Action: topology.BindingRemoved, Source: topology.SourceWeir, Actor: actor, Before: ended[0].String(),
	})
}

// SeedBindings makes wanted the seeded bindings. It returns those of them that an admin removed, which stay so.
func (s *Store) SeedBindings(ctx context.Context, wanted []rights.Binding, actor string) (removed []rights.Binding, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// Replicas start at once. This mode keeps out other writers, and no reader.
		if _, err := tx.Exec(ctx, `LOCK TABLE role_bindings IN SHARE ROW EXCLUSIVE MODE`); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `SELECT `+bindingColumns+` FROM role_bindings ORDER BY id`)
		stored, err := pgx.CollectRows(rows, scanBinding)
		if err != nil {
			return err
		}
		for _, b := range stored {
			isWanted := slices.ContainsFunc(wanted, func(other rights.Binding) bool { return sameBinding(b, other) })
			if isWanted && b.Removed {
				removed = append(removed, b)
			}
			if err := reseedBinding(ctx, tx, b, isWanted, actor); err != nil {
				return err
			}
		}
		for _, b := range wanted {
			// Creating one that is stored only gives it the setting's end date.
			b.Seeded = true
			if !slices.ContainsFunc(removed, func(other rights.Binding) bool { return sameBinding(b, other) }) {
				if _, _, err := createBinding(ctx, tx, b); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return removed, err
}

// reseedBinding adopts a stored binding that has come into the setting, and drops one that has left it.
func reseedBinding(ctx context.Context, tx pgx.Tx, b rights.Binding, wanted bool, actor string) (err error) {
	switch {
	case wanted && !b.Seeded:
		_, err = tx.Exec(ctx, `UPDATE role_bindings SET seeded = true WHERE id = $1`, b.ID)
	case !wanted && b.Seeded:
		if _, err = endBinding(ctx, tx, b.ID, actor); err == nil {
			_, err = tx.Exec(ctx, `DELETE FROM role_bindings WHERE id = $1`, b.ID)
		}
	}
	return err
}
