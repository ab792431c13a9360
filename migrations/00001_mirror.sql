-- +goose Up

-- A logical clock. A read draws a ticket before it starts, and may commit only over older versions.
CREATE SEQUENCE tickets;

-- Raised by each new holder of the upstream lock, which fences the commits of the one before.
CREATE TABLE lease (term bigint NOT NULL);
INSERT INTO lease VALUES (0);

CREATE TABLE organizations (
    name            text PRIMARY KEY,
    active          boolean NOT NULL DEFAULT true,
    read_state      boolean NOT NULL,
    read_triggers   boolean NOT NULL,
    sees_all        boolean NOT NULL DEFAULT false,
    projects        jsonb NOT NULL DEFAULT '[]',
    rules           text NOT NULL DEFAULT '',

    -- No replica answers from a graph older than published_revision.
    revision           bigint NOT NULL DEFAULT 1,
    published_revision bigint NOT NULL DEFAULT 1,

    -- The ticket at which a walk of the workspace list was asked for, or 0.
    list_wanted     bigint NOT NULL DEFAULT nextval('tickets'),
    list_due_at     timestamptz NOT NULL DEFAULT now(),
    list_failures   integer NOT NULL DEFAULT 0,
    list_total      integer NOT NULL DEFAULT 0,
    listed_at       timestamptz,

    syncing         boolean NOT NULL DEFAULT true,
    completed_at    timestamptz,
    -- Differences become events once the first sync is through.
    baselined       boolean NOT NULL DEFAULT false,
    -- Background reads rest while the list cannot be read, or lacks most of what is known.
    halted          boolean NOT NULL DEFAULT false,
    confirm_missing boolean NOT NULL DEFAULT false,
    error           text NOT NULL DEFAULT '',
    notes           text[] NOT NULL DEFAULT '{}'
);
CREATE UNIQUE INDEX organizations_by_name ON organizations (lower(name));

CREATE TABLE workspaces (
    org                text NOT NULL REFERENCES organizations,
    id                 text NOT NULL,
    name               text NOT NULL,
    former_names       text[] NOT NULL,
    project_id         text NOT NULL,
    project_name       text NOT NULL,
    sharing            text NOT NULL CHECK (sharing IN ('explicit', 'project', 'global')),
    tags               jsonb NOT NULL,
    bindings_known     boolean NOT NULL,
    execution_mode     text NOT NULL,
    own_execution_mode boolean NOT NULL,
    run_id             text NOT NULL,
    run_status         text NOT NULL,
    state_id           text NOT NULL,
    state_serial       bigint NOT NULL,
    state_at           timestamptz NOT NULL,
    inspected_id       text NOT NULL,
    inspected_serial   bigint NOT NULL,
    inspected_at       timestamptz NOT NULL,
    -- The workspace object cannot tell whether there is a state, so that takes a request of its own.
    ask_state          boolean NOT NULL,
    grants_known       boolean NOT NULL,
    triggers_known     boolean NOT NULL,
    reads_known        boolean NOT NULL,
    gone               boolean NOT NULL,
    revision           bigint NOT NULL,
    -- A step is in flight: no other read may commit its settings or grants.
    writing            boolean NOT NULL DEFAULT false,
    PRIMARY KEY (id, org)
);
CREATE INDEX workspaces_by_revision ON workspaces (revision);
CREATE INDEX workspaces_by_name ON workspaces (lower(name));
CREATE INDEX workspaces_by_project ON workspaces (project_id);

