-- +goose Up

-- The server reports no project-remote-state for it, and would ignore that in a write.
ALTER TABLE workspaces ADD COLUMN no_project_sharing boolean NOT NULL DEFAULT false;

ALTER TABLE changes
    -- By code, the workspaces in the warnings that were acknowledged by id. NULL if it was accepted before these were kept.
    ADD COLUMN accepted_risks jsonb,
    -- The author, reason and time of each proposal that merged into this one.
    ADD COLUMN also_proposed jsonb NOT NULL DEFAULT '[]';

ALTER TABLE steps
    -- The access that its plan started from. NULL for a step written by hand.
    ADD COLUMN assumes jsonb,
    -- How many of its calls may still take effect, as their fate is unknown.
    ADD COLUMN calls_in_doubt integer NOT NULL DEFAULT 0,
    -- While a step that has ended has such calls: how often its producer has been fetched again, and when that is next due.
    ADD COLUMN rechecks integer NOT NULL DEFAULT 0,
    ADD COLUMN recheck_at timestamptz;
CREATE INDEX steps_watched ON steps (producer_id) WHERE recheck_at IS NOT NULL;
