INSERT INTO webhook_secret (secret) VALUES ('stored');
INSERT INTO webhooks (org, subject_id, subject_name, is_project, configuration_id, url, secret_digest, action, actor, ticket, pending)
VALUES ('acme', 'prj-1', 'platform', true, 'nc-1', 'https://weir.example.com/webhooks/hcp', 'digest', 'install', 'ci', nextval('tickets'), false);