-- When each kind of fact about a workspace was read, and when it is due.
CREATE TABLE readings (
    org          text NOT NULL,
    workspace_id text NOT NULL,
    -- 0 settings, 1 grants, 2 state, 3 triggers: the order of a sync.
    fact         smallint NOT NULL CHECK (fact BETWEEN 0 AND 3),
    version      bigint NOT NULL DEFAULT 0,
    -- The ticket at which a read was asked for, or 0. Only a read that starts later clears it.
    wanted       bigint NOT NULL DEFAULT 0,
    urgent       boolean NOT NULL DEFAULT false,
    -- The next read sets the baseline and makes no events.
    baseline     boolean NOT NULL,
    read_at      timestamptz,
    due_at       timestamptz,
    failures     integer NOT NULL DEFAULT 0,
    error        text NOT NULL DEFAULT '',
    PRIMARY KEY (workspace_id, org, fact),
    FOREIGN KEY (workspace_id, org) REFERENCES workspaces
);
CREATE INDEX readings_wanted ON readings (urgent, fact, due_at) WHERE wanted > 0;
CREATE INDEX readings_routine ON readings (due_at) WHERE wanted = 0 AND due_at IS NOT NULL;
CREATE INDEX readings_failed ON readings (org) WHERE error <> '';

-- Requests to read one workspace, named by id or name, ahead of background work.
CREATE TABLE refreshes (
    org          text NOT NULL REFERENCES organizations,
    target       text NOT NULL,
    wanted       bigint NOT NULL,
    served       bigint NOT NULL DEFAULT 0,
    served_at    timestamptz,
    workspace_id text NOT NULL DEFAULT '',
    error        text NOT NULL DEFAULT '',
    PRIMARY KEY (org, target)
);

CREATE TABLE grants (
    org         text NOT NULL,
    producer_id text NOT NULL,
    consumer_id text NOT NULL,
    first_seen  timestamptz NOT NULL DEFAULT now(),
    change_id   text NOT NULL,
    rule        text NOT NULL,
    PRIMARY KEY (producer_id, org, consumer_id),
    FOREIGN KEY (producer_id, org) REFERENCES workspaces,
    FOREIGN KEY (consumer_id, org) REFERENCES workspaces
);

-- The producer of a trigger, like that of an ownership, may be one that the token cannot see.
CREATE TABLE triggers (
    org         text NOT NULL,
    consumer_id text NOT NULL,
    producer_id text NOT NULL,
    first_seen  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer_id, org, producer_id),
    FOREIGN KEY (consumer_id, org) REFERENCES workspaces
);

CREATE TABLE reads (
    org           text NOT NULL,
    consumer_id   text NOT NULL,
    address       text NOT NULL,
    data_source   text NOT NULL,
    producer_host text NOT NULL,
    producer_org  text NOT NULL,
    producer_name text NOT NULL,
    first_seen    timestamptz NOT NULL,
    FOREIGN KEY (consumer_id, org) REFERENCES workspaces
);
CREATE INDEX reads_by_consumer ON reads (consumer_id);

CREATE TABLE ownerships (
    org         text NOT NULL,
    owner_id    text NOT NULL,
    producer_id text NOT NULL,
    address     text NOT NULL,
    FOREIGN KEY (owner_id, org) REFERENCES workspaces
);
CREATE INDEX ownerships_by_owner ON ownerships (owner_id);

-- No foreign keys: events outlive what they name. The organization is empty for tokens and bindings.
CREATE TABLE events (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    org           text NOT NULL,
    at            timestamptz NOT NULL DEFAULT clock_timestamp(),
    action        text NOT NULL,
    source        text NOT NULL CHECK (source IN ('weir', 'outside')),
    actor         text NOT NULL,
    producer_id   text NOT NULL,
    producer_name text NOT NULL,
    consumer_id   text NOT NULL,
    consumer_name text NOT NULL,
    before        text NOT NULL,
    after         text NOT NULL,
    change_id     text NOT NULL,
    reason        text NOT NULL,
    approver      text NOT NULL
);
CREATE INDEX events_by_org ON events (org, id);
CREATE INDEX events_by_producer ON events (producer_id, consumer_id, id);
CREATE INDEX events_by_consumer ON events (consumer_id);

-- +goose StatementBegin
CREATE FUNCTION refuse_event_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'events are never edited';
END $$;
-- +goose StatementEnd
CREATE TRIGGER events_are_final BEFORE UPDATE OR DELETE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_event_edit();

CREATE TABLE dismissals (
    org        text NOT NULL REFERENCES organizations,
    finding_id text NOT NULL,
    actor      text NOT NULL,
    reason     text NOT NULL,
    at         timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org, finding_id)
);
