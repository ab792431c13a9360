INSERT INTO rule_versions (org, version, source, author) VALUES ('acme', 1, '# No rules yet.', '{"kind":"token","id":"tok-1","name":"ci"}');
