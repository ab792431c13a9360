-- +goose Up

-- A patch keeps these settings, or warns that its apply would reset them. The next listing fills them in.
ALTER TABLE workspaces
    ADD COLUMN auto_apply  boolean NOT NULL DEFAULT false,
    ADD COLUMN assessments boolean NOT NULL DEFAULT false;
