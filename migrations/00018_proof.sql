-- +goose Up

-- A scan's document is now all that is known from scans. The recordings say how the scans of its code and its state came,
-- and are both null for a scan from release 2. waiting is a scan whose run has yet to apply.
ALTER TABLE scans
    ADD COLUMN code_recording  jsonb,
    ADD COLUMN state_recording jsonb,
    ADD COLUMN waiting         jsonb;

-- These tell whether a scan is of the code that the workspace runs.
ALTER TABLE workspaces
    ADD COLUMN branch       text NOT NULL DEFAULT '',
    ADD COLUMN follows_tags boolean NOT NULL DEFAULT false,
    ADD COLUMN code         jsonb NOT NULL DEFAULT '{}',
    ADD COLUMN state_commit text NOT NULL DEFAULT '',
    ADD COLUMN state_run_id text NOT NULL DEFAULT '';
