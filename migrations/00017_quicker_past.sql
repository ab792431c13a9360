-- +goose Up

-- With these, a question about one workspace's past need not read the spans of all the others.
CREATE INDEX workspace_spans_by_name ON workspace_spans (lower(name), until);
CREATE INDEX workspace_spans_open_to_others ON workspace_spans USING gist (tstzrange(since, until)) WHERE sharing <> 'explicit' OR NOT grants_known;

-- As before, but PL/pgSQL keeps its plan, where an SQL function is planned again in every transaction.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION span_moment() RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    RETURN 'epoch'::timestamptz + interval '1 microsecond' * coalesce(
        nullif(current_setting('weir.moment', true), ''),
        set_config('weir.moment', (extract(epoch FROM clock_timestamp()) * 1e6)::bigint::text, true))::bigint;
END $$;
-- +goose StatementEnd

-- Naming the columns spares the comparison where an update sets none of them.
CREATE OR REPLACE TRIGGER next_span
    AFTER UPDATE OF name, project_id, project_name, sharing, grants_known, tags, bindings_known, gone ON workspaces FOR EACH ROW
    WHEN ((OLD.name, OLD.project_id, OLD.project_name, OLD.sharing, OLD.grants_known, OLD.tags, OLD.bindings_known, OLD.gone)
       <> (NEW.name, NEW.project_id, NEW.project_name, NEW.sharing, NEW.grants_known, NEW.tags, NEW.bindings_known, NEW.gone))
    EXECUTE FUNCTION keep_workspace_span();
