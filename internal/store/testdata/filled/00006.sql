UPDATE workspaces SET no_project_sharing = true WHERE id = 'ws-app';
INSERT INTO changes (id, org, status, author, reason, acknowledged, undo_of, fingerprint, size, accepted, accepted_risks, also_proposed)
VALUES ('chg-2', 'acme', 'failed', '{"kind":"token","id":"tok-1","name":"ci"}', 'Fewer readers.', '{}', '', 'other', 1, nextval('tickets'),
    '{"run_active":["ws-app"]}', '[{"author":{"kind":"token","id":"tok-2","name":"deploy"},"reason":"The same.","at":"2026-01-02T03:04:05Z"}]');
INSERT INTO steps (change_id, position, action, producer_id, producer_name, consumer_id, consumer_name, sharing, consumers, rule, planned_from,
    status, sent, before, assumes, calls_in_doubt, rechecks, recheck_at)
VALUES ('chg-2', 0, 'set_sharing', 'ws-net', 'net', '', '', 'explicit', '{ws-app}', '', 'global',
    'failed', true, '{"sharing":"global","consumers":[]}', '{"sharing":"global"}', 1, 2, now());
