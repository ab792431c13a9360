package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// orgTx is a transaction that holds one organization's row lock. All writes to an organization
// take it, so they cannot deadlock, and its revisions are in commit order.
type orgTx struct {
	pgx.Tx
	store *Store

	org          string
	revision     int64
	readState    bool
	readTriggers bool
	readCode     bool
	baselined    bool
	syncing      bool
	halted       bool

	changed   bool
	published bool
	topics    []Topic
	events    []topology.Event
	// relisted holds the producers whose consumer lists have become known, which takes no event.
	relisted []string
	// written holds the workspaces that were stored, by id.
	written map[string]topology.Workspace
}

func orgNotFound(org string) error {
	return problem.New(problem.NotFound, "organization_not_found",
		"Weir does not sync an organization named %q. Check the spelling, and WEIR_ORGS.", org)
}

// inOrg runs fn in a transaction on one organization, whose name may be in any case.
func (s *Store) inOrg(ctx context.Context, org string, fn func(*orgTx) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return s.lockOrg(ctx, tx, org, fn) })
}

func (s *Store) lockOrg(ctx context.Context, inner pgx.Tx, org string, fn func(*orgTx) error) error {
	tx := &orgTx{Tx: inner, store: s}
	err := tx.QueryRow(ctx, `
		SELECT name, revision, read_state, read_triggers, read_code, baselined, syncing, halted
		FROM organizations WHERE lower(name) = lower($1) AND active FOR NO KEY UPDATE`, org,
	).Scan(&tx.org, &tx.revision, &tx.readState, &tx.readTriggers, &tx.readCode, &tx.baselined, &tx.syncing, &tx.halted)
	if errors.Is(err, pgx.ErrNoRows) {
		return orgNotFound(org)
	}
	if err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}
	return tx.flush(ctx)
}

// bumpRevision returns the revision that this transaction gives the organization.
func (tx *orgTx) bumpRevision() int64 {
	if !tx.changed {
		tx.changed = true
		tx.revision++
		tx.signal(TopicGraph)
	}
	return tx.revision
}

// publish moves the revision, and has every replica catch up before it answers again.
func (tx *orgTx) publish() {
	tx.bumpRevision()
	tx.requireCatchUp()
}

// requireCatchUp has every replica catch up with the revision as it stands before it answers again.
func (tx *orgTx) requireCatchUp() { tx.published = true }

// signal tells the topic's subscribers once the transaction commits.
func (tx *orgTx) signal(topic Topic) {
	if !slices.Contains(tx.topics, topic) {
		tx.topics = append(tx.topics, topic)
	}
}

// record adds an event to those that commit with the transaction.
func (tx *orgTx) record(e topology.Event) { tx.events = append(tx.events, e) }

func (tx *orgTx) flush(ctx context.Context) error {
	if err := tx.catchUpScans(ctx); err != nil {
		return err
	}
	if err := tx.creditLateCalls(ctx); err != nil {
		return err
	}
	if err := tx.followOpenChanges(ctx); err != nil {
		return err
	}
	if err := tx.inferSources(ctx); err != nil {
		return err
	}
	if err := tx.trackIncidents(ctx); err != nil {
		return err
	}
	if err := tx.endDismissals(ctx); err != nil {
		return err
	}
	if err := addEvents(ctx, tx, tx.org, tx.events...); err != nil {
		return err
	}
	var batch pgx.Batch
	if tx.changed || tx.published {
		batch.Queue(`
			UPDATE organizations SET revision = $2, published_revision = CASE WHEN $3 THEN $2 ELSE published_revision END
			WHERE name = $1`, tx.org, tx.revision, tx.published)
	}
	for _, topic := range tx.topics {
		batch.Queue(`SELECT pg_notify($1, $2)`, signalChannel, signalName(tx.org, topic))
	}
	return tx.send(ctx, &batch)
}

// send runs a batch of statements whose results are of no interest.
func (tx *orgTx) send(ctx context.Context, batch *pgx.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	return tx.SendBatch(ctx, batch).Close()
}
