INSERT INTO organizations (name, read_state, read_triggers, listed_at, syncing, baselined) VALUES ('acme', true, true, now(), false, true);

INSERT INTO workspaces (org, id, name, former_names, project_id, project_name, sharing, tags, bindings_known, execution_mode,
    own_execution_mode, run_id, run_status, state_id, state_serial, state_at, inspected_id, inspected_serial, inspected_at,
    ask_state, grants_known, triggers_known, reads_known, gone, revision)
SELECT 'acme', 'ws-' || name, name, '{}', 'prj-1', 'platform', 'explicit', '[{"key":"env","value":"prod","source":"direct"}]', true, 'remote',
    false, 'run-1', 'applied', 'sv-' || name, 3, now(), 'sv-' || name, 3, now(),
    false, true, true, true, false, 1
FROM unnest(ARRAY['net', 'app']) name;

INSERT INTO readings (org, workspace_id, fact, baseline, read_at) SELECT org, id, fact, false, now() FROM workspaces, generate_series(0, 3) fact;
INSERT INTO refreshes (org, target, wanted) VALUES ('acme', 'net', nextval('tickets'));
INSERT INTO grants (org, producer_id, consumer_id, change_id, rule) VALUES ('acme', 'ws-net', 'ws-app', '', '');
INSERT INTO triggers (org, consumer_id, producer_id) VALUES ('acme', 'ws-app', 'ws-net');
INSERT INTO reads (org, consumer_id, address, data_source, producer_host, producer_org, producer_name, first_seen)
VALUES ('acme', 'ws-app', 'data.terraform_remote_state.net', 'terraform_remote_state', '', 'acme', 'net', now());
INSERT INTO ownerships (org, owner_id, producer_id, address) VALUES ('acme', 'ws-app', 'ws-net', 'tfe_workspace_settings.net');
INSERT INTO events (org, action, source, actor, producer_id, producer_name, consumer_id, consumer_name, before, after, change_id, reason, approver)
VALUES ('acme', 'grant_added', 'outside', '', 'ws-net', 'net', 'ws-app', 'app', '', '', '', '', '');
INSERT INTO dismissals (org, finding_id, actor, reason) VALUES ('acme', 'f-1', 'admin@example.com', 'On purpose.');
