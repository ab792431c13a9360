package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

const (
	// codeInterval is how soon an edited variable is noticed if no run follows it.
	codeInterval = time.Hour
	// summaryInterval is the wait for upstream to summarize a new state.
	summaryInterval = 5 * time.Second
	// codeBatch bounds the workspaces that one task reads, and so the cached scans that it holds in memory.
	codeBatch = 1000
)

// DueCode is the workspaces that wait, with equal urgency, for one archive to be read. Due has no WorkspaceID.
type DueCode struct {
	Due
	// Archive is the commit, or for an upload the configuration version. It is empty for workspaces that have no code.
	Archive string
}

// selectDueCode waits for the list like any background fetch, so that a download serves the workspaces of all its pages.
var selectDueCode = fmt.Sprintf(`
	SELECT r.org, r.workspace_id, r.wanted > 0 AS wanted, r.urgent, r.urgent AND r.awaited_until > now() AS awaited, r.due_at,
		coalesce(w.code->>'commit', w.code->>'id', '') AS archive
	FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org JOIN organizations o ON o.name = r.org
	WHERE r.fact = %d AND r.due_at <= now() AND o.active AND (r.urgent OR NOT o.halted AND o.list_wanted = 0)`, FactCode)

// DueCode lists the archives to be read, most pressing first.
func (l *Lease) DueCode(ctx context.Context) ([]DueCode, error) {
	return collect(ctx, l.pool, func(row pgx.CollectableRow) (due DueCode, err error) {
		due.Fact = FactCode
		err = row.Scan(&due.Org, &due.Wanted, &due.Urgent, &due.Awaited, &due.Archive)
		return due, err
	}, `
		SELECT org, wanted, urgent, awaited, archive FROM (`+selectDueCode+`) due
		GROUP BY 1, 2, 3, 4, 5 ORDER BY awaited DESC, urgent DESC, wanted DESC, min(due_at) LIMIT $1`, dueWindow)
}

// CodeToRead returns the workspaces that due stands for by now, and what the cache has of each, by id.
func (l *Lease) CodeToRead(ctx context.Context, due DueCode) (workspaces []topology.Workspace, cached map[string][]byte, err error) {
	cached = map[string][]byte{}
	workspaces, err = collect(ctx, l.pool, func(row pgx.CollectableRow) (w topology.Workspace, err error) {
		var content []byte
		err = row.Scan(append(workspaceColumns(&w).fields(), &content)...)
		cached[w.ID] = content
		return w, err
	}, `
		SELECT `+workspaceColumns(&topology.Workspace{}).names()+`, (SELECT content FROM code_cache c WHERE c.workspace_id = stored.id AND c.org = stored.org)
		FROM workspaces stored WHERE org = $1 AND id = ANY(array(
			SELECT workspace_id FROM (`+selectDueCode+`) due WHERE (org, wanted, urgent, archive) = ($1, $2, $3, $4) LIMIT $5))`,
		due.Org, due.Wanted, due.Urgent, due.Archive, codeBatch)
	return workspaces, cached, err
}

// CodeReading is what came of reading one workspace's code.
type CodeReading struct {
	// ConfigurationID is the version that was read. It is empty if the workspace has none.
	ConfigurationID string
	// Evidence is nil if there is no scan, and then Fault may say why.
	Evidence *topology.Evidence
	Fault    string
	// Soon says that another try in a few seconds may give more.
	Soon bool
	// Cached is nil to leave the cache as it is.
	Cached []byte
}

// SaveCode records the scan of a workspace's code, or why there is none, and sets the next reading.
func (l *Lease) SaveCode(ctx context.Context, due Due, ticket Ticket, reading CodeReading) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		r, err := tx.row(ctx, due.WorkspaceID)
		if err != nil {
			return err
		}
		if !r.accepts(FactCode, ticket) || r.Code.ID != reading.ConfigurationID {
			return ErrOvertaken
		}
		var batch pgx.Batch
		// An earlier fault goes first, as no scan from upstream is proof while one stands.
		if err := tx.setCodeFault(ctx, &batch, r, reading.Fault); err != nil {
			return err
		}
		if reading.Evidence != nil {
			if err := tx.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&reading.Evidence.At); err != nil {
				return err
			}
			_, _, err := tx.learn(ctx, &batch, r.ID, *reading.Evidence)
			if problem.Code(err) != "" {
				reading.Fault = err.Error()
				err = tx.setCodeFault(ctx, &batch, r, reading.Fault)
			}
			if err != nil {
				return err
			}
		}
		if reading.Cached != nil {
			batch.Queue(`INSERT INTO code_cache (org, workspace_id, content) VALUES ($1, $2, $3) ON CONFLICT (workspace_id, org) DO UPDATE SET content = $3`,
				tx.org, r.ID, string(reading.Cached))
		}
		switch {
		case reading.ConfigurationID == "":
			tx.markRead(&batch, FactCode, ticket, never, r.ID)
		case reading.Fault != "":
			tx.markFailed(&batch, due, ticket, reading.Fault, reading.Soon)
		case reading.Soon:
			tx.markRead(&batch, FactCode, ticket, summaryInterval, r.ID)
		default:
			tx.markRead(&batch, FactCode, ticket, codeInterval, r.ID)
		}
		return tx.send(ctx, &batch)
	})
}

func (tx *orgTx) setCodeFault(ctx context.Context, batch *pgx.Batch, r *row, fault string) error {
	if r.CodeFault == fault {
		return nil
	}
	r.CodeFault = fault
	tx.touch(batch, r.ID)
	_, err := tx.Exec(ctx, `UPDATE workspaces SET code_fault = $3 WHERE org = $1 AND id = $2`, tx.org, r.ID, fault)
	return err
}

// forgetCode keeps the scans and their reads. They stop being proof, as nothing would notice an edited variable.
func (tx *orgTx) forgetCode(batch *pgx.Batch) {
	batch.Queue(`UPDATE workspaces SET code_fault = CASE WHEN code ? 'id' THEN $2 ELSE '' END WHERE org = $1`,
		tx.org, "Weir no longer reads its code, as WEIR_READ_CODE was turned off.")
	batch.Queue(`DELETE FROM code_cache WHERE org = $1`, tx.org)
	batch.Queue(`DELETE FROM readings WHERE org = $1 AND fact = $2`, tx.org, FactCode)
}
