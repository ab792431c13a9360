-- +goose Up

-- Who cancelled the steps of the change that had not been sent. Those steps are failed, and marked.
ALTER TABLE changes ADD COLUMN cancelled_by jsonb;
ALTER TABLE steps ADD COLUMN cancelled boolean NOT NULL DEFAULT false;

CREATE INDEX changes_undoing ON changes (undo_of) WHERE undo_of <> '';
