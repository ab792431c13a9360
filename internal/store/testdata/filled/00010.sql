UPDATE steps SET expires_at = now() + interval '14 days';
UPDATE grants SET expires_at = now() + interval '14 days', remind_at = now() + interval '11 days', dated_by = 'chg-1';
UPDATE role_bindings SET expires_at = now() + interval '14 days', remind_at = now() + interval '11 days';
INSERT INTO notices (org, kind, producer_name, about) VALUES ('acme', 'grants_ending', 'net', '{"names":["app"],"at":"2026-01-31T00:00:00Z"}');
