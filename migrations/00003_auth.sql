-- +goose Up

-- Every hash is the SHA-256 of a random secret that is stored nowhere.
CREATE TABLE api_tokens (
    id           text PRIMARY KEY,
    hash         bytea NOT NULL UNIQUE,
    name         text NOT NULL,
    roles        jsonb NOT NULL,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL,
    last_used_at timestamptz
);

CREATE TABLE role_bindings (
    id         text PRIMARY KEY,
    -- "group:" or "email:", then the name
    subject    text NOT NULL,
    role       text NOT NULL CHECK (role IN ('viewer', 'editor', 'admin')),
    org        text NOT NULL,
    scope      text NOT NULL,
    -- A seeded binding comes from WEIR_BINDINGS. One that an admin removed keeps its row, so that no restart brings it back.
    seeded     boolean NOT NULL,
    removed    boolean NOT NULL DEFAULT false,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
-- A scope can be longer than an index entry.
CREATE UNIQUE INDEX role_bindings_unique ON role_bindings (subject, role, lower(org), md5(scope));

CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    identity   jsonb NOT NULL,
    subjects   text[] NOT NULL,
    token_id   text REFERENCES api_tokens ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_token ON sessions (token_id) WHERE token_id IS NOT NULL;
CREATE INDEX sessions_expiry ON sessions (expires_at);

CREATE TABLE signin_links (
    hash       bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL
);
