package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
)

// Callback is a way in which upstream calls Weir.
type Callback string

// The callbacks that Weir can install.
const (
	Webhook Callback = "webhook"
	RunTask Callback = "run_task"
)

// Queue is where the callback is installed and removed.
func (c Callback) Queue() jobs.Queue { return jobs.Queue(c + "s") }

// Scope is the sort of thing that a callback is installed on.
type Scope string

// A webhook goes on a workspace or a project, and the run task on a workspace or the organization.
const (
	OnWorkspace    Scope = "workspace"
	OnProject      Scope = "project"
	OnOrganization Scope = "organization"
)

// Wish is what an admin asked for. Besides these, it may be the enforcement with which to install the run task.
type Wish string

// The wishes that name no enforcement.
const (
	// WishInstall leaves the enforcement of a run task that is already there.
	WishInstall Wish = "install"
	WishRemove  Wish = "remove"
	// WishDelete takes the run task itself out of the organization, unless it is global.
	WishDelete Wish = "delete"
)

// Installs reports whether the wish is to have the callback.
func (w Wish) Installs() bool { return w != "" && w != WishRemove && w != WishDelete }

// InstallRequest is a wish for one subject. The organization has no id or name here.
type InstallRequest struct {
	Scope                  Scope
	SubjectID, SubjectName string
	Wish                   Wish
}

// Installed is what upstream was seen to have on one subject. It is zero for nothing.
type Installed struct {
	// UpstreamID is that of the notification configuration, or of the run task.
	UpstreamID string
	// URL and SecretDigest belong to a webhook. The run task has them once for the organization, in Task.
	URL, SecretDigest string
	// Enforcement and PrePlanOnly belong to the run task.
	Enforcement string
	PrePlanOnly bool
}

// Exists reports whether upstream had the callback when Weir last looked.
func (i Installed) Exists() bool { return i.UpstreamID != "" }

// Installation is the latest request for one callback on one subject, and how things stand there.
type Installation struct {
	InstallRequest
	Installed
	Callback   Callback
	Org, Actor string
	// Ticket is shared by all that an admin asked for at once.
	Ticket Ticket
	// InJob says that it counts towards the progress of the latest job.
	Pending, InJob bool
	Attempts       int
	// Error is why the request failed or, while it is pending, why it is being tried again.
	Error     string
	CheckedAt *time.Time
}

// Task is Weir's run task in an organization, as it was last seen. It is zero for none.
type Task struct {
	ID, URL, SecretDigest string
	// Global is the enforcement with which it applies to every workspace, or empty.
	Global string
}

// Installations is how one callback stands in one organization.
type Installations struct {
	BySubject map[string]Installation
	// Task is zero for the webhook.
	Task Task
}

const selectInstallations = `
	SELECT scope, subject_id, subject_name, wish, upstream_id, url, secret_digest, enforcement, pre_plan_only,
		callback, org, actor, ticket, pending, in_job, attempts, error, checked_at FROM installations i `

const (
	insertInstallation = `INSERT INTO installations (org, callback, scope, subject_id, subject_name, wish, actor, ticket) `
	// orRequestAgain completes insertInstallation. A request never replaces a later one.
	orRequestAgain = `
		ON CONFLICT (org, callback, subject_id) DO UPDATE
		SET (subject_name, wish, actor, ticket) = (excluded.subject_name, excluded.wish, excluded.actor, excluded.ticket),
			pending = true, in_job = true, attempts = 0, due_at = now(), error = ''
		WHERE installations.ticket < excluded.ticket`
)

// CallbackSecret returns the stored secret, which is candidate unless there already was one.
func (s *Store) CallbackSecret(ctx context.Context, callback Callback, candidate string) (secret string, err error) {
	table := pgx.Identifier{string(callback) + "_secret"}.Sanitize()
	err = s.pool.QueryRow(ctx, `INSERT INTO `+table+` (secret) VALUES ($1) ON CONFLICT (one) DO UPDATE SET one = true RETURNING secret`, candidate).Scan(&secret)
	return secret, err
}

