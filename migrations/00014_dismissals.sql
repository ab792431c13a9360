-- +goose Up

-- What the finding was when it was dismissed, by which Weir tells that it has since been fixed or got worse.
-- An empty kind stands for a dismissal from before these were kept.
ALTER TABLE dismissals
    ADD COLUMN kind text NOT NULL DEFAULT '',
    ADD COLUMN producer_id text NOT NULL DEFAULT '',
    ADD COLUMN consumer_id text NOT NULL DEFAULT '',
    ADD COLUMN extent integer NOT NULL DEFAULT 0,
    ADD COLUMN revision bigint NOT NULL DEFAULT 0;

-- The sync waits for an admin to confirm that most of the workspaces are gone.
ALTER TABLE organizations ADD COLUMN needs_confirmation boolean NOT NULL DEFAULT false;
