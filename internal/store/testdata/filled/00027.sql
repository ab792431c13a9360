UPDATE organizations SET read_teams = true, team_sight = 'all';
UPDATE workspaces SET no_speculative_plans = true WHERE id = 'ws-net';
INSERT INTO team_readings (org, subject) VALUES ('acme', ''), ('acme', 'ws-net');
INSERT INTO team_spans (org, subject, document, revision, since) VALUES
    ('acme', '', '{"sight": "all", "teams": [{"id": "team-1", "name": "owners", "members": ["owner"], "members_known": true}], "tokens_known": true}', 1, now()),
    ('acme', 'ws-net', '{"sight": "all", "access": [{"team_id": "team-1", "role": "read"}]}', 1, now());