// Installations returns how a callback stands in an organization.
func (s *Store) Installations(ctx context.Context, org string, callback Callback) (all Installations, err error) {
	err = s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		all, err = loadInstallations(ctx, tx, org, callback)
		return err
	})
	return all, err
}

func loadInstallations(ctx context.Context, q querier, org string, callback Callback) (Installations, error) {
	list, err := collect(ctx, q, pgx.RowToStructByName[Installation], selectInstallations+`WHERE org = $1 AND callback = $2`, org, callback)
	all := Installations{BySubject: make(map[string]Installation, len(list))}
	for _, i := range list {
		all.BySubject[i.SubjectID] = i
	}
	if err == nil && callback == RunTask {
		all.Task, err = loadTask(ctx, q, org)
	}
	return all, err
}

// Task returns an organization's run task.
func (s *Store) Task(ctx context.Context, org string) (Task, error) {
	return loadTask(ctx, s.pool, org)
}

func loadTask(ctx context.Context, q querier, org string) (t Task, err error) {
	err = q.QueryRow(ctx, `SELECT task_id, url, secret_digest, global FROM run_tasks WHERE org = $1`, org).Scan(&t.ID, &t.URL, &t.SecretDigest, &t.Global)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return t, err
}

// SaveTask stores what upstream was seen to have.
func (l *Lease) SaveTask(ctx context.Context, org string, t Task) error {
	return l.commit(ctx, org, durable, func(tx *orgTx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO run_tasks (org, task_id, url, secret_digest, global) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (org) DO UPDATE SET (task_id, url, secret_digest, global) = ($2, $3, $4, $5)`, tx.org, t.ID, t.URL, t.SecretDigest, t.Global)
		return err
	})
}

// RequestInstallations stores what decide asks for, given how things stand. The requests join the running job, or start one.
func (s *Store) RequestInstallations(ctx context.Context, org string, callback Callback, actor string, decide func(Installations) ([]InstallRequest, error)) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		current, err := loadInstallations(ctx, tx, tx.org, callback)
		if err != nil {
			return err
		}
		requests, err := decide(current)
		if err != nil {
			return err
		}
		var ticket Ticket
		if err := tx.QueryRow(ctx, `SELECT nextval('tickets')`).Scan(&ticket); err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue(`
			UPDATE installations SET in_job = false WHERE org = $1 AND callback = $2 AND in_job
			AND NOT EXISTS (SELECT FROM installations WHERE org = $1 AND callback = $2 AND pending)`, tx.org, callback)
		// The wish to delete the run task lasts only until the next request, which may need the task after all.
		batch.Queue(`DELETE FROM installations WHERE org = $1 AND callback = $2 AND wish = $3`, tx.org, callback, WishDelete)
		for _, r := range requests {
			batch.Queue(insertInstallation+`VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`+orRequestAgain,
				tx.org, callback, r.Scope, r.SubjectID, r.SubjectName, r.Wish, actor, ticket)
		}
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		tx.signal(TopicSync)
		return s.wake(ctx, tx, callback.Queue())
	})
}

// DueInstallations lists the requests to carry out, oldest first. A project keeps its webhook until those that
// replace it on its workspaces are in place, and the run task is deleted only once it is off its workspaces.
func (l *Lease) DueInstallations(ctx context.Context, callback Callback) ([]Installation, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Installation], selectInstallations+`
		WHERE callback = $1 AND pending AND due_at <= now() AND org IN (SELECT name FROM organizations WHERE active)
		AND NOT (scope = 'project' AND wish = 'remove' AND EXISTS (
			SELECT FROM installations member JOIN workspaces w ON w.id = member.subject_id AND w.org = member.org
			WHERE member.org = i.org AND member.callback = $1 AND member.pending AND member.wish = 'install' AND w.project_id = i.subject_id))
		AND NOT (wish = 'delete' AND EXISTS (
			SELECT FROM installations WHERE org = i.org AND callback = $1 AND pending AND scope = 'workspace'))
		ORDER BY ticket, scope, subject_name LIMIT $2`, callback, dueWindow)
}

// Unreplaced names the workspaces of a project that are to have a webhook of their own, and have not got it.
func (l *Lease) Unreplaced(ctx context.Context, project Installation) ([]string, error) {
	return collect(ctx, l.pool, pgx.RowTo[string], `
		SELECT w.name FROM installations member JOIN workspaces w ON w.id = member.subject_id AND w.org = member.org
		WHERE member.org = $1 AND member.callback = $2 AND w.project_id = $3 AND NOT w.gone
		AND member.wish = 'install' AND (member.pending OR member.error <> '')
		ORDER BY w.name`, project.Org, project.Callback, project.SubjectID)
}

// FinishInstallation stores what upstream has after a request. It is an event if Weir wrote, or if an attempt that was cut short had.
func (l *Lease) FinishInstallation(ctx context.Context, i Installation, now Installed, wrote bool) error {
	var events []topology.Event
	if wrote || now != i.Installed {
		events = append(events, i.event(now))
	}
	return l.updateInstallation(ctx, i, events, `
		UPDATE installations SET (upstream_id, url, secret_digest, enforcement, pre_plan_only) = ($5, $6, $7, $8, $9),
			checked_at = now(), pending = ticket <> $4, error = ''
		WHERE (org, callback, subject_id) = ($1, $2, $3)`, now.UpstreamID, now.URL, now.SecretDigest, now.Enforcement, now.PrePlanOnly)
}

func (i Installation) event(now Installed) topology.Event {
	e := topology.Event{Source: topology.SourceWeir, Actor: i.Actor, Before: i.Enforcement, After: now.Enforcement}
	switch {
	case i.Callback == RunTask && i.Wish.Installs():
		e.Action = topology.RunTaskInstalled
	case i.Callback == RunTask:
		e.Action = topology.RunTaskRemoved
	case i.Wish.Installs():
		e.Action = topology.WebhookInstalled
	default:
		e.Action = topology.WebhookRemoved
	}
	switch {
	case i.Scope == OnWorkspace:
		e.Producer = &topology.Ref{ID: i.SubjectID, Name: i.SubjectName}
	case i.Scope == OnProject && i.Wish.Installs():
		e.After = "project " + i.SubjectName
	case i.Scope == OnProject:
		e.Before = "project " + i.SubjectName
	}
	return e
}

// FailInstallation records why a request failed. It is tried again after retryIn, unless that is zero.
func (l *Lease) FailInstallation(ctx context.Context, i Installation, cause string, retryIn time.Duration) error {
	return l.updateInstallation(ctx, i, nil, `
		UPDATE installations SET error = $5, attempts = attempts + 1, pending = $6, due_at = now() + $7
		WHERE (org, callback, subject_id, ticket) = ($1, $2, $3, $4)`, cause, retryIn > 0, retryIn)
}

// SpreadInstallation replaces the request to install on a project with one for each of its workspaces.
func (l *Lease) SpreadInstallation(ctx context.Context, project Installation) error {
	return l.updateInstallation(ctx, project, nil, `
		WITH project AS (DELETE FROM installations WHERE (org, callback, subject_id, ticket) = ($1, $2, $3, $4) RETURNING *) `+
		insertInstallation+`SELECT p.org, p.callback, 'workspace', w.id, w.name, p.wish, p.actor, p.ticket
		FROM project p JOIN workspaces w ON w.org = p.org AND w.project_id = p.subject_id AND NOT w.gone`+orRequestAgain)
}

// updateInstallation runs a statement whose first four parameters are the organization, callback, subject and ticket.
func (l *Lease) updateInstallation(ctx context.Context, i Installation, events []topology.Event, sql string, more ...any) error {
	return l.commit(ctx, i.Org, durable, func(tx *orgTx) error {
		for _, e := range events {
			tx.record(e)
		}
		tx.signal(TopicSync)
		_, err := tx.Exec(ctx, sql, append([]any{tx.org, i.Callback, i.SubjectID, i.Ticket}, more...)...)
		return err
	})
}
