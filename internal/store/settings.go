package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

// maxFormerNames bounds the names kept to explain a dangling read.
const maxFormerNames = 20

// SavePage stores a page of the workspace list. A workspace that something newer has overtaken is read on its own later.
func (l *Lease) SavePage(ctx context.Context, org string, ticket Ticket, page []topology.Sighting, total int) error {
	return l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		overtaken, err := tx.saveSettings(ctx, ticket, nil, page...)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		tx.want(&batch, FactSettings, overtaken...)
		batch.Queue(`UPDATE organizations SET list_total = $2 WHERE name = $1 AND list_total <> $2`, tx.org, total)
		return tx.send(ctx, &batch)
	})
}

// SaveSettings stores a direct read of one workspace.
func (l *Lease) SaveSettings(ctx context.Context, due Due, ticket Ticket, seen topology.Sighting) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		return tx.saveOne(ctx, ticket, nil, seen)
	})
}

// SaveGone marks a workspace whose direct read answered 404. Its edges are kept, in case it returns.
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
			tx.recordOn(r, topology.WorkspaceGone, "", "")
		}
		batch.Queue(`
			UPDATE readings SET version = nextval('tickets'), wanted = 0, urgent = false, due_at = NULL, failures = 0, error = ''
			WHERE org = $1 AND workspace_id = $2`, tx.org, id)
		tx.expose()
		return tx.send(ctx, &batch)
	})
}

func (tx *orgTx) saveOne(ctx context.Context, ticket Ticket, by *Write, seen topology.Sighting) error {
	overtaken, err := tx.saveSettings(ctx, ticket, by, seen)
	if err == nil && len(overtaken) > 0 {
		return ErrOvertaken
	}
	return err
}

// saveSettings is the one way in for workspace objects. by is the write that read them, if one did:
// it holds the workspace, and may be the cause of a difference.
func (tx *orgTx) saveSettings(ctx context.Context, ticket Ticket, by *Write, sightings ...topology.Sighting) (overtaken []string, err error) {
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
		switch old := rows[seen.ID]; {
		case old == nil:
			rows[seen.ID] = u.add(seen)
		case by != nil || old.accepts(FactSettings, ticket):
			u.merge(old, seen)
		default:
			overtaken = append(overtaken, seen.ID)
		}
	}
	return overtaken, tx.send(ctx, u.finish())
}

// nameProjects fills in the project names that the server did not include.
func (tx *orgTx) nameProjects(ctx context.Context, sightings []topology.Sighting) error {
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
	// restated has a new state version, and readless is those of them that need no download.
	restated, readless []string
	wanted             map[Fact][]string
}

func (u *settingsUpdate) add(seen topology.Sighting) *row {
	r := &row{Workspace: topology.Workspace{Settings: seen.Settings}, askState: seen.AskState}
	r.GrantsKnown = r.Sharing.Broad()
	u.added, u.named, u.stored = append(u.added, r.ID), append(u.named, r.ID), append(u.stored, r.ID)
	u.wantEdges(r)
	u.followState(r, seen)
	u.tx.put(&u.batch, r)
	if u.tx.baselined {
		u.tx.recordOn(r, topology.WorkspaceAdded, "", string(r.Sharing))
	}
	return r
}

func (u *settingsUpdate) wantEdges(r *row) {
	if !r.Sharing.Broad() {
		u.wanted[FactGrants] = append(u.wanted[FactGrants], r.ID)
	}
	u.wanted[FactTriggers] = append(u.wanted[FactTriggers], r.ID)
}

