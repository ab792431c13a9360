UPDATE changes SET cancelled_by = author;
UPDATE steps SET cancelled = true;
