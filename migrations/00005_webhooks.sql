-- +goose Up

-- The generated secret that signs deliveries. It is kept as it is: checking an HMAC takes the key.
CREATE TABLE webhook_secret (
    one    boolean PRIMARY KEY DEFAULT true CHECK (one),
    secret text NOT NULL
);

-- Weir's notification configuration on one workspace or project: what upstream has, and what is asked for.
CREATE TABLE webhooks (
    org              text NOT NULL REFERENCES organizations,
    subject_id       text NOT NULL,
    subject_name     text NOT NULL,
    is_project       boolean NOT NULL,

    -- Empty while none is installed.
    configuration_id text NOT NULL DEFAULT '',
    url              text NOT NULL DEFAULT '',
    -- Upstream never shows the secret again, so this tells which one it was given.
    secret_digest    text NOT NULL DEFAULT '',
    checked_at       timestamptz,

    action           text NOT NULL CHECK (action IN ('install', 'remove')),
    actor            text NOT NULL,
    -- The ticket of the latest request. Work that began for an earlier one leaves the row pending.
    ticket           bigint NOT NULL,
    pending          boolean NOT NULL DEFAULT true,
    -- It counts towards the progress of the latest job.
    in_job           boolean NOT NULL DEFAULT true,
    attempts         integer NOT NULL DEFAULT 0,
    due_at           timestamptz NOT NULL DEFAULT now(),
    error            text NOT NULL DEFAULT '',
    PRIMARY KEY (org, subject_id)
);
CREATE INDEX webhooks_pending ON webhooks (ticket) WHERE pending;
