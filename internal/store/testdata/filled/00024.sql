INSERT INTO dormant_grants (org, producer_id, consumer_id, rule, expires_at, dated_by) VALUES ('acme', 'ws-app', 'ws-net', '', now(), 'chg-1');
