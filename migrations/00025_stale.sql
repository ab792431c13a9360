-- +goose Up

-- When the current run began to plan, and whether it is refresh-only or targeted, or destroys. The first listing fills them in.
ALTER TABLE workspaces
    ADD COLUMN run_plan_began timestamptz NOT NULL DEFAULT '0001-01-01 00:00:00+00',
    ADD COLUMN run_partial    boolean NOT NULL DEFAULT false,
    ADD COLUMN run_destroy    boolean NOT NULL DEFAULT false,
    -- Its last run before the current one that applied or found no change.
    ADD COLUMN planned        jsonb NOT NULL DEFAULT '{}',
    -- Which outputs have changed since its readers planned, and when. It holds no value, and no hash of one.
    ADD COLUMN outputs        jsonb NOT NULL DEFAULT '{}';

-- The latest change that left a consumer stale, of those that people have been told of.
CREATE TABLE stale_notices (
    org         text NOT NULL,
    producer_id text NOT NULL,
    consumer_id text NOT NULL,
    changed_at  timestamptz NOT NULL,
    PRIMARY KEY (org, producer_id, consumer_id),
    FOREIGN KEY (producer_id, org) REFERENCES workspaces,
    FOREIGN KEY (consumer_id, org) REFERENCES workspaces
);

ALTER TABLE notices
    DROP CONSTRAINT notices_kind_check,
    ADD CONSTRAINT notices_kind_check
        CHECK (kind IN ('proposed', 'awaiting_code', 'reverted', 'rollback_failed', 'grants_ending', 'role_ending', 'stale'));
