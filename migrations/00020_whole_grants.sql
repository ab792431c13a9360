-- +goose Up

ALTER TABLE steps
    -- Removes the grant's end date. With neither this nor expires_at, the date is left alone.
    ADD COLUMN never_expires boolean NOT NULL DEFAULT false,
    -- By consumer, the end date and rule of the grants that the step found, for an undo.
    ADD COLUMN had jsonb;
CREATE INDEX steps_by_pair ON steps (producer_id, consumer_id);
DROP INDEX steps_by_producer;

-- Revokes that have run already: the history has the end date that each grant had last, and the step that made it has its rule.
UPDATE steps s SET had = jsonb_build_object(s.consumer_id, jsonb_strip_nulls(jsonb_build_object(
    'expires_at', (
        SELECT nullif(after, 'never') FROM events
        WHERE org = removed.org AND producer_id = s.producer_id AND consumer_id = s.consumer_id
        AND action = 'expiry_changed' AND id BETWEEN added.id AND removed.id ORDER BY id DESC LIMIT 1),
    'rule', (
        SELECT max(rule) FROM steps WHERE change_id = added.change_id AND producer_id = s.producer_id AND consumer_id = s.consumer_id))))
FROM events removed LEFT JOIN LATERAL (
    SELECT coalesce(max(id), 0) AS id, (array_agg(change_id ORDER BY id DESC))[1] AS change_id FROM events
    WHERE org = removed.org AND producer_id = removed.producer_id AND consumer_id = removed.consumer_id
    AND action = 'grant_added' AND id < removed.id) added ON true
WHERE s.action = 'revoke' AND s.status = 'applied' AND removed.action = 'grant_removed'
AND (removed.change_id, removed.producer_id, removed.consumer_id) = (s.change_id, s.producer_id, s.consumer_id);

ALTER TABLE changes
    ADD COLUMN retry_of text NOT NULL DEFAULT '',
    -- It lay so long with no server working on it that what it has not done yet is no longer sent.
    ADD COLUMN stalled boolean NOT NULL DEFAULT false;
CREATE INDEX changes_retries ON changes (retry_of) WHERE retry_of <> '';
