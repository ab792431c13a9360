package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

// Inspection is what Weir keeps of one state version. The zero value says that there is no state.
type Inspection struct {
	Version topology.StateVersion
	Reads   []topology.Read
	Owns    []topology.Ownership
}

// SaveState stores the reads of a workspace's current state. Of a version that is already inspected, only the id counts.
func (l *Lease) SaveState(ctx context.Context, due Due, ticket Ticket, found Inspection) error {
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
			r.State, r.ReadsKnown = r.Inspected, true
			tx.put(&batch, r)
		}
		interval := never
		if r.askState {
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

func (tx *orgTx) replaceReads(ctx context.Context, batch *pgx.Batch, id string, found Inspection) error {
	earlier, err := collect(ctx, tx, pgx.RowToStructByPos[topology.Read], `
		SELECT `+readColumns+` FROM reads WHERE org = $1 AND consumer_id = $2`, tx.org, id)
	if err != nil {
		return err
	}
	firstSeen := map[topology.Read]*time.Time{}
	for _, read := range earlier {
		firstSeen[targetOf(read)] = &read.FirstSeen
	}
	tx.dropReads(batch, id)
	for _, read := range found.Reads {
		batch.Queue(`INSERT INTO reads (org, consumer_id, `+readColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce($8, now()))`,
			tx.org, id, read.Address, read.DataSource, read.Host, read.Organization, read.Workspace, firstSeen[targetOf(read)])
	}
	for _, o := range found.Owns {
		batch.Queue(`INSERT INTO ownerships (org, owner_id, producer_id, address) VALUES ($1, $2, $3, $4)`, tx.org, id, o.ProducerID, o.Address)
	}
	return nil
}

// readColumns is in the order of topology.Read's fields.
const readColumns = `address, data_source, producer_host, producer_org, producer_name, first_seen`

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
