UPDATE organizations SET read_code = true;
UPDATE workspaces SET code_fault = 'Its code took too long to download.' WHERE id = 'ws-net';
INSERT INTO readings (org, workspace_id, fact, baseline) VALUES ('acme', 'ws-net', 4, false);
INSERT INTO code_cache (org, workspace_id, content) VALUES ('acme', 'ws-net', 'a cache may hold anything');
