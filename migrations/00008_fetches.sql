-- +goose Up

-- Until then a person is waiting for the fetch, which goes ahead of those that webhooks asked for.
ALTER TABLE refreshes ADD COLUMN awaited_until timestamptz NOT NULL DEFAULT '-infinity';
ALTER TABLE readings ADD COLUMN awaited_until timestamptz NOT NULL DEFAULT '-infinity';

-- A tfe_workspace with global_remote_state = true, as opposed to a tfe_workspace_settings.
ALTER TABLE ownerships ADD COLUMN global_only boolean NOT NULL DEFAULT false;

-- The version of the state parser that found the stored reads. A newer one inspects every state again.
ALTER TABLE organizations ADD COLUMN state_parser integer NOT NULL DEFAULT 1;
