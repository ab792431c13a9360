package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
)

// SaveState stores the reads of a workspace's current state. Of a version that is already inspected, only the id counts.
func (l *Lease) SaveState(ctx context.Context, due Due, ticket Ticket, found mirror.Inspection) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		r, err := tx.row(ctx, due.WorkspaceID)
		if err != nil {
			return err
		}
		if !r.accepts(FactState, ticket) {
			return ErrOvertaken
		}
		var batch pgx.Batch
		isNew := found.Version.ID != r.Inspected.ID
		if isNew {
			r.Inspected = found.Version
			if err := tx.replaceReads(ctx, &batch, r.ID, found); err != nil {
				return err
			}
		}
		if isNew || !r.ReadsKnown {
			// Only State keeps the commit, the run and the types, and the workspace list may have lacked them.
			listed := r.State
			r.State, r.ReadsKnown = r.Inspected, true
			r.State.Commit, r.State.RunID, r.State.Types = found.Version.Commit, found.Version.RunID, cmp.Or(found.Version.Types, listed.Types)
			if listed.ID == r.State.ID {
				r.State.Commit, r.State.RunID = cmp.Or(r.State.Commit, listed.Commit), cmp.Or(r.State.RunID, listed.RunID)
			}
			tx.put(&batch, r)
		}
		interval := never
		if r.AskState {
			interval = askStateInterval
		}
		tx.markRead(&batch, FactState, ticket, interval, r.ID)
		return tx.send(ctx, &batch)
	})
}

// InspectedVersion returns the id of the state version that a workspace's reads come from.
func (l *Lease) InspectedVersion(ctx context.Context, org, id string) (string, error) {
	var version string
	err := l.pool.QueryRow(ctx, `SELECT inspected_id FROM workspaces WHERE org = $1 AND id = $2`, org, id).Scan(&version)
	return version, err
}

func (tx *orgTx) replaceReads(ctx context.Context, batch *pgx.Batch, id string, found mirror.Inspection) error {
	earlier, err := collect(ctx, tx, func(row pgx.CollectableRow) (r topology.Read, err error) {
		err = row.Scan(readColumns(&r).fields()...)
		return r, err
	}, `SELECT `+readColumns(&topology.Read{}).names()+` FROM reads WHERE org = $1 AND consumer_id = $2`, tx.org, id)
	if err != nil {
		return err
	}
	firstSeen := map[topology.Read]*time.Time{}
	for _, read := range earlier {
		firstSeen[targetOf(read)] = &read.FirstSeen
	}
	tx.dropReads(batch, id)
	for _, read := range found.Reads {
		stored := append(columns{{"org", tx.org}, {"consumer_id", id}}, readFacts(&read)...)
		batch.Queue(fmt.Sprintf(`INSERT INTO reads (%s, first_seen) VALUES (%s, coalesce($%d, now()))`, stored.names(), stored.placeholders(), len(stored)+1),
			append(stored.fields(), firstSeen[targetOf(read)])...)
	}
	for _, o := range found.Owns {
		stored := append(columns{{"org", tx.org}, {"owner_id", id}}, ownershipColumns(&o)...)
		batch.Queue(stored.insert("ownerships"), stored.fields()...)
	}
	return nil
}

// readFacts is what a state says of a read.
func readFacts(r *topology.Read) columns {
	return columns{
		{"address", &r.Address}, {"data_source", &r.DataSource},
		{"producer_host", &r.Host}, {"producer_org", &r.Organization}, {"producer_name", &r.Workspace},
	}
}

func readColumns(r *topology.Read) columns {
	return append(readFacts(r), columns{{"first_seen", &r.FirstSeen}}...)
}

func ownershipColumns(o *topology.Ownership) columns {
	return columns{{"producer_id", &o.ProducerID}, {"address", &o.Address}, {"global_only", &o.GlobalOnly}}
}

// targetOf keeps only what a read names, so that moving a data block does not make the read new.
func targetOf(r topology.Read) topology.Read {
	return topology.Read{Host: r.Host, Organization: r.Organization, Workspace: r.Workspace}
}

func (tx *orgTx) dropReads(batch *pgx.Batch, ids ...string) {
	if len(ids) > 0 {
		batch.Queue(`DELETE FROM reads WHERE org = $1 AND consumer_id = ANY($2)`, tx.org, ids)
		batch.Queue(`DELETE FROM ownerships WHERE org = $1 AND owner_id = ANY($2)`, tx.org, ids)
	}
}
