INSERT INTO api_tokens (id, hash, name, roles, created_by, expires_at)
VALUES ('tok-1', sha256('token'), 'ci', '[{"role":"editor","org":"acme"}]', 'admin@example.com', now() + interval '1 day');
INSERT INTO role_bindings (id, subject, role, org, scope, seeded, created_by)
VALUES ('bind-1', 'group:platform', 'admin', '*', '', false, 'admin@example.com');
INSERT INTO sessions (hash, identity, subjects, token_id, expires_at)
VALUES (sha256('session'), '{"kind":"token","id":"tok-1","name":"ci"}', '{}', 'tok-1', now() + interval '1 day');
INSERT INTO signin_links (hash, expires_at) VALUES (sha256('link'), now() + interval '1 hour');
