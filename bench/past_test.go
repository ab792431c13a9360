package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/pgtest"
)

// halfAYear gives 10,000 workspaces the rows of 1,000,000 events: ten earlier spans each, and 45 grants that came and went.
const halfAYear = `
	UPDATE organizations SET recorded_since = now() - interval '180 days';
	UPDATE grant_spans SET since = now() - interval '180 days';
	INSERT INTO workspace_spans
	SELECT org, id, name, project_id, project_name, sharing, true, tags, true, now() - n * interval '18 days' - interval '1 hour', now() - (n - 1) * interval '18 days' - interval '1 hour'
	FROM generate_series(10, 1, -1) n, workspaces;
	CREATE TEMP TABLE passing AS
	WITH ids AS (SELECT array_agg(id) ids FROM workspaces)
	SELECT ids[1 + i % 10000] AS p, ids[1 + (i + 1 + i / 10000) % 10000] AS c, now() - interval '180 days' + i * interval '33 s' AS at
	FROM ids, generate_series(0, 449999) i;
	INSERT INTO grant_spans SELECT 'acme', p, c, at, '', '', at, at + interval '7 days' FROM passing;
	INSERT INTO events (org, at, action, source, actor, producer_id, producer_name, consumer_id, consumer_name, before, after, change_id, reason, approver)
	SELECT 'acme', at, action, 'outside', '', p, p, c, c, '', '', '', '', '' FROM (
		SELECT at, action, p, c FROM passing, unnest(ARRAY['grant_added', 'grant_removed']) action
		UNION ALL SELECT since, 'tags_changed', id, '' FROM workspace_spans WHERE until < now() - interval '30 minutes') all_events ORDER BY at;
	ANALYZE`

func BenchmarkPast(b *testing.B) {
	r := start(b, hcpsim.Options{}, sized(10_000), "WEIR_READ_STATE=false", "WEIR_READ_TRIGGERS=false")
	r.awaitSync()
	pgtest.Exec(b, r.DatabaseURL, halfAYear)
	pgtest.Exec(b, r.DatabaseURL, `VACUUM`)
	pgtest.Exec(b, r.DatabaseURL, `CHECKPOINT`) // Or Postgres is still writing those rows out while it is timed.
	if n := r.Get("~/events?limit=1").JSON("total").Int(); n != 1_000_000 {
		b.Errorf("there are %d events", n)
	}

	var figures []string
	var worst time.Duration
	for _, q := range []question{
		{"consumers", func(i int) string { return r.name(i) + "/consumers" }},
		{"producers", func(i int) string { return r.name(i) + "/producers" }},
		{"access", func(i int) string { return r.name(i) + "/consumers/" + r.name(i+1) }},
	} {
		took := p95(sample(200, func(i int) {
			at := time.Now().UTC().Add(-time.Duration(3+i*21) * time.Hour).Format(time.RFC3339)
			r.Get("~/workspaces/" + q.path(i) + "?at=" + at).Want(200)
		}))
		figures, worst = append(figures, q.name+" "+ms(took)), max(worst, took)
	}
	report("A past answer: 10,000 workspaces, 1,000,000 events", "p95 ≤ 50 ms", worst <= 50*time.Millisecond, "%s", strings.Join(figures, ", "))
	report("A review of all of them at that size", "none", true, "%s", ms(timed(func() { r.Get("~/review").Want(200) })))

	// Each sync stores a new grant on every explicit producer. This order cancels out a machine that gets slower or faster.
	times, producers := map[string]time.Duration{}, r.explicit()
	for round, spans := range []string{"ENABLE", "DISABLE", "DISABLE", "ENABLE"} {
		newcomer := fmt.Sprint("newcomer-", round)
		pgtest.Exec(b, r.DatabaseURL, `ALTER TABLE grants `+spans+` TRIGGER USER; ALTER TABLE workspaces `+spans+` TRIGGER USER`)
		r.Sim.AddWorkspaces(newcomer)
		for _, producer := range producers {
			r.Sim.Grant(producer, newcomer)
		}
		r.started = time.Now()
		r.Post("~/sync", nil).Want(202)
		times[spans] += r.awaitSync()
	}
	with, without := times["ENABLE"]/2, times["DISABLE"]/2
	report("A sync at that size that finds 9,000 new grants", "≤ 10% slower than without keeping the past", with <= without*11/10,
		"%.1f s against %.1f s: %+.0f%%", with.Seconds(), without.Seconds(), 100*(with.Seconds()/without.Seconds()-1))
}
