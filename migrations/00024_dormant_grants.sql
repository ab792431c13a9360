-- +goose Up

-- Upstream keeps a consumer list while sharing is broad, and puts it back in force afterwards.
-- This holds the end dates and rules of its grants meanwhile.
CREATE TABLE dormant_grants (
    org         text NOT NULL,
    producer_id text NOT NULL,
    consumer_id text NOT NULL,
    rule        text NOT NULL,
    expires_at  timestamptz,
    remind_at   timestamptz,
    dated_by    text NOT NULL,
    PRIMARY KEY (producer_id, org, consumer_id),
    FOREIGN KEY (producer_id, org) REFERENCES workspaces
);
