-- +goose Up

-- The first moment that the spans below cover. NULL until the workspaces have been listed.
ALTER TABLE organizations ADD COLUMN recorded_since timestamptz;

-- What a workspace was, from since up to but not including until. It has no span while it is gone.
CREATE TABLE workspace_spans (
    org            text NOT NULL,
    id             text NOT NULL,
    name           text NOT NULL,
    project_id     text NOT NULL,
    project_name   text NOT NULL,
    sharing        text NOT NULL,
    grants_known   boolean NOT NULL,
    tags           jsonb NOT NULL,
    bindings_known boolean NOT NULL,
    since          timestamptz NOT NULL,
    until          timestamptz NOT NULL DEFAULT 'infinity'
);
CREATE INDEX workspace_spans_by_id ON workspace_spans (id, until);
CREATE INDEX workspace_spans_by_time ON workspace_spans USING gist (tstzrange(since, until));

CREATE TABLE grant_spans (
    org         text NOT NULL,
    producer_id text NOT NULL,
    consumer_id text NOT NULL,
    first_seen  timestamptz NOT NULL,
    change_id   text NOT NULL,
    rule        text NOT NULL,
    since       timestamptz NOT NULL,
    until       timestamptz NOT NULL DEFAULT 'infinity'
);
CREATE INDEX grant_spans_by_producer ON grant_spans (producer_id, until, consumer_id);
CREATE INDEX grant_spans_by_consumer ON grant_spans (consumer_id, until);

-- Triggers keep the spans, so that no writer can forget them, not even a server of the release before.

-- One moment for a whole transaction, so that no half-written state has a time of its own. It is not now(),
-- which comes before the wait for the organization's lock and so is out of order.
-- +goose StatementBegin
CREATE FUNCTION span_moment() RETURNS timestamptz LANGUAGE sql AS $$
    SELECT 'epoch'::timestamptz + interval '1 microsecond' * coalesce(
        nullif(current_setting('weir.moment', true), ''),
        set_config('weir.moment', (extract(epoch FROM clock_timestamp()) * 1e6)::bigint::text, true))::bigint
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION keep_workspace_span() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE moment timestamptz := span_moment();
BEGIN
    IF TG_OP = 'UPDATE' THEN
        -- greatest() allows for a clock that was set back.
        UPDATE workspace_spans SET until = greatest(since, moment) WHERE id = OLD.id AND org = OLD.org AND until = 'infinity'
        RETURNING until INTO moment;
    END IF;
    IF NOT NEW.gone THEN
        INSERT INTO workspace_spans VALUES (NEW.org, NEW.id, NEW.name, NEW.project_id, NEW.project_name, NEW.sharing,
            NEW.grants_known, NEW.tags, NEW.bindings_known, coalesce(moment, span_moment()));
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER first_span AFTER INSERT ON workspaces FOR EACH ROW EXECUTE FUNCTION keep_workspace_span();
CREATE TRIGGER next_span AFTER UPDATE ON workspaces FOR EACH ROW
    WHEN ((OLD.name, OLD.project_id, OLD.project_name, OLD.sharing, OLD.grants_known, OLD.tags, OLD.bindings_known, OLD.gone)
       <> (NEW.name, NEW.project_id, NEW.project_name, NEW.sharing, NEW.grants_known, NEW.tags, NEW.bindings_known, NEW.gone))
    EXECUTE FUNCTION keep_workspace_span();

-- +goose StatementBegin
CREATE FUNCTION keep_grant_span() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO grant_spans VALUES (NEW.org, NEW.producer_id, NEW.consumer_id, NEW.first_seen, NEW.change_id, NEW.rule, span_moment());
    ELSIF TG_OP = 'UPDATE' THEN
        UPDATE grant_spans SET change_id = NEW.change_id, rule = NEW.rule
        WHERE producer_id = OLD.producer_id AND consumer_id = OLD.consumer_id AND org = OLD.org AND until = 'infinity';
    ELSE
        UPDATE grant_spans SET until = greatest(since, span_moment())
        WHERE producer_id = OLD.producer_id AND consumer_id = OLD.consumer_id AND org = OLD.org AND until = 'infinity';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER span AFTER INSERT OR DELETE OR UPDATE OF change_id, rule ON grants FOR EACH ROW EXECUTE FUNCTION keep_grant_span();

-- The records start now. The events cannot rebuild an earlier past, so none is invented.
UPDATE organizations SET recorded_since = span_moment() WHERE listed_at IS NOT NULL;
INSERT INTO workspace_spans
SELECT org, id, name, project_id, project_name, sharing, grants_known, tags, bindings_known, span_moment() FROM workspaces WHERE NOT gone;
INSERT INTO grant_spans SELECT org, producer_id, consumer_id, first_seen, change_id, rule, span_moment() FROM grants;

-- The last count of each day on which it moved. seen is NULL while no reads are known.
CREATE TABLE exposure (
    org     text NOT NULL REFERENCES organizations,
    day     date NOT NULL,
    allowed bigint NOT NULL,
    seen    bigint,
    PRIMARY KEY (org, day)
);

-- For a change made outside: the workspace whose code owns the producer's sharing, and its latest run.
ALTER TABLE events ADD COLUMN likely_source jsonb;
