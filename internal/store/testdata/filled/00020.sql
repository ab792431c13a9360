UPDATE steps SET had = jsonb_build_object(consumer_id, '{"expires_at":"2026-01-31T00:00:00Z","rule":"apps"}'::jsonb);
UPDATE changes SET retry_of = 'chg-0';
