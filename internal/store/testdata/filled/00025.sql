UPDATE workspaces SET run_plan_began = '2026-01-02 10:00:00+00', run_partial = true, planned = '{"began": "2026-01-01T10:00:00Z"}' WHERE id = 'ws-app';
UPDATE workspaces SET outputs = '{"state_id": "sv-2", "written": "2026-01-03T10:00:00Z", "earlier": [
    {"from": "2026-01-01T09:00:00Z", "until": "2026-01-03T10:00:00Z", "changed": {"vpc_id": "2026-01-03T10:00:00Z"}, "masked": ["password"]}]}'
WHERE id = 'ws-net';
INSERT INTO stale_notices (org, producer_id, consumer_id, changed_at) VALUES ('acme', 'ws-net', 'ws-app', '2026-01-03 10:00:00+00');
