UPDATE refreshes SET awaited_until = now();
UPDATE readings SET awaited_until = now() WHERE workspace_id = 'ws-net';
INSERT INTO ownerships (org, owner_id, producer_id, address, global_only) VALUES ('acme', 'ws-app', 'ws-net', 'tfe_workspace.net', true);
UPDATE organizations SET state_parser = 2;
