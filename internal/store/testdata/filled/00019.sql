INSERT INTO installations (org, callback, scope, subject_id, subject_name, upstream_id, enforcement, pre_plan_only, wish, actor, ticket, pending)
VALUES ('acme', 'run_task', 'workspace', 'ws-app', 'app', 'task-1', 'mandatory', true, 'install', 'ci', nextval('tickets'), false);
