-- +goose Up

-- team_sight is how many teams the token sees: 'some' or 'all'. It is '' while no list of access could add anything to the roster.
ALTER TABLE organizations ADD COLUMN read_teams boolean NOT NULL DEFAULT false, ADD COLUMN team_sight text NOT NULL DEFAULT '';

-- When to fetch the roster (the subject ''), and the teams' access to each workspace and project (the subject is its id).
CREATE TABLE team_readings (
    org      text NOT NULL REFERENCES organizations,
    subject  text NOT NULL,
    -- A project's name, or ''.
    project  text NOT NULL DEFAULT '',
    -- The ticket at which a sync asked for it, or 0.
    wanted   bigint NOT NULL DEFAULT nextval('tickets'),
    due_at   timestamptz DEFAULT now(),
    read_at  timestamptz,
    failures integer NOT NULL DEFAULT 0,
    PRIMARY KEY (org, subject)
);
CREATE INDEX team_readings_due ON team_readings (due_at);
CREATE INDEX team_readings_wanted ON team_readings (org) WHERE wanted > 0;
CREATE INDEX team_readings_by_age ON team_readings (org, read_at);

-- What was known of a subject, from since up to but not including until. It holds usernames, and no email address.
CREATE TABLE team_spans (
    org      text NOT NULL,
    subject  text NOT NULL,
    document jsonb NOT NULL,
    revision bigint NOT NULL,
    since    timestamptz NOT NULL,
    until    timestamptz NOT NULL DEFAULT 'infinity'
);
CREATE INDEX team_spans_by_subject ON team_spans (org, subject, until);
CREATE INDEX team_spans_by_revision ON team_spans (org, revision) WHERE until = 'infinity';

-- Who could plan their way to a state on a past date depends on where its consumers ran then.
ALTER TABLE workspace_spans ADD COLUMN execution_mode text NOT NULL DEFAULT '';
UPDATE workspace_spans s SET execution_mode = w.execution_mode FROM workspaces w WHERE w.id = s.id AND w.org = s.org AND s.until = 'infinity';

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION keep_workspace_span() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE moment timestamptz := span_moment();
BEGIN
    IF TG_OP = 'UPDATE' THEN
        -- greatest() allows for a clock that was set back.
        UPDATE workspace_spans SET until = greatest(since, moment) WHERE id = OLD.id AND org = OLD.org AND until = 'infinity'
        RETURNING until INTO moment;
    END IF;
    IF NOT NEW.gone THEN
        INSERT INTO workspace_spans VALUES (NEW.org, NEW.id, NEW.name, NEW.project_id, NEW.project_name, NEW.sharing,
            NEW.grants_known, NEW.tags, NEW.bindings_known, coalesce(moment, span_moment()), 'infinity', NEW.execution_mode);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE OR REPLACE TRIGGER next_span
    AFTER UPDATE OF name, project_id, project_name, sharing, grants_known, tags, bindings_known, execution_mode, gone ON workspaces FOR EACH ROW
    WHEN ((OLD.name, OLD.project_id, OLD.project_name, OLD.sharing, OLD.grants_known, OLD.tags, OLD.bindings_known, OLD.execution_mode, OLD.gone)
       <> (NEW.name, NEW.project_id, NEW.project_name, NEW.sharing, NEW.grants_known, NEW.tags, NEW.bindings_known, NEW.execution_mode, NEW.gone))
    EXECUTE FUNCTION keep_workspace_span();

ALTER TABLE workspaces ADD COLUMN no_speculative_plans boolean NOT NULL DEFAULT false;
