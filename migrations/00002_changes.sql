-- +goose Up

CREATE TABLE changes (
    id           text PRIMARY KEY,
    seq          bigint GENERATED ALWAYS AS IDENTITY,
    org          text NOT NULL REFERENCES organizations,
    status       text NOT NULL
        CHECK (status IN ('proposed', 'rejected', 'queued', 'applying', 'applied', 'partial', 'failed')),
    author       jsonb NOT NULL,
    approver     jsonb,
    reason       text NOT NULL,
    -- The reason given with an approval or rejection.
    verdict      text NOT NULL DEFAULT '',
    acknowledged text[] NOT NULL,
    undo_of      text NOT NULL,
    -- A digest of the steps, by which identical open proposals merge.
    fingerprint  text NOT NULL,
    size         integer NOT NULL,
    -- The ticket drawn when it was queued: the order in which a producer's steps run.
    accepted     bigint,
    created_at   timestamptz NOT NULL DEFAULT now(),
    finished_at  timestamptz
);
CREATE INDEX changes_by_org ON changes (org, seq);
CREATE INDEX changes_open ON changes (status) WHERE status IN ('proposed', 'queued', 'applying');
CREATE UNIQUE INDEX changes_open_proposals ON changes (org, fingerprint) WHERE status = 'proposed';

CREATE TABLE steps (
    change_id     text NOT NULL REFERENCES changes,
    position      integer NOT NULL,
    action        text NOT NULL CHECK (action IN ('grant', 'revoke', 'set_sharing')),
    producer_id   text NOT NULL,
    producer_name text NOT NULL,
    consumer_id   text NOT NULL,
    consumer_name text NOT NULL,
    sharing       text NOT NULL,
    -- NULL leaves the list alone.
    consumers     text[],
    rule          text NOT NULL,
    -- The producer's mode when the warnings were worked out.
    planned_from  text NOT NULL,
    status        text NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'applied', 'unchanged', 'failed', 'rolled_back')),
    error         text NOT NULL DEFAULT '',
    -- Committed before the first call. For a grant or revoke it also records that the pair was the other way.
    sent          boolean NOT NULL DEFAULT false,
    rolling_back  boolean NOT NULL DEFAULT false,
    before        jsonb,
    after         jsonb,
    attempts      integer NOT NULL DEFAULT 0,
    due_at        timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (change_id, position)
);
CREATE INDEX steps_pending ON steps (change_id, producer_id, position) WHERE status = 'pending';
CREATE INDEX steps_by_producer ON steps (producer_id);

-- Changes that did not hold. The consumer is empty where the mode is at issue.
CREATE TABLE incidents (
    org         text NOT NULL,
    producer_id text NOT NULL,
    consumer_id text NOT NULL,
    kind        text NOT NULL CHECK (kind IN ('reverted', 'rollback_failed')),
    change_id   text NOT NULL REFERENCES changes,
    granted     boolean NOT NULL,
    sharing     text NOT NULL,
    at          timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (producer_id, org, consumer_id),
    FOREIGN KEY (producer_id, org) REFERENCES workspaces
);

-- What people have yet to be told.
CREATE TABLE notices (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org           text NOT NULL,
    kind          text NOT NULL CHECK (kind IN ('proposed', 'reverted', 'rollback_failed')),
    change_id     text NOT NULL REFERENCES changes,
    producer_name text NOT NULL,
    attempts      integer NOT NULL DEFAULT 0,
    due_at        timestamptz NOT NULL DEFAULT now()
);
