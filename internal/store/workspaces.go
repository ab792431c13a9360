package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
)

// workspaceColumns serves both scanning and writing.
func workspaceColumns(w *topology.Workspace) columns {
	return columns{
		{"id", &w.ID}, {"name", &w.Name}, {"former_names", &w.FormerNames}, {"gone", &w.Gone}, {"revision", &w.Revision},
		{"project_id", &w.Project.ID}, {"project_name", &w.Project.Name},
		{"sharing", &w.Sharing}, {"no_project_sharing", &w.NoProjectSharing},
		{"tags", &w.Tags}, {"bindings_known", &w.BindingsKnown},
		{"execution_mode", &w.ExecutionMode}, {"own_execution_mode", &w.OwnExecutionMode},
		{"auto_apply", &w.AutoApply}, {"assessments", &w.Assessments},
		{"no_speculative_plans", &w.NoSpeculativePlans},
		{"repository", &w.Repository}, {"repository_url", &w.RepositoryURL}, {"working_directory", &w.WorkingDirectory},
		{"branch", &w.Branch}, {"follows_tags", &w.FollowsTags}, {"code", &w.Code}, {"code_fault", &w.CodeFault},
		{"run_id", &w.Run.ID}, {"run_status", &w.Run.Status},
		{"run_plan_began", &w.Run.PlanBegan}, {"run_partial", &w.Run.Partial}, {"run_destroy", &w.Run.Destroy},
		{"planned", &w.Planned}, {"outputs", &w.Outputs},
		{"state_id", &w.State.ID}, {"state_serial", &w.State.Serial}, {"state_at", &w.State.CreatedAt},
		{"state_commit", &w.State.Commit}, {"state_run_id", &w.State.RunID}, {"state_types", &w.State.Types}, {"ask_state", &w.AskState},
		{"inspected_id", &w.Inspected.ID}, {"inspected_serial", &w.Inspected.Serial}, {"inspected_at", &w.Inspected.CreatedAt},
		{"grants_known", &w.GrantsKnown}, {"triggers_known", &w.TriggersKnown}, {"reads_known", &w.ReadsKnown},
	}
}

// row is a stored workspace without its edges, and the bookkeeping of its facts.
type row struct {
	mirror.Known
	writing  bool
	versions map[Fact]Ticket
	baseline map[Fact]bool
}

// accepts reports whether a fetch that began at ticket may store this fact: newer wins.
func (r *row) accepts(fact Fact, ticket Ticket) bool {
	held := r.writing && (fact == FactSettings || fact == FactGrants)
	return !held && r.versions[fact] < ticket
}

// rows loads those of the workspaces that are stored, by id.
func (tx *orgTx) rows(ctx context.Context, ids ...string) (map[string]*row, error) {
	var (
		facts     []int16
		versions  []int64
		baselines []bool
	)
	columnsOf := func(r *row) columns {
		return append(workspaceColumns(&r.Workspace), columns{
			{"writing", &r.writing}, {"facts", &facts}, {"versions", &versions}, {"baselines", &baselines},
		}...)
	}
	list, err := collect(ctx, tx, func(scanner pgx.CollectableRow) (*row, error) {
		r := &row{versions: map[Fact]Ticket{}, baseline: map[Fact]bool{}}
		if err := scanner.Scan(columnsOf(r).fields()...); err != nil {
			return nil, err
		}
		for i, fact := range facts {
			r.versions[Fact(fact)], r.baseline[Fact(fact)] = Ticket(versions[i]), baselines[i]
		}
		return r, nil
	}, `
		SELECT `+columnsOf(&row{}).names()+` FROM workspaces w, LATERAL (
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
	r.Revision = tx.bumpRevision()
	w := r.Workspace
	if tx.written == nil {
		tx.written = map[string]topology.Workspace{}
	}
	tx.written[w.ID] = w
	w.FormerNames, w.Tags = orEmpty(w.FormerNames), orEmpty(w.Tags)
	stored := append(workspaceColumns(&w), columns{{"org", tx.org}}...)
	batch.Queue(stored.insert("workspaces")+` ON CONFLICT (id, org) DO UPDATE SET (`+stored.names()+`) = (`+stored.placeholders()+`)`,
		stored.fields()...)
}

// touch gives a workspace the transaction's revision, so that graphs load it again.
func (tx *orgTx) touch(batch *pgx.Batch, id string) {
	batch.Queue(`UPDATE workspaces SET revision = $3 WHERE org = $1 AND id = $2`, tx.org, id, tx.bumpRevision())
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
	if tx.readCode {
		facts = append(facts, FactCode)
	}
	batch.Queue(`
		INSERT INTO readings (org, workspace_id, fact, baseline)
		SELECT $1, id, fact, $4 FROM unnest(coalesce($2, array(SELECT id FROM workspaces WHERE org = $1))) id, unnest($3::smallint[]) fact
		ON CONFLICT DO NOTHING`, tx.org, ids, facts, baseline)
}
