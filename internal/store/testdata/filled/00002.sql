INSERT INTO changes (id, org, status, author, reason, acknowledged, undo_of, fingerprint, size, accepted)
VALUES ('chg-1', 'acme', 'queued', '{"kind":"token","id":"tok-1","name":"ci"}', 'A new reader.', '{}', '', 'digest', 1, nextval('tickets'));
INSERT INTO steps (change_id, position, action, producer_id, producer_name, consumer_id, consumer_name, sharing, rule, planned_from)
VALUES ('chg-1', 0, 'grant', 'ws-app', 'app', 'ws-net', 'net', '', '', 'explicit');
INSERT INTO incidents (org, producer_id, consumer_id, kind, change_id, granted, sharing) VALUES ('acme', 'ws-app', 'ws-net', 'reverted', 'chg-1', true, '');
INSERT INTO notices (org, kind, change_id, producer_name) VALUES ('acme', 'reverted', 'chg-1', 'app');
