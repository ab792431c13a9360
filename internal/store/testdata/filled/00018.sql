UPDATE workspaces SET branch = 'main', code = '{"id":"cv-1","commit":"0123456789ab"}', state_commit = '0123456789ab', state_run_id = 'run-1' WHERE id = 'ws-net';
INSERT INTO scans (org, workspace_id, document, first_seen, recorded_at, recorded_by, code_recording, waiting)
VALUES ('acme', 'ws-net', '{"workspace":"net","repository":"","commit":null,"complete":true,"reads":[],"outputs":[],"unresolved":[],"owns":[]}', '{}', now(), 'Weir',
    '{"origin":"upstream","at":"2026-01-02T03:04:05Z","by":"Weir","complete":true,"configuration_id":"cv-1"}',
    '{"scan":{"workspace":"net","complete":true,"reads":[]},"origin":"run","at":"2026-01-02T03:04:05Z","by":"run task","run_id":"run-2"}');
