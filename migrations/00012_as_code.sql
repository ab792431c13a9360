-- +goose Up

ALTER TABLE changes
    -- It was approved as code: Weir writes nothing, and waits for its result to appear upstream.
    ADD COLUMN as_code boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT changes_status_check,
    ADD CONSTRAINT changes_status_check
        CHECK (status IN ('proposed', 'awaiting_code', 'rejected', 'queued', 'applying', 'applied', 'partial', 'failed'));
CREATE INDEX changes_waiting ON changes (org) WHERE status IN ('proposed', 'awaiting_code');

ALTER TABLE notices
    DROP CONSTRAINT notices_kind_check,
    ADD CONSTRAINT notices_kind_check CHECK (kind IN ('proposed', 'awaiting_code', 'reverted', 'rollback_failed', 'grants_ending', 'role_ending'));

-- Weir saw it being added, so first_seen is about when it was made. A grant found by the first sync may be of any age.
ALTER TABLE grants ADD COLUMN witnessed boolean NOT NULL DEFAULT false;