func (u *settingsUpdate) merge(r *row, seen topology.Sighting) {
	old := *r
	u.stored = append(u.stored, r.ID)
	r.Settings, r.State, r.Gone, r.askState = keepKnown(old.Settings, seen.Settings), old.State, false, seen.AskState

	if old.Gone {
		u.named = append(u.named, r.ID)
		u.wantEdges(r)
		u.tx.recordOn(r, topology.WorkspaceReturned, "", "")
	}
	if r.Name != old.Name {
		u.named = append(u.named, r.ID)
		r.FormerNames = append(r.FormerNames, old.Name)
		r.FormerNames = r.FormerNames[max(0, len(r.FormerNames)-maxFormerNames):]
		u.tx.recordOn(r, topology.WorkspaceRenamed, old.Name, r.Name)
	}
	if r.Project.ID != old.Project.ID {
		u.tx.recordOn(r, topology.ProjectMoved, old.Project.Name, r.Project.Name)
	}
	if old.BindingsKnown == r.BindingsKnown && tagList(old.Tags) != tagList(r.Tags) {
		u.tx.recordOn(r, topology.TagsChanged, tagList(old.Tags), tagList(r.Tags))
	}
	if r.Sharing != old.Sharing {
		u.followSharing(r, old.Sharing)
	}
	newState := !seen.AskState && seen.State.ID != old.State.ID && r.versions[FactState] < u.ticket
	if newState || old.Gone || r.askState != old.askState {
		u.followState(r, seen)
	}
	if !sameRow(&old, r) {
		u.tx.put(&u.batch, r)
	}
}

func (u *settingsUpdate) followSharing(r *row, before topology.Sharing) {
	u.flipped = append(u.flipped, r.ID)
	r.GrantsKnown = r.Sharing.Broad()
	if r.Sharing.Broad() {
		u.broad = append(u.broad, r.ID)
	} else {
		u.wanted[FactGrants] = append(u.wanted[FactGrants], r.ID)
	}
	event, _ := u.by.attribute(topology.Event{
		Action: topology.SharingChanged, Producer: new(r.Ref()), Before: string(before), After: string(r.Sharing),
	})
	u.tx.record(event)
}

// followState takes a new state version. Earlier reads stay, as unknown, until it has been inspected.
func (u *settingsUpdate) followState(r *row, seen topology.Sighting) {
	if !seen.AskState {
		r.State = seen.State
	}
	if !u.tx.readState {
		return
	}
	u.restated = append(u.restated, r.ID)
	if !seen.AskState && (seen.NoReads || seen.State.ID == "") {
		r.Inspected, r.ReadsKnown = r.State, true
		u.readless = append(u.readless, r.ID)
	} else {
		r.ReadsKnown = r.ReadsKnown && r.Inspected.ID == r.State.ID
		u.wanted[FactState] = append(u.wanted[FactState], r.ID)
	}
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
		batch.Queue(`DELETE FROM grants WHERE org = $1 AND producer_id = ANY($2)`, tx.org, u.broad)
	}
	tx.outdate(batch, FactState, u.restated...)
	tx.markRead(batch, FactState, u.ticket, never, u.readless...)
	tx.dropReads(batch, u.readless...)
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

// keepKnown returns seen, with what it could not tell taken from old.
func keepKnown(old, seen topology.Settings) topology.Settings {
	if old.BindingsKnown && !seen.BindingsKnown {
		seen.Tags, seen.BindingsKnown = old.Tags, true
	}
	if seen.Project.ID == old.Project.ID && seen.Project.Name == "" {
		seen.Project = old.Project
	}
	if seen.Run.ID == old.Run.ID && seen.Run.Status == "" {
		seen.Run = old.Run
	}
	return seen
}

func sameRow(a, b *row) bool {
	return a.Name == b.Name && a.Project == b.Project && a.Sharing == b.Sharing && a.NoProjectSharing == b.NoProjectSharing &&
		slices.Equal(a.Tags, b.Tags) && a.BindingsKnown == b.BindingsKnown &&
		a.ExecutionMode == b.ExecutionMode && a.OwnExecutionMode == b.OwnExecutionMode && a.Run == b.Run &&
		a.State.ID == b.State.ID && a.ReadsKnown == b.ReadsKnown && a.Gone == b.Gone && a.askState == b.askState
}

func tagList(tags []topology.Tag) string {
	names := make([]string, len(tags))
	for i, t := range tags {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

// recordOn notes something that happened upstream to one workspace.
func (tx *orgTx) recordOn(r *row, action topology.EventAction, before, after string) {
	tx.record(topology.Event{Action: action, Source: topology.SourceOutside, Producer: new(r.Ref()), Before: before, After: after})
}
