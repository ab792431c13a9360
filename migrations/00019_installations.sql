-- +goose Up

-- The webhook or the run task on one workspace, project or organization: what upstream has, and what is asked for.
-- It replaces the tables webhooks and run_task_attachments, which stay for as long as release 2 may run on this schema.
CREATE TABLE installations (
    org           text NOT NULL REFERENCES organizations,
    callback      text NOT NULL CHECK (callback IN ('webhook', 'run_task')),
    scope         text NOT NULL CHECK (scope IN ('workspace', 'project', 'organization')),
    -- Both are empty for the organization.
    subject_id    text NOT NULL,
    subject_name  text NOT NULL,

    -- The id of the notification configuration or of the task. It is empty while nothing is installed.
    upstream_id   text NOT NULL DEFAULT '',
    url           text NOT NULL DEFAULT '',
    -- Upstream never shows the secret again, so this tells which one it was given.
    secret_digest text NOT NULL DEFAULT '',
    enforcement   text NOT NULL DEFAULT '',
    -- An older server calls a task at one stage only.
    pre_plan_only boolean NOT NULL DEFAULT false,
    checked_at    timestamptz,

    wish          text NOT NULL CHECK (wish IN ('install', 'advisory', 'mandatory', 'remove', 'delete')),
    actor         text NOT NULL,
    -- The ticket of the latest request. Work that began for an earlier one leaves the row pending.
    ticket        bigint NOT NULL,
    pending       boolean NOT NULL DEFAULT true,
    -- It counts towards the progress of the latest job.
    in_job        boolean NOT NULL DEFAULT true,
    attempts      integer NOT NULL DEFAULT 0,
    due_at        timestamptz NOT NULL DEFAULT now(),
    error         text NOT NULL DEFAULT '',
    PRIMARY KEY (org, callback, subject_id)
);
CREATE INDEX installations_pending ON installations (ticket) WHERE pending;

INSERT INTO installations (org, callback, scope, subject_id, subject_name, upstream_id, url, secret_digest, checked_at,
    wish, actor, ticket, pending, in_job, attempts, due_at, error)
SELECT org, 'webhook', CASE WHEN is_project THEN 'project' ELSE 'workspace' END, subject_id, subject_name,
    configuration_id, url, secret_digest, checked_at, action, actor, ticket, pending, in_job, attempts, due_at, error
FROM webhooks;

-- The run task's job is the oldest request that is still running and all after it, or else the latest.
INSERT INTO installations (org, callback, scope, subject_id, subject_name, upstream_id, enforcement, checked_at,
    wish, actor, ticket, pending, in_job, attempts, due_at, error)
SELECT org, 'run_task', CASE WHEN workspace_id = '' THEN 'organization' ELSE 'workspace' END, workspace_id, workspace_name,
    task_id, enforcement, checked_at, wanted, actor, ticket, pending,
    ticket >= coalesce(min(ticket) FILTER (WHERE pending) OVER of_org, max(ticket) OVER of_org), attempts, due_at, error
FROM run_task_attachments WINDOW of_org AS (PARTITION BY org);
