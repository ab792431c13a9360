-- +goose Up

-- One request of the run task, and its verdict. A request may name an organization that Weir does not sync.
CREATE TABLE checks (
    seq          bigint GENERATED ALWAYS AS IDENTITY,
    -- Upstream's id of the task result, which a repeated delivery has too.
    id           text PRIMARY KEY,
    org          text NOT NULL,
    workspace_id text NOT NULL,
    run          jsonb NOT NULL,
    -- The run's token and URLs. They are erased when the check is finished.
    access       jsonb,

    status       text NOT NULL DEFAULT 'running',
    verdict      jsonb,
    failure      text NOT NULL DEFAULT '',
    undelivered  text NOT NULL DEFAULT '',

    attempts     integer NOT NULL DEFAULT 0,
    due_at       timestamptz NOT NULL DEFAULT now(),
    created_at   timestamptz NOT NULL DEFAULT now(),
    finished_at  timestamptz,
    CHECK ((access IS NULL) = (finished_at IS NOT NULL))
);
CREATE INDEX checks_of_org ON checks (lower(org), seq);
CREATE INDEX checks_open ON checks (seq) WHERE finished_at IS NULL;
CREATE INDEX checks_finished ON checks (finished_at);

-- The generated secret that signs the run task's requests.
CREATE TABLE run_task_secret (
    one    boolean PRIMARY KEY DEFAULT true CHECK (one),
    secret text NOT NULL
);

-- Weir's run task in an organization, as it was last seen. task_id is empty while there is none.
CREATE TABLE run_tasks (
    org           text PRIMARY KEY REFERENCES organizations,
    task_id       text NOT NULL,
    url           text NOT NULL,
    secret_digest text NOT NULL,
    -- The enforcement with which it applies to every workspace, or empty.
    global        text NOT NULL
);

-- The run task on one workspace: what upstream has, and what is asked for. An empty workspace_id stands for the organization.
CREATE TABLE run_task_attachments (
    org            text NOT NULL REFERENCES organizations,
    workspace_id   text NOT NULL,
    workspace_name text NOT NULL,

    -- Both are empty while it is not attached.
    task_id        text NOT NULL DEFAULT '',
    enforcement    text NOT NULL DEFAULT '',
    checked_at     timestamptz,

    wanted         text NOT NULL CHECK (wanted IN ('advisory', 'mandatory', 'remove', 'delete')),
    actor          text NOT NULL,
    -- All the rows of one request share its ticket.
    ticket         bigint NOT NULL,
    pending        boolean NOT NULL DEFAULT true,
    attempts       integer NOT NULL DEFAULT 0,
    due_at         timestamptz NOT NULL DEFAULT now(),
    error          text NOT NULL DEFAULT '',
    PRIMARY KEY (org, workspace_id)
);
CREATE INDEX run_task_attachments_pending ON run_task_attachments (ticket) WHERE pending;
