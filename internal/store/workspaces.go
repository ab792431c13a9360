package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

const workspaceColumns = `
	id, name, former_names, project_id, project_name, sharing, tags, bindings_known, execution_mode, own_execution_mode,
	run_id, run_status, state_id, state_serial, state_at, inspected_id, inspected_serial, inspected_at,
	grants_known, triggers_known, reads_known, gone, revision, no_project_sharing`

// workspaceFields lines up with workspaceColumns, for scanning and for writing.
func workspaceFields(w *topology.Workspace) []any {
	return []any{
		&w.ID, &w.Name, &w.FormerNames, &w.Project.ID, &w.Project.Name, &w.Sharing, &w.Tags, &w.BindingsKnown, &w.ExecutionMode, &w.OwnExecutionMode,
		&w.Run.ID, &w.Run.Status, &w.State.ID, &w.State.Serial, &w.State.CreatedAt, &w.Inspected.ID, &w.Inspected.Serial, &w.Inspected.CreatedAt,
		&w.GrantsKnown, &w.TriggersKnown, &w.ReadsKnown, &w.Gone, &w.Revision, &w.NoProjectSharing,
	}
}

// row is a stored workspace without its edges, and the bookkeeping of its facts.
type row struct {
	topology.Workspace
	askState bool
	writing  bool
	versions map[Fact]Ticket
	baseline map[Fact]bool
}

// accepts reports whether a read that began at ticket may store this fact: newer wins.
func (r *row) accepts(fact Fact, ticket Ticket) bool {
	held := r.writing && (fact == FactSettings || fact == FactGrants)
	return !held && r.versions[fact] < ticket
}

// rows loads those of the workspaces that are stored, by id.
func (tx *orgTx) rows(ctx context.Context, ids ...string) (map[string]*row, error) {
	list, err := collect(ctx, tx, func(scanner pgx.CollectableRow) (*row, error) {
		r := &row{versions: map[Fact]Ticket{}, baseline: map[Fact]bool{}}
		var facts []int16
		var versions []int64
		var baseline []bool
		err := scanner.Scan(append(workspaceFields(&r.Workspace), &r.askState, &r.writing, &facts, &versions, &baseline)...)
		for i, fact := range facts {
			r.versions[Fact(fact)], r.baseline[Fact(fact)] = Ticket(versions[i]), baseline[i]
		}
		return r, err
	}, `
		SELECT `+workspaceColumns+`, ask_state, writing, facts, versions, baselines FROM workspaces w, LATERAL (
			SELECT array_agg(fact) facts, array_agg(version) versions, array_agg(baseline) baselines
			FROM readings WHERE workspace_id = w.id AND org = w.org
		) r WHERE org = $1 AND id = ANY($2)`, tx.org, ids)
	rows := make(map[string]*row, len(list))
	for _, r := range list {
		rows[r.ID] = r
	}
	return rows, err
}

// row loads a workspace that is known to be stored: none is ever deleted.
func (tx *orgTx) row(ctx context.Context, id string) (*row, error) {
	rows, err := tx.rows(ctx, id)
	if err == nil && rows[id] == nil {
		err = fmt.Errorf("workspace %s is not stored", id)
	}
	return rows[id], err
}

// put writes a workspace at the transaction's revision.
func (tx *orgTx) put(batch *pgx.Batch, r *row) {
	r.Revision = tx.move()
	w := r.Workspace
	w.FormerNames, w.Tags = orEmpty(w.FormerNames), orEmpty(w.Tags)
	const values = `$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25`
	batch.Queue(`
		INSERT INTO workspaces (`+workspaceColumns+`, ask_state, org) VALUES (`+values+`, $26)
		ON CONFLICT (id, org) DO UPDATE SET (`+workspaceColumns+`, ask_state) = (`+values+`)`,
		append(workspaceFields(&w), r.askState, tx.org)...)
}

// touch gives a workspace the transaction's revision, so that graphs load it again.
func (tx *orgTx) touch(batch *pgx.Batch, id string) {
	batch.Queue(`UPDATE workspaces SET revision = $3 WHERE org = $1 AND id = $2`, tx.org, id, tx.move())
}

// addReadings gives workspaces a reading for each kind of fact that the organization reads and they lack.
// All workspaces are meant if ids is nil.
func (tx *orgTx) addReadings(batch *pgx.Batch, ids []string, baseline bool) {
	facts := []Fact{FactSettings, FactGrants}
	if tx.readState {
		facts = append(facts, FactState)
	}
	if tx.readTriggers {
		facts = append(facts, FactTriggers)
	}
	batch.Queue(`
		INSERT INTO readings (org, workspace_id, fact, baseline)
		SELECT $1, id, fact, $4 FROM unnest(coalesce($2, array(SELECT id FROM workspaces WHERE org = $1))) id, unnest($3::smallint[]) fact
		ON CONFLICT DO NOTHING`, tx.org, ids, facts, baseline)
}
