INSERT INTO scans (org, workspace_id, document, first_seen, recorded_at, recorded_by)
VALUES ('acme', 'ws-app', '{"workspace":"app","repository":"acme/infra","commit":null,"complete":true,
    "reads":[{"kind":"tfe_outputs","host":null,"organization":"acme","workspace":"net","address":"data.tfe_outputs.net","file":"main.tf","line":1,
              "own_token":false,"all_outputs":false,"uses":[{"output":"id","file":"main.tf","line":7,"optional":false}]}],
    "outputs":[],"unresolved":[],"owns":[]}', ARRAY[now()], now(), 'ci');
UPDATE workspaces SET repository = 'acme/infra', repository_url = 'https://git.example.com/acme/infra', working_directory = 'app' WHERE id = 'ws-app';
