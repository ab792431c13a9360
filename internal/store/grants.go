package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
)

// KnownGrants is the mirror's consumer list of a producer, without consumers that are gone.
type KnownGrants struct {
	ProjectID string
	Sharing   topology.Sharing
	Known     bool
	Consumers []string
}

// KnownGrants returns what a new read of a producer's list will be compared with.
func (l *Lease) KnownGrants(ctx context.Context, org, producerID string) (KnownGrants, error) {
	var k KnownGrants
	err := l.pool.QueryRow(ctx, `
		SELECT project_id, sharing, grants_known, array(
			SELECT consumer_id FROM grants g WHERE g.producer_id = w.id AND g.org = w.org
			AND NOT (SELECT gone FROM workspaces c WHERE c.id = g.consumer_id AND c.org = g.org))
		FROM workspaces w WHERE org = $1 AND id = $2`, org, producerID,
	).Scan(&k.ProjectID, &k.Sharing, &k.Known, &k.Consumers)
	return k, err
}

// ProjectExceeds reports whether a project has more than n workspaces.
func (l *Lease) ProjectExceeds(ctx context.Context, org, projectID string, n int) (bool, error) {
	var exceeds bool
	err := l.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM workspaces WHERE org = $1 AND project_id = $2 AND NOT gone OFFSET $3)`,
		org, projectID, n).Scan(&exceeds)
	return exceeds, err
}

// SaveGrants stores a producer's consumer list.
func (l *Lease) SaveGrants(ctx context.Context, due Due, ticket Ticket, list mirror.ConsumerList) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		producer, err := tx.row(ctx, due.WorkspaceID)
		if err != nil {
			return err
		}
		if !producer.accepts(FactGrants, ticket) {
			return ErrOvertaken
		}
		return tx.saveGrants(ctx, ticket, nil, producer, list)
	})
}

// SaveAccess stores a producer's mode and consumer list.
func (l *Lease) SaveAccess(ctx context.Context, due Due, ticket Ticket, seen mirror.AccessSighting) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		return tx.saveAccess(ctx, ticket, nil, seen)
	})
}

// saveAccess serves sync and read-back alike.
func (tx *orgTx) saveAccess(ctx context.Context, ticket Ticket, by *Write, seen mirror.AccessSighting) error {
	producer, err := tx.row(ctx, seen.ID)
	if err != nil {
		return err
	}
	if by == nil && !producer.accepts(FactGrants, ticket) {
		return ErrOvertaken
	}
	if err := tx.saveOne(ctx, ticket, by, seen.Sighting); err != nil {
		return err
	}
	if producer, err = tx.row(ctx, seen.ID); err != nil {
		return err
	}
	return tx.saveGrants(ctx, ticket, by, producer, seen.List)
}

func (tx *orgTx) saveGrants(ctx context.Context, ticket Ticket, by *Write, producer *row, list mirror.ConsumerList) error {
	var batch pgx.Batch
	if producer.Sharing.Broad() {
		tx.markRead(&batch, FactGrants, ticket, never, producer.ID)
		return tx.send(ctx, &batch)
	}
	type stored struct {
		ID, Name string
		Gone     bool
	}
	known, err := collect(ctx, tx, pgx.RowToStructByName[stored], `
		SELECT c.id, c.name, c.gone FROM grants g JOIN workspaces c ON c.id = g.consumer_id AND c.org = g.org
		WHERE g.org = $1 AND g.producer_id = $2 ORDER BY c.name`, tx.org, producer.ID)
	if err != nil {
		return err
	}
	added := make(map[string]bool, len(list.Consumers))
	for _, c := range list.Consumers {
		added[c.ID] = true
	}
	delete(added, producer.ID)
	if !producer.GrantsKnown && !producer.baseline[FactGrants] {
		tx.relisted = append(tx.relisted, producer.ID)
	}
	removed := false
	for _, c := range known {
		switch {
		case added[c.ID] && c.Gone:
			tx.want(&batch, FactSettings, c.ID)
		case added[c.ID], c.Gone, slices.Contains(list.Hidden, c.ID):
			// A consumer that cannot be seen drops off the list although nobody revoked it.
		default:
			removed = true
			batch.Queue(`DELETE FROM grants WHERE org = $1 AND producer_id = $2 AND consumer_id = $3`, tx.org, producer.ID, c.ID)
			event, _ := by.attribute(edgeEvent(topology.GrantRemoved, producer.Ref(), topology.Ref{ID: c.ID, Name: c.Name}))
			tx.record(event)
		}
		delete(added, c.ID)
	}
	newcomers := slices.DeleteFunc(slices.Clone(list.Consumers), func(c topology.Settings) bool { return !added[c.ID] })
	if err := tx.addGrants(ctx, &batch, ticket, by, producer, newcomers); err != nil {
		return err
	}
	if !producer.GrantsKnown {
		tx.restoreGrants(&batch, producer.ID, by)
		producer.GrantsKnown = true
		tx.put(&batch, producer)
	} else if removed || len(newcomers) > 0 {
		tx.touch(&batch, producer.ID)
	}
	if len(list.Hidden) > 0 {
		tx.wantListing(&batch)
	}
	// A write holds the producer, so its read meets every request, that of its own flip included.
	if by != nil {
		ticket = latest
	}
	tx.markRead(&batch, FactGrants, ticket, grantsInterval, producer.ID)
	return tx.send(ctx, &batch)
}

func (tx *orgTx) addGrants(ctx context.Context, batch *pgx.Batch, ticket Ticket, by *Write, producer *row, consumers []topology.Settings) error {
	if len(consumers) == 0 {
		return nil
	}
	if err := tx.meet(ctx, batch, ticket, consumers); err != nil {
		return err
	}
	ids, changes, rules := make([]string, len(consumers)), make([]string, len(consumers)), make([]string, len(consumers))
	for i, c := range consumers {
		event, rule := by.attribute(edgeEvent(topology.GrantAdded, producer.Ref(), c.Ref()))
		ids[i], changes[i], rules[i] = c.ID, event.ChangeID, rule
		if !producer.baseline[FactGrants] {
			tx.record(event)
		}
	}
	batch.Queue(`
		INSERT INTO grants (org, producer_id, consumer_id, change_id, rule, witnessed)
		SELECT $1, $2, *, $6 FROM unnest($3::text[], $4::text[], $5::text[])`, tx.org, producer.ID, ids, changes, rules, !producer.baseline[FactGrants])
	return nil
}

// meet stores the consumers that no listing has shown yet, and has them read in full. So are those thought gone.
func (tx *orgTx) meet(ctx context.Context, batch *pgx.Batch, ticket Ticket, consumers []topology.Settings) error {
	ids := mirror.ConsumerList{Consumers: consumers}.IDs()
	strangers, err := collect(ctx, tx, pgx.RowToStructByName[struct {
		ID     string
		Stored bool
	}], `
		SELECT listed.id, w.id IS NOT NULL AS stored FROM unnest($2::text[]) listed(id)
		LEFT JOIN workspaces w ON w.id = listed.id AND w.org = $1 WHERE w.gone IS NOT false`, tx.org, ids)
	if err != nil {
		return err
	}
	for _, s := range strangers {
		if !s.Stored {
			seen := mirror.Sighting{Settings: consumers[slices.Index(ids, s.ID)], AskState: true}
			if err := tx.saveOne(ctx, ticket, nil, seen); err != nil {
				return err
			}
		}
		tx.want(batch, FactSettings, s.ID)
	}
	return nil
}

func edgeEvent(action topology.EventAction, producer, consumer topology.Ref) topology.Event {
	return topology.Event{Action: action, Source: topology.SourceOutside, Producer: &producer, Consumer: &consumer}
}
