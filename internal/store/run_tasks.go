package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueRunTasks installs and removes Weir's run task.
const QueueRunTasks jobs.Queue = "run_tasks"

// What can be wanted of the run task, besides an enforcement level.
const (
	WantRemoved = "remove"
	// WantDeleted takes the task itself out of the organization.
	WantDeleted = "delete"
)

// RunTask is Weir's task in an organization, as it was last seen. It is zero for none.
type RunTask struct {
	TaskID, URL, SecretDigest string
	// Global is the enforcement with which it applies to every workspace, or empty.
	Global string
}

// AttachmentRequest asks for the task on a workspace or, with no WorkspaceID, on the whole organization.
type AttachmentRequest struct {
	WorkspaceID, WorkspaceName string
	// Wanted is an enforcement level, WantRemoved or WantDeleted.
	Wanted string
}

// Attachment is the latest request for one workspace, and how things stand there.
type Attachment struct {
	AttachmentRequest
	// TaskID and Enforcement are empty while the task is not attached.
	TaskID, Enforcement string
	Org, Actor          string
	Ticket              Ticket
	Pending             bool
	Attempts            int
	// Error is why the request failed or, while it is pending, why it is being tried again.
	Error     string
	CheckedAt *time.Time
}

// Installs reports whether the request is one to install.
func (r AttachmentRequest) Installs() bool { return r.Wanted != WantRemoved && r.Wanted != WantDeleted }

const selectAttachments = `
	SELECT workspace_id, workspace_name, wanted, task_id, enforcement, org, actor, ticket, pending, attempts, error, checked_at
	FROM run_task_attachments a `

// RunTaskSecret returns the stored secret, which is candidate unless there already was one.
func (s *Store) RunTaskSecret(ctx context.Context, candidate string) (secret string, err error) {
	err = s.pool.QueryRow(ctx, `INSERT INTO run_task_secret (secret) VALUES ($1) ON CONFLICT (one) DO UPDATE SET one = true RETURNING secret`, candidate).Scan(&secret)
	return secret, err
}

// RunTask returns an organization's task.
func (s *Store) RunTask(ctx context.Context, org string) (t RunTask, err error) {
	err = s.pool.QueryRow(ctx, `SELECT task_id, url, secret_digest, global FROM run_tasks WHERE org = $1`, org).Scan(&t.TaskID, &t.URL, &t.SecretDigest, &t.Global)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return t, err
}

// Attachments returns an organization's attachments by the id of their workspace.
func (s *Store) Attachments(ctx context.Context, org string) (map[string]Attachment, error) {
	list, err := collect(ctx, s.pool, pgx.RowToStructByName[Attachment], selectAttachments+`WHERE org = $1`, org)
	attachments := make(map[string]Attachment, len(list))
	for _, a := range list {
		attachments[a.WorkspaceID] = a
	}
	return attachments, err
}

// RequestAttachments stores requests and their job.
func (s *Store) RequestAttachments(ctx context.Context, org, actor string, requests []AttachmentRequest) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		var ticket Ticket
		if err := tx.QueryRow(ctx, `SELECT nextval('tickets')`).Scan(&ticket); err != nil {
			return err
		}
		var batch pgx.Batch
		if requests[0].Installs() {
			// The task is needed after all.
			batch.Queue(`UPDATE run_task_attachments SET wanted = $2 WHERE org = $1 AND workspace_id = '' AND wanted = $3`, tx.org, WantRemoved, WantDeleted)
		}
		for _, r := range requests {
			batch.Queue(`
				INSERT INTO run_task_attachments (org, workspace_id, workspace_name, wanted, actor, ticket) VALUES ($1, $2, $3, $4, $5, $6)
				ON CONFLICT (org, workspace_id) DO UPDATE
				SET (workspace_name, wanted, actor, ticket) = ($3, $4, $5, $6), pending = true, attempts = 0, due_at = now(), error = ''`,
				tx.org, r.WorkspaceID, r.WorkspaceName, r.Wanted, actor, ticket)
		}
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		tx.signal(TopicSync)
		return s.wake(ctx, tx, QueueRunTasks)
	})
}

// DueAttachments lists the requests to carry out, oldest first. The task is deleted only once it is off its workspaces.
func (l *Lease) DueAttachments(ctx context.Context) ([]Attachment, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Attachment], selectAttachments+`
		WHERE pending AND due_at <= now() AND org IN (SELECT name FROM organizations WHERE active)
		AND NOT (wanted = $2 AND EXISTS (SELECT FROM run_task_attachments WHERE org = a.org AND pending AND workspace_id <> ''))
		ORDER BY ticket, workspace_name LIMIT $1`, dueWindow, WantDeleted)
}

// SaveRunTask stores what upstream was seen to have.
func (l *Lease) SaveRunTask(ctx context.Context, org string, t RunTask) error {
	return l.commit(ctx, org, durable, func(tx *orgTx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO run_tasks (org, task_id, url, secret_digest, global) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (org) DO UPDATE SET (task_id, url, secret_digest, global) = ($2, $3, $4, $5)`, tx.org, t.TaskID, t.URL, t.SecretDigest, t.Global)
		return err
	})
}

// FinishAttachment stores what upstream has after a request. It is an event if Weir wrote, or if an attempt that was cut short had.
func (l *Lease) FinishAttachment(ctx context.Context, a Attachment, taskID string, wrote bool) error {
	e := topology.Event{Action: topology.RunTaskInstalled, Source: topology.SourceWeir, Actor: a.Actor, Before: a.Enforcement, After: a.Wanted}
	if !a.Installs() {
		e.Action, e.After, taskID = topology.RunTaskRemoved, "", ""
	}
	if a.WorkspaceID != "" {
		e.Producer = &topology.Ref{ID: a.WorkspaceID, Name: a.WorkspaceName}
	}
	return l.commit(ctx, a.Org, durable, func(tx *orgTx) error {
		if tx.signal(TopicSync); wrote || e.Before != e.After {
			tx.record(e)
		}
		_, err := tx.Exec(ctx, `
			UPDATE run_task_attachments SET task_id = $4, enforcement = $5, checked_at = now(), pending = ticket <> $3, error = ''
			WHERE org = $1 AND workspace_id = $2`, tx.org, a.WorkspaceID, a.Ticket, taskID, e.After)
		return err
	})
}

// FailAttachment records why a request failed. It is tried again after retryIn, unless that is zero.
func (l *Lease) FailAttachment(ctx context.Context, a Attachment, cause string, retryIn time.Duration) error {
	return l.commit(ctx, a.Org, durable, func(tx *orgTx) error {
		tx.signal(TopicSync)
		_, err := tx.Exec(ctx, `
			UPDATE run_task_attachments SET error = $4, attempts = attempts + 1, pending = $5, due_at = now() + $6
			WHERE org = $1 AND workspace_id = $2 AND ticket = $3`, tx.org, a.WorkspaceID, a.Ticket, cause, retryIn > 0, retryIn)
		return err
	})
}
