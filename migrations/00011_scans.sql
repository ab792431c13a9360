-- +goose Up

-- The latest scan of each workspace. The document holds names and positions, never values.
CREATE TABLE scans (
    org          text NOT NULL,
    workspace_id text NOT NULL,
    document     jsonb NOT NULL,
    -- One for each of the document's reads.
    first_seen   timestamptz[] NOT NULL,
    recorded_at  timestamptz NOT NULL,
    recorded_by  text NOT NULL,
    PRIMARY KEY (workspace_id, org),
    FOREIGN KEY (workspace_id, org) REFERENCES workspaces
);

ALTER TABLE workspaces
    ADD COLUMN repository        text NOT NULL DEFAULT '',
    ADD COLUMN repository_url    text NOT NULL DEFAULT '',
    ADD COLUMN working_directory text NOT NULL DEFAULT '';

ALTER TABLE role_bindings
    DROP CONSTRAINT role_bindings_role_check,
    ADD CONSTRAINT role_bindings_role_check CHECK (role IN ('viewer', 'reporter', 'editor', 'admin'));
