UPDATE dismissals SET kind = 'broad_sharing', producer_id = 'ws-net', extent = 9, revision = 1;
UPDATE organizations SET needs_confirmation = true;
