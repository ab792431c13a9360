package store_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
	"github.com/weir/weir/migrations"
)

// asReleaseOneLeftIt is a database of release 1 with more rows than testdata/filled has.
func asReleaseOneLeftIt(t *testing.T) schema {
	s := newSchema(t)
	s.fill(releaseOne)
	pgtest.Exec(t, s.url, `
		UPDATE workspaces SET sharing = 'global' WHERE id = 'ws-net';
		UPDATE rule_versions SET author = '{"kind":"person","id":"9","name":"lead","groups":["platform"]}';
		INSERT INTO sessions (hash, identity, subjects, expires_at)
		VALUES (sha256('dev'), '{"kind":"person","id":"7","name":"dev","groups":["platform"]}', '{}', now() + interval '1 hour');

		INSERT INTO changes (id, org, status, author, reason, acknowledged, undo_of, fingerprint, size, accepted)
		VALUES ('chg-moved', 'acme', 'queued', '{"kind":"person","id":"8","name":"ops"}', '', '{}', '', 'moved', 1, nextval('tickets'));
		INSERT INTO steps (change_id, position, action, producer_id, producer_name, consumer_id, consumer_name, sharing, rule, planned_from)
		VALUES ('chg-moved', 0, 'set_sharing', 'ws-net', 'net', '', '', 'explicit', '', 'project');

		INSERT INTO dismissals (org, finding_id, actor, reason)
		SELECT 'acme', id, 'dev', 'Known.' FROM unnest(ARRAY['fnd-be4aa204af9cecbb4bba', 'fnd-49f04134c59aa4679383', 'fnd-of-a-cycle']) id;
		INSERT INTO events (org, action, source, actor, producer_id, producer_name, consumer_id, consumer_name, before, after, change_id, reason, approver)
		SELECT 'acme', 'finding_dismissed', 'weir', 'dev', producer, '', consumer, '', '', kind, '', 'Known.', ''
		FROM (VALUES ('grant_without_read', 'ws-app', 'ws-net'), ('broad_sharing', 'ws-net', ''), ('cycle', 'ws-app', '')) e (kind, producer, consumer)`)
	return s
}

func TestRowsOfReleaseOneAreConverted(t *testing.T) {
	t.Parallel()
	for name, via := range map[string]int64{"directly": releaseOne, "by way of release 2": 17} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := asReleaseOneLeftIt(t)
			if _, err := s.goose.UpTo(t.Context(), via); err != nil {
				t.Fatal(err)
			}
			db, err := s.open()
			if err != nil {
				t.Fatal(err)
			}

			const risks = `SELECT coalesce(accepted_risks->>$2, 'none') FROM changes WHERE id = $1`
			apptest.Equal(t, "the risks of a change as planned, its seen readers, and the risks of one whose producer has another mode",
				[]string{s.text(risks, "chg-1", "run_active"), s.text(risks, "chg-1", "read_seen"), s.text(risks, "chg-moved", "run_active")},
				`["ws-app", "ws-net"]`, "none", "none")

			for id, want := range map[string]string{"7": "dev [platform]", "8": "ops []", "9": "lead [platform]"} {
				last, found, err := db.LastSignIn(t.Context(), rights.Identity{Kind: rights.KindPerson, ID: id})
				if got := fmt.Sprint(last.Identity.Name, " ", last.Identity.Groups); err != nil || !found || got != want || last.Age < 0 {
					t.Errorf("person %s is %+v, want %s (error: %v)", id, last, want, err)
				}
			}

			dismissals, err := db.Dismissals(t.Context(), "acme")
			if err != nil || len(dismissals) != 4 {
				t.Fatalf("%d dismissals are left: %v", len(dismissals), err)
			}
			for id, want := range map[string]finding.Subject{
				"fnd-be4aa204af9cecbb4bba": {Kind: finding.BroadSharing, ProducerID: "ws-net", Extent: 1, Revision: 1},
				"fnd-49f04134c59aa4679383": {Kind: finding.GrantWithoutRead, ProducerID: "ws-app", ConsumerID: "ws-net", Revision: 1},
				"fnd-of-a-cycle":           {Kind: finding.Cycle, ProducerID: "ws-app", Revision: 1},
			} {
				if got := dismissals[id].Subject; got != want {
					t.Errorf("%s is about %+v, want %+v", id, got, want)
				}
			}
		})
	}
}

func TestStatesThatReleaseOneInspectedAreInspectedAgain(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
	sim.SetReads("app", "net")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	w.Stop()
	pgtest.Exec(t, w.DatabaseURL, `WITH missed AS (DELETE FROM reads) UPDATE organizations SET state_parser = 1`)
	conversion, err := migrations.Files.ReadFile("00022_release_1_rows.sql")
	if err != nil {
		t.Fatal(err)
	}
	pgtest.Exec(t, w.DatabaseURL, string(conversion))

	w = apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: w.DatabaseURL})

	apptest.Eventually(t, "the read", func() bool { return w.Get("~/workspaces/net/consumers/app").JSON("read_seen").Bool() })
}
