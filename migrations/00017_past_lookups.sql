-- +goose Up

-- With these, a question about one workspace's past need not read the spans of all the others.
CREATE INDEX workspace_spans_by_name ON workspace_spans (lower(name), until);
CREATE INDEX workspace_spans_open_to_others ON workspace_spans USING gist (tstzrange(since, until)) WHERE sharing <> 'explicit' OR NOT grants_known;
