-- +goose Up
-- The resource types in the summary of the workspace's state, with spaces between.
ALTER TABLE workspaces ADD COLUMN state_types text NOT NULL DEFAULT '';
