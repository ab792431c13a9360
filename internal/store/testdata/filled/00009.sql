INSERT INTO exposure (org, day, allowed, seen) VALUES ('acme', '2026-01-31', 1, 1);
