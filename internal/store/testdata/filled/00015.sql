INSERT INTO checks (id, org, workspace_id, run, status, verdict, finished_at)
VALUES ('taskrs-1', 'acme', 'ws-1', '{"Workspace":{"ID":"ws-1","Name":"net"},"Stage":"pre_plan"}', 'passed', '{"passed":true,"problems":[]}', now());
INSERT INTO run_task_secret (secret) VALUES ('stored');
INSERT INTO run_tasks (org, task_id, url, secret_digest, global) VALUES ('acme', 'task-1', 'https://weir.example.com/webhooks/run-task', 'digest', '');
INSERT INTO run_task_attachments (org, workspace_id, workspace_name, task_id, enforcement, wanted, actor, ticket, pending)
VALUES ('acme', 'ws-1', 'net', 'task-1', 'advisory', 'advisory', 'ci', nextval('tickets'), false);
