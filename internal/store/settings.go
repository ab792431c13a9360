package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
)

// SavePage stores a page of the workspace list. A workspace that something newer has overtaken is fetched on its own later.
func (l *Lease) SavePage(ctx context.Context, org string, ticket Ticket, number int, page []mirror.Sighting, total int) error {
	var first bool
	err := l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		first = !tx.baselined
		overtaken, err := tx.saveSettings(ctx, ticket, nil, page...)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		tx.want(&batch, FactSettings, overtaken...)
		batch.Queue(`UPDATE organizations SET list_total = $2 WHERE name = $1 AND list_total <> $2`, tx.org, total)
		return tx.send(ctx, &batch)
	})
	if err == nil && first && grewFourfold(number) {
		err = l.analyze(ctx)
	}
	return err
}

// SaveSettings stores a direct fetch of one workspace.
func (l *Lease) SaveSettings(ctx context.Context, due Due, ticket Ticket, seen mirror.Sighting) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		return tx.saveOne(ctx, ticket, nil, seen)
	})
}

// SaveGone marks a workspace whose direct fetch answered 404. Its edges are kept, in case it returns.
func (l *Lease) SaveGone(ctx context.Context, org, id string, ticket Ticket) error {
	return l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		r, err := tx.row(ctx, id)
		switch {
		case err != nil:
			return err
		case !r.accepts(FactSettings, ticket):
			return ErrOvertaken
		case tx.halted:
			// The token is in doubt, so a 404 says nothing about the workspace.
			return nil
		}
		var batch pgx.Batch
		if !r.Gone {
			r.Gone = true
			tx.put(&batch, r)
			tx.record(topology.Event{Action: topology.WorkspaceGone, Source: topology.SourceOutside, Producer: new(r.Ref())})
		}
		batch.Queue(`
			UPDATE readings SET version = nextval('tickets'), wanted = 0, urgent = false, due_at = NULL, failures = 0, error = ''
			WHERE org = $1 AND workspace_id = $2`, tx.org, id)
		tx.served(Due{Urgent: true})
		return tx.send(ctx, &batch)
	})
}

func (tx *orgTx) saveOne(ctx context.Context, ticket Ticket, by *Write, seen mirror.Sighting) error {
	overtaken, err := tx.saveSettings(ctx, ticket, by, seen)
	if err == nil && len(overtaken) > 0 {
		return ErrOvertaken
	}
	return err
}

// saveSettings is the one way in for workspace objects. by is the write that read them, if one did:
// it holds the workspace, and may be the cause of a difference.
func (tx *orgTx) saveSettings(ctx context.Context, ticket Ticket, by *Write, sightings ...mirror.Sighting) (overtaken []string, err error) {
	ids := make([]string, len(sightings))
	for i, seen := range sightings {
		ids[i] = seen.ID
	}
	rows, err := tx.rows(ctx, ids...)
	if err != nil {
		return nil, err
	}
	if err := tx.nameProjects(ctx, sightings); err != nil {
		return nil, err
	}
	u := &settingsUpdate{tx: tx, ticket: ticket, by: by, wanted: map[Fact][]string{}}
	for _, seen := range sightings {
		c := mirror.Circumstances{ReadState: tx.readState, Baselined: tx.baselined}
		switch old := rows[seen.ID]; {
		case old == nil:
			rows[seen.ID], u.added = &row{}, append(u.added, seen.ID)
			u.take(rows[seen.ID], mirror.First(seen, c))
		case by != nil || old.accepts(FactSettings, ticket):
			c.StateOvertaken = !old.accepts(FactState, ticket)
			u.take(old, mirror.Again(old.Known, seen, c))
		default:
			overtaken = append(overtaken, seen.ID)
		}
	}
	return overtaken, tx.send(ctx, u.finish())
}

