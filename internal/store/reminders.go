package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

// Reminder is what a notice of an approaching end is about: the consumers of one producer, or one role binding.
type Reminder struct {
	Names []string  `json:"names"`
	At    time.Time `json:"at"`
}

const bindingEnded = `NOT removed AND NOT ended AND expires_at <= now()`

// RemindersDue reports whether SendReminders has something to do.
func (l *Lease) RemindersDue(ctx context.Context) (due bool, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM grants WHERE expires_at IS NOT NULL AND NOT overdue AND remind_at <= now())
			OR EXISTS (SELECT FROM role_bindings WHERE remind_at <= now() OR `+bindingEnded+`)`).Scan(&due)
	return due, err
}

// SendReminders queues a notice for what will end soon, and records in history the roles that have ended.
func (l *Lease) SendReminders(ctx context.Context) error {
	return l.fenced(ctx, durable, func(tx pgx.Tx) error {
		// It skips what a sync holds, as waiting for those rows in another order could deadlock.
		_, err := tx.Exec(ctx, `
			WITH near AS (
				UPDATE grants SET remind_at = NULL WHERE (producer_id, org, consumer_id) IN (
					SELECT producer_id, org, consumer_id FROM grants
					WHERE expires_at IS NOT NULL AND NOT overdue AND remind_at <= now() FOR NO KEY UPDATE SKIP LOCKED)
				RETURNING org, producer_id, consumer_id, expires_at, dated_by
			)
			INSERT INTO notices (org, kind, change_id, producer_name, about)
			SELECT near.org, $1, dated_by, p.name, jsonb_build_object('names', jsonb_agg(c.name ORDER BY c.name), 'at', expires_at)
			FROM near JOIN workspaces p ON (p.id, p.org) = (producer_id, near.org) JOIN workspaces c ON (c.id, c.org) = (consumer_id, near.org)
			WHERE expires_at > now() AND NOT p.gone AND NOT c.gone GROUP BY near.org, dated_by, p.name, expires_at`, NoticeGrantsEnding)
		if err != nil {
			return err
		}
		if err := remindOfRoles(ctx, tx); err != nil {
			return err
		}
		return l.wake(ctx, tx, QueueNotices)
	})
}

func remindOfRoles(ctx context.Context, tx pgx.Tx) error {
	ended, err := collect(ctx, tx, scanBinding, `UPDATE role_bindings SET ended = true WHERE `+bindingEnded+` RETURNING `+bindingColumns)
	if err != nil {
		return err
	}
	for _, b := range ended {
		event := topology.Event{Action: topology.BindingRemoved, Source: topology.SourceWeir, Actor: "end date (set by " + b.CreatedBy + ")", Before: b.String()}
		if err := addEvents(ctx, tx, "", event); err != nil {
			return err
		}
	}
	near, err := collect(ctx, tx, scanBinding, `UPDATE role_bindings SET remind_at = NULL WHERE remind_at <= now() RETURNING `+bindingColumns)
	var batch pgx.Batch
	for _, b := range near {
		if !b.Removed && b.ExpiresAt.After(time.Now()) {
			batch.Queue(`INSERT INTO notices (org, kind, producer_name, about) VALUES ($1, $2, '', $3)`,
				b.Role.Org, NoticeRoleEnding, Reminder{Names: []string{b.Subject() + ": " + b.Role.String()}, At: *b.ExpiresAt})
		}
	}
	if err != nil {
		return err
	}
	return tx.SendBatch(ctx, &batch).Close()
}
