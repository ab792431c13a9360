package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueWebhooks installs and removes Weir's notification configurations.
const QueueWebhooks jobs.Queue = "webhooks"

// WebhookAction is what an admin asked for.
type WebhookAction string

// The actions on a webhook.
const (
	WebhookInstall WebhookAction = "install"
	WebhookRemove  WebhookAction = "remove"
)

// WebhookRequest asks for an action on one workspace or project.
type WebhookRequest struct {
	SubjectID, SubjectName string
	IsProject              bool
	Action                 WebhookAction
}

// Installation is a notification configuration that upstream was seen to have. It is zero for none.
type Installation struct {
	ConfigurationID, URL, SecretDigest string
}

// Webhook is the latest request for one workspace or project, and how things stand there.
type Webhook struct {
	WebhookRequest
	Installation
	Org, Actor string
	Ticket     Ticket
	// InJob says that it counts towards the progress of the latest job.
	Pending, InJob bool
	Attempts       int
	// Error is why the request failed or, while it is pending, why it is being tried again.
	Error     string
	CheckedAt *time.Time
}

// Installed reports whether upstream had Weir's configuration when Weir last looked.
func (w Webhook) Installed() bool { return w.ConfigurationID != "" }

const selectWebhooks = `
	SELECT subject_id, subject_name, is_project, action, configuration_id, url, secret_digest,
		org, actor, ticket, pending, in_job, attempts, error, checked_at FROM webhooks h `

// requestAgain completes an insert into webhooks. A request never replaces a later one.
const requestAgain = `
	ON CONFLICT (org, subject_id) DO UPDATE
	SET (subject_name, action, actor, ticket) = (excluded.subject_name, excluded.action, excluded.actor, excluded.ticket),
		pending = true, in_job = true, attempts = 0, due_at = now(), error = ''
	WHERE webhooks.ticket < excluded.ticket`

// WebhookSecret returns the stored secret, which is candidate unless there already was one.
func (s *Store) WebhookSecret(ctx context.Context, candidate string) (string, error) {
	if _, err := s.pool.Exec(ctx, `INSERT INTO webhook_secret (secret) VALUES ($1) ON CONFLICT DO NOTHING`, candidate); err != nil {
		return "", err
	}
	var secret string
	err := s.pool.QueryRow(ctx, `SELECT secret FROM webhook_secret`).Scan(&secret)
	return secret, err
}

// Webhooks returns an organization's webhooks by the id of their workspace or project.
func (s *Store) Webhooks(ctx context.Context, org string) (map[string]Webhook, error) {
	return loadWebhooks(ctx, s.pool, org)
}

func loadWebhooks(ctx context.Context, q querier, org string) (map[string]Webhook, error) {
	list, err := collect(ctx, q, pgx.RowToStructByName[Webhook], selectWebhooks+`WHERE lower(org) = lower($1)`, org)
	webhooks := make(map[string]Webhook, len(list))
	for _, w := range list {
		webhooks[w.SubjectID] = w
	}
	return webhooks, err
}

// RequestWebhooks stores what decide makes of the current webhooks. The requests join the running job, or start one.
func (s *Store) RequestWebhooks(ctx context.Context, org, actor string, decide func(map[string]Webhook) ([]WebhookRequest, error)) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		current, err := loadWebhooks(ctx, tx, tx.org)
		if err != nil {
			return err
		}
		requests, err := decide(current)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue(`
			UPDATE webhooks SET in_job = false
			WHERE org = $1 AND in_job AND NOT EXISTS (SELECT FROM webhooks WHERE org = $1 AND pending)`, tx.org)
		for _, r := range requests {
			batch.Queue(`
				INSERT INTO webhooks (org, subject_id, subject_name, is_project, action, actor, ticket)
				VALUES ($1, $2, $3, $4, $5, $6, nextval('tickets'))`+requestAgain,
				tx.org, r.SubjectID, r.SubjectName, r.IsProject, r.Action, actor)
		}
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		tx.signal(TopicSync)
		return s.wake(ctx, tx, QueueWebhooks)
	})
}

