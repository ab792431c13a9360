-- +goose Up

ALTER TABLE organizations ADD COLUMN read_code boolean NOT NULL DEFAULT false;

-- Why the workspace's code could not be read from upstream, or ''.
ALTER TABLE workspaces ADD COLUMN code_fault text NOT NULL DEFAULT '';

-- 4 is the code.
ALTER TABLE readings DROP CONSTRAINT readings_fact_check, ADD CONSTRAINT readings_fact_check CHECK (fact BETWEEN 0 AND 4);
CREATE INDEX readings_code ON readings (due_at) WHERE fact = 4;

-- The last scan of a workspace's code upstream, with what tells whether another download would give the same.
-- It holds no code and no value, and losing a row costs one download.
CREATE TABLE code_cache (
    org          text NOT NULL,
    workspace_id text NOT NULL,
    content      text NOT NULL,
    PRIMARY KEY (workspace_id, org),
    FOREIGN KEY (workspace_id, org) REFERENCES workspaces
);
