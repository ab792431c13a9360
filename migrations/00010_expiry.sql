-- +goose Up

ALTER TABLE steps ADD COLUMN expires_at timestamptz;

ALTER TABLE grants
    ADD COLUMN expires_at timestamptz,
    -- The change that set the date. The revoke runs on the same rights.
    ADD COLUMN dated_by text NOT NULL DEFAULT '',
    -- When to tell people that the end is near. NULL once they have been told.
    ADD COLUMN remind_at timestamptz,
    -- The change that revokes it, once the date has passed. overdue says that this is only a proposal.
    ADD COLUMN ended_by text NOT NULL DEFAULT '',
    ADD COLUMN overdue boolean NOT NULL DEFAULT false;
CREATE INDEX grants_expiring ON grants (expires_at) WHERE expires_at IS NOT NULL AND NOT overdue;

ALTER TABLE role_bindings
    ADD COLUMN expires_at timestamptz,
    ADD COLUMN remind_at timestamptz,
    -- Its end is in history. The role itself stops counting at expires_at.
    ADD COLUMN ended boolean NOT NULL DEFAULT false;

-- A reminder is about no one change: about holds what ends, and when.
ALTER TABLE notices
    ALTER COLUMN change_id DROP NOT NULL,
    ADD COLUMN about jsonb,
    DROP CONSTRAINT notices_kind_check,
    ADD CONSTRAINT notices_kind_check CHECK (kind IN ('proposed', 'reverted', 'rollback_failed', 'grants_ending', 'role_ending'));