// DueWebhooks lists the requests to carry out, oldest first.
// A project keeps its configuration until those that replace it on its workspaces are in place.
func (l *Lease) DueWebhooks(ctx context.Context) ([]Webhook, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Webhook], selectWebhooks+`
		WHERE pending AND due_at <= now() AND org IN (SELECT name FROM organizations WHERE active)
		AND NOT (is_project AND action = 'remove' AND EXISTS (
			SELECT FROM webhooks member JOIN workspaces w ON w.id = member.subject_id AND w.org = member.org
			WHERE member.org = h.org AND member.pending AND member.action = 'install' AND w.project_id = h.subject_id))
		ORDER BY ticket LIMIT $1`, dueWindow)
}

// UnreplacedWebhooks names the workspaces of a project that are to have a configuration of their own, and have not got it.
func (l *Lease) UnreplacedWebhooks(ctx context.Context, project Webhook) ([]string, error) {
	return collect(ctx, l.pool, pgx.RowTo[string], `
		SELECT w.name FROM webhooks member JOIN workspaces w ON w.id = member.subject_id AND w.org = member.org
		WHERE member.org = $1 AND w.project_id = $2 AND NOT w.gone AND member.action = 'install' AND (member.pending OR member.error <> '')
		ORDER BY w.name`, project.Org, project.SubjectID)
}

// FinishWebhook stores what upstream has after a request. It is an event if Weir wrote, or if an attempt that was cut short had.
func (l *Lease) FinishWebhook(ctx context.Context, w Webhook, now Installation, wrote bool) error {
	return l.onWebhook(ctx, w, func(tx *orgTx, batch *pgx.Batch) {
		batch.Queue(`
			UPDATE webhooks SET configuration_id = $4, url = $5, secret_digest = $6, checked_at = now(), pending = ticket <> $3, error = ''
			WHERE org = $1 AND subject_id = $2`, tx.org, w.SubjectID, w.Ticket, now.ConfigurationID, now.URL, now.SecretDigest)
		if wrote || now != w.Installation {
			tx.record(w.event())
		}
	})
}

func (w Webhook) event() topology.Event {
	e := topology.Event{Action: topology.WebhookInstalled, Source: topology.SourceWeir, Actor: w.Actor}
	where := &e.After
	if w.Action == WebhookRemove {
		e.Action, where = topology.WebhookRemoved, &e.Before
	}
	if w.IsProject {
		*where = "project " + w.SubjectName
	} else {
		e.Producer = &topology.Ref{ID: w.SubjectID, Name: w.SubjectName}
	}
	return e
}

// FailWebhook records why a request failed. It is tried again after retryIn, unless that is zero.
func (l *Lease) FailWebhook(ctx context.Context, w Webhook, cause string, retryIn time.Duration) error {
	return l.onWebhook(ctx, w, func(tx *orgTx, batch *pgx.Batch) {
		batch.Queue(`
			UPDATE webhooks SET error = $4, attempts = attempts + 1, pending = $5, due_at = now() + $6
			WHERE org = $1 AND subject_id = $2 AND ticket = $3`, tx.org, w.SubjectID, w.Ticket, cause, retryIn > 0, retryIn)
	})
}

// SpreadWebhook replaces the request to install on a project with one for each of its workspaces.
func (l *Lease) SpreadWebhook(ctx context.Context, project Webhook) error {
	return l.onWebhook(ctx, project, func(tx *orgTx, batch *pgx.Batch) {
		batch.Queue(`
			WITH project AS (DELETE FROM webhooks WHERE org = $1 AND subject_id = $2 AND ticket = $3 RETURNING *)
			INSERT INTO webhooks (org, subject_id, subject_name, is_project, action, actor, ticket)
			SELECT p.org, w.id, w.name, false, p.action, p.actor, p.ticket
			FROM project p JOIN workspaces w ON w.org = p.org AND w.project_id = p.subject_id AND NOT w.gone`+requestAgain,
			tx.org, project.SubjectID, project.Ticket)
	})
}

func (l *Lease) onWebhook(ctx context.Context, w Webhook, queue func(*orgTx, *pgx.Batch)) error {
	return l.commit(ctx, w.Org, durable, func(tx *orgTx) error {
		var batch pgx.Batch
		queue(tx, &batch)
		tx.signal(TopicSync)
		return tx.send(ctx, &batch)
	})
}
