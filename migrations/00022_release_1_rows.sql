-- +goose Up

-- Release 1 kept less than today's code needs. This supplies the rest once, also where release 2 left such rows as they were.

-- Consent. Release 1 let a step pass every warning but read_seen, for as long as its producer kept the mode that it was planned from.
-- A change that is yet to run now says the same about each workspace that is known.
UPDATE changes c SET accepted_risks = (
    SELECT jsonb_object_agg(code, (SELECT coalesce(jsonb_agg(id ORDER BY id), '[]') FROM workspaces WHERE org = c.org))
    FROM unnest(ARRAY['reads_unknown', 'visibility_unknown', 'run_active', 'widens', 'managed_elsewhere']) code)
WHERE coalesce(accepted_risks, 'null') = 'null' AND status IN ('queued', 'applying') AND NOT EXISTS (
    SELECT FROM steps s JOIN workspaces w ON w.id = s.producer_id AND w.org = c.org
    WHERE s.change_id = c.id AND s.status = 'pending' AND NOT s.sent AND s.planned_from <> w.sharing);

-- People. Sign-ins were not recorded, so a session or the rules in force count as one now, and a change as one when it was made.
INSERT INTO people (issuer, subject, identity, signed_in_at)
SELECT DISTINCT ON (1, 2) coalesce(identity->>'issuer', ''), identity->>'id', identity, least(at, now())
FROM (
    SELECT identity, expires_at AS at FROM sessions
    UNION ALL (SELECT DISTINCT ON (org) author, now() FROM rule_versions ORDER BY org, version DESC)
    UNION ALL SELECT author, created_at FROM changes
    UNION ALL SELECT approver, CASE WHEN status IN ('queued', 'applying') THEN now() ELSE created_at END FROM changes
) seen WHERE identity->>'kind' = 'person' ORDER BY 1, 2, at DESC
ON CONFLICT DO NOTHING;

-- Dismissals. The event that was stored with each one names the finding's kind and workspaces.
-- A finding's id is a digest of those and its severity, so most events can be matched exactly.
WITH dismissed AS MATERIALIZED (
    SELECT e.org, e.after AS kind, e.producer_id, e.consumer_id, 'fnd-' || left(encode(sha256((
        SELECT string_agg(convert_to(part, 'UTF8'), '\x00'::bytea ORDER BY n)
        FROM unnest(ARRAY[lower(e.org), e.after, severity, e.producer_id, last_part]) WITH ORDINALITY AS parts (part, n)
    )), 'hex'), 20) AS finding_id
    FROM events e, unnest(ARRAY['high', 'medium', 'low']) severity, unnest(ARRAY[NULL, e.consumer_id, 'global', 'project']) last_part
    WHERE e.action = 'finding_dismissed' AND EXISTS (SELECT FROM dismissals WHERE kind = '')
)
UPDATE dismissals d SET (kind, producer_id, consumer_id) = (e.kind, e.producer_id, e.consumer_id)
FROM dismissed e WHERE d.kind = '' AND (e.org, e.finding_id) = (d.org, d.finding_id);

-- The other ids also rest on a rule, a change or a name. Their event is the author's next one.
UPDATE dismissals d SET (kind, producer_id, consumer_id) = (e.after, e.producer_id, e.consumer_id)
FROM dismissals unmatched, LATERAL (
    SELECT after, producer_id, consumer_id FROM events
    WHERE org = unmatched.org AND action = 'finding_dismissed' AND after NOT IN ('broad_sharing', 'grant_without_read')
        AND (actor, reason) = (unmatched.actor, unmatched.reason) AND at >= unmatched.at
    ORDER BY id LIMIT 1) e
WHERE unmatched.kind = '' AND (unmatched.org, unmatched.finding_id) = (d.org, d.finding_id);

-- A finding on broad sharing comes back once it lets in many more workspaces than it does today.
UPDATE dismissals d SET revision = o.revision, extent = (
    SELECT count(*) FROM workspaces producer JOIN workspaces reader ON reader.org = producer.org AND reader.id <> producer.id AND NOT reader.gone
    WHERE producer.org = d.org AND producer.id = d.producer_id AND d.kind IN ('broad_sharing', 'forbidden') AND d.consumer_id = ''
        AND (producer.sharing = 'global' OR producer.sharing = 'project' AND reader.project_id = producer.project_id))
FROM organizations o WHERE o.name = d.org AND d.revision = 0;

-- States. Release 1's parser missed some reads, so each state is inspected again. Until then its reads stay, as unknown.
-- A later parser that finds more needs a migration like this one.
WITH stale AS (
    UPDATE organizations SET revision = revision + 1, published_revision = revision + 1,
        syncing = true, list_wanted = nextval('tickets'), list_due_at = now()
    WHERE state_parser < 2 AND read_state RETURNING name, revision
), forgotten AS (
    UPDATE workspaces w SET reads_known = false, inspected_id = '', revision = stale.revision
    FROM stale WHERE w.org = stale.name AND w.inspected_id <> '' RETURNING w.org, w.id, w.gone
)
UPDATE readings r SET wanted = nextval('tickets'), due_at = now()
FROM forgotten w WHERE (r.org, r.workspace_id) = (w.org, w.id) AND r.fact = 2 AND NOT w.gone;

-- Only release 2 still reads this column.
UPDATE organizations SET state_parser = 2;
ALTER TABLE organizations ALTER COLUMN state_parser SET DEFAULT 2;