// nameProjects fills in the project names that the server did not include.
func (tx *orgTx) nameProjects(ctx context.Context, sightings []mirror.Sighting) error {
	var projects []topology.Project
	for i := range sightings {
		p := &sightings[i].Project
		if p.ID == "" || p.Name != "" {
			continue
		}
		if projects == nil {
			if err := tx.QueryRow(ctx, `SELECT projects FROM organizations WHERE name = $1`, tx.org).Scan(&projects); err != nil {
				return err
			}
		}
		if j := slices.IndexFunc(projects, func(known topology.Project) bool { return known.ID == p.ID }); j >= 0 {
			p.Name = projects[j].Name
		}
	}
	return nil
}

// settingsUpdate gathers the statements that a set of sightings calls for.
type settingsUpdate struct {
	tx     *orgTx
	ticket Ticket
	by     *Write
	batch  pgx.Batch

	stored, added, named []string
	// flipped changed mode, and broad is those of them whose list is no longer in force.
	flipped, broad []string
	// stateChanged has a new state version, and noDownloadNeeded is those of them that are known to hold no reads.
	stateChanged, noDownloadNeeded []string
	wanted                         map[Fact][]string
}

// take turns what a sighting changes into statements and events.
func (u *settingsUpdate) take(r *row, o mirror.Outcome) {
	r.Known = o.Known
	if o.Changed {
		u.tx.put(&u.batch, r)
	}
	for _, event := range o.Events {
		if event.Action == topology.SharingChanged {
			event, _ = u.by.attribute(event)
		}
		u.tx.record(event)
	}
	with := func(ids []string, belongs bool) []string {
		if belongs {
			return append(ids, r.ID)
		}
		return ids
	}
	u.stored = append(u.stored, r.ID)
	u.named = with(u.named, o.TookName)
	u.flipped = with(u.flipped, o.SharingChanged)
	u.broad = with(u.broad, o.SharingChanged && o.Sharing.Broad())
	u.stateChanged = with(u.stateChanged, o.StateChanged)
	u.noDownloadNeeded = with(u.noDownloadNeeded, o.NoDownloadNeeded)
	u.wanted[FactGrants] = with(u.wanted[FactGrants], o.FetchGrants)
	u.wanted[FactState] = with(u.wanted[FactState], o.FetchState)
	u.wanted[FactTriggers] = with(u.wanted[FactTriggers], o.FetchTriggers)
	u.wanted[FactCode] = with(u.wanted[FactCode], o.FetchCode && u.tx.readCode)
}

func (u *settingsUpdate) finish() *pgx.Batch {
	tx, batch := u.tx, &u.batch
	if len(u.added) > 0 {
		tx.addReadings(batch, u.added, !tx.baselined)
	}
	tx.markRead(batch, FactSettings, u.ticket, never, u.stored...)
	if len(u.flipped) > 0 {
		// Grants that come into force with a flip are news, whether or not the list was ever read.
		batch.Queue(`
			UPDATE readings SET version = nextval('tickets'), baseline = false, wanted = 0, urgent = false, due_at = NULL, failures = 0, error = ''
			WHERE org = $1 AND workspace_id = ANY($2) AND fact = $3`, tx.org, u.flipped, FactGrants)
		tx.shelveGrants(batch, u.broad)
	}
	tx.outdate(batch, FactState, u.stateChanged...)
	tx.markRead(batch, FactState, u.ticket, never, u.noDownloadNeeded...)
	tx.dropReads(batch, u.noDownloadNeeded...)
	for fact, ids := range u.wanted {
		tx.want(batch, fact, ids...)
	}
	if len(u.named) > 0 {
		// Whoever had one of these names has been renamed or deleted.
		batch.Queue(`
			UPDATE readings SET wanted = nextval('tickets'), due_at = now() WHERE org = $1 AND fact = $3 AND workspace_id = ANY(array(
				SELECT other.id FROM workspaces w JOIN workspaces other ON lower(other.name) = lower(w.name) AND other.org = w.org
				WHERE w.org = $1 AND w.id = ANY($2) AND other.id <> w.id AND NOT other.gone))`, tx.org, u.named, FactSettings)
	}
	return batch
}
