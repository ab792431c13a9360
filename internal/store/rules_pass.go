package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueRules is the queue that turns saved rules into proposals and changes.
const QueueRules jobs.Queue = "rules"

// KindRule is the kind of identity under which a rule proposes and withdraws. It has no rights.
const KindRule = "rule"

// RulesMark sums up all that a pass over an organization's rules depends on. While it stays the same, none is due.
type RulesMark struct {
	Org      string
	Revision int64
	// OpenChanges moves when a change is submitted or comes to its end, which a failure does at the same revision.
	OpenChanges int64
}

// RulesMarks lists the organizations in which rules have ever been saved.
func (l *Lease) RulesMarks(ctx context.Context) ([]RulesMark, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[RulesMark], `
		SELECT name AS org, revision,
			(SELECT coalesce(sum(seq), 0)::bigint FROM changes WHERE org = o.name AND status IN ('proposed', 'awaiting_code', 'queued', 'applying')) AS open_changes
		FROM organizations o WHERE active AND EXISTS (SELECT FROM rule_versions WHERE org = o.name)`)
}

// Pair is a producer and a consumer, by id.
type Pair struct{ Producer, Consumer string }

// Precedent is the last grant or revoke of a pair that was accepted, or that a rule proposed and a person rejected.
type Precedent struct {
	Action plan.Action
	// Rule is empty for a step made by hand.
	Rule string
	// Pending says that it has yet to run.
	Pending, Rejected bool
	// GivenUp says that the consumer itself made the revoke.
	GivenUp bool
}

// RulesLedger is what has been asked before, at one moment.
type RulesLedger struct {
	// Proposals are the open changes that rules made, those awaiting code too.
	Proposals  []ledger.Change
	Precedents map[Pair]Precedent
}

// RulesLedger loads the precedents of the pairs in steps, and the rules' open proposals.
func (s *Store) RulesLedger(ctx context.Context, org string, steps []plan.Step) (RulesLedger, error) {
	producers, consumers := make([]string, len(steps)), make([]string, len(steps))
	for i, step := range steps {
		producers[i], consumers[i] = step.Producer, step.Consumer
	}
	ledger := RulesLedger{Precedents: map[Pair]Precedent{}}
	err := s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		ledger.Proposals, err = loadChanges(ctx, tx, `org = $1 AND status IN ('proposed', 'awaiting_code')
			AND (author->>'kind' = $2 OR as_code AND author->>'kind' <> $3 AND EXISTS (SELECT FROM steps WHERE change_id = c.id AND rule <> ''))`,
			org, KindRule, rights.KindWorkload)
		if err != nil || len(steps) == 0 {
			return err
		}
		type row struct {
			Pair
			Precedent
		}
		// Planned anew each time, as there may be one pair or thousands.
		// A consumer that gives up what it does not have must not hide that a person revoked it.
		rows, err := collect(ctx, tx, pgx.RowToStructByName[row], `
			SELECT DISTINCT ON (producer_id, consumer_id) producer_id AS producer, consumer_id AS consumer, action, rule,
				s.status = 'pending' AND c.status <> 'rejected' AS pending, c.status = 'rejected' AS rejected,
				action = 'revoke' AND c.author->>'kind' = $5 AS given_up
			FROM unnest($2::text[], $3::text[]) pairs(producer_id, consumer_id)
			JOIN steps s USING (producer_id, consumer_id) JOIN changes c ON c.id = s.change_id
			WHERE c.org = $1 AND (c.accepted IS NOT NULL OR c.as_code AND c.status <> 'rejected'
				OR c.status = 'rejected' AND rule <> '' AND c.approver->>'kind' <> $4)
			AND NOT (action = 'revoke' AND c.author->>'kind' = $5 AND s.status IN ('unchanged', 'failed'))
			ORDER BY producer_id, consumer_id, c.finished_at DESC NULLS FIRST, position DESC`,
			pgx.QueryExecModeDescribeExec, org, producers, consumers, KindRule, rights.KindWorkload)
		for _, r := range rows {
			ledger.Precedents[r.Pair] = r.Precedent
		}
		return err
	})
	return ledger, err
}

// RulesPass is what one look at an organization's rules calls for.
type RulesPass struct {
	Org string
	// Revision is that of the graph that it was worked out from.
	Revision int64
	// Withdraw holds the ids of open proposals.
	Withdraw []string
	Submit   []ledger.Change
}

// CommitRulesPass stores all of a pass, or returns ErrOvertaken if what it rests on has moved.
func (l *Lease) CommitRulesPass(ctx context.Context, pass RulesPass) error {
	return l.commit(ctx, pass.Org, durable, func(tx *orgTx) error {
		if tx.revision != pass.Revision {
			return ErrOvertaken
		}
		if err := tx.withdraw(ctx, pass.Withdraw); err != nil {
			return err
		}
		for _, c := range pass.Submit {
			if _, err := tx.submit(ctx, c); err != nil {
				return err
			}
		}
		return nil
	})
}

// withdraw closes proposals in their author's name, by which a later pass tells them from those that a person rejected.
func (tx *orgTx) withdraw(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	merged, err := loadChanges(ctx, tx, `id = ANY($1) AND status = 'proposed' AND also_proposed @> '[{}]'`, ids)
	if err != nil {
		return err
	}
	for _, c := range merged {
		if stays, err := tx.leaveToOthers(ctx, &c, c.Author); err != nil {
			return err
		} else if stays {
			ids = topology.Without(ids, []string{c.ID})
		}
	}
	tag, err := tx.Exec(ctx, `
		UPDATE changes SET status = 'rejected', approver = author || jsonb_build_object('kind', $3::text), verdict = $2, finished_at = now()
		WHERE id = ANY($1) AND status IN ('proposed', 'awaiting_code')`,
		ids, "Withdrawn: the rules no longer ask for all of this.", KindRule)
	if err == nil && int(tag.RowsAffected()) < len(ids) {
		return ErrOvertaken
	}
	tx.signal(TopicChange)
	return err
}
