-- +goose Up

-- Every saved rules file. The newest is also in organizations.rules, which a graph's snapshot reads.
CREATE TABLE rule_versions (
    org     text NOT NULL REFERENCES organizations,
    version integer NOT NULL,
    source  text NOT NULL,
    -- The admin on whose rights its automatic rules run.
    author  jsonb NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org, version)
);
