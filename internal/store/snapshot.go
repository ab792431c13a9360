package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
)

// Revisions looks an organization up by its name in any case.
func (s *Store) Revisions(ctx context.Context, org string) (mirror.Revisions, error) {
	var r mirror.Revisions
	err := s.pool.QueryRow(ctx, `
		SELECT name, revision, published_revision, (SELECT term FROM lease) FROM organizations WHERE lower(name) = lower($1) AND active`, org,
	).Scan(&r.Org, &r.Latest, &r.Published, &r.Term)
	if errors.Is(err, pgx.ErrNoRows) {
		err = orgNotFound(org)
	}
	return r, err
}

// Update loads the workspaces, gone ones too, that changed after revision since, each with all its facts.
func (s *Store) Update(ctx context.Context, org string, since int64) (organization.Update, error) {
	snap := organization.Update{Org: topology.Organization{Name: org}}
	err := s.snapshot(ctx, func(tx pgx.Tx) error {
		o := &snap.Org
		head := columns{
			{"revision", &o.Revision}, {"projects", &o.Projects}, {"listed_at IS NOT NULL", &o.Listed}, {"sees_all", &o.FullyVisible},
			{"read_state", &o.ReadState}, {"read_triggers", &o.ReadTriggers}, {"read_code", &o.ReadCode}, {"rules", &snap.Rules},
			{"read_teams", &snap.People.On},
		}
		err := tx.QueryRow(ctx, `SELECT `+head.names()+` FROM organizations WHERE name = $1`, org).Scan(head.fields()...)
		if err == nil && snap.People.On {
			snap.People, err = loadTeams(ctx, tx, `until = 'infinity' AND revision > $2`, org, since)
		}
		if err != nil {
			return err
		}
		snap.Workspaces, err = collect(ctx, tx, func(row pgx.CollectableRow) (*topology.Workspace, error) {
			w := &topology.Workspace{}
			return w, row.Scan(workspaceColumns(w).fields()...)
		}, `SELECT `+workspaceColumns(&topology.Workspace{}).names()+` FROM workspaces WHERE org = $1 AND revision > $2`,
			pgx.QueryExecModeDescribeExec, org, since)
		if err != nil || len(snap.Workspaces) == 0 {
			return err
		}
		return loadFacts(ctx, tx, org, snap.Workspaces)
	})
	return snap, err
}

func loadFacts(ctx context.Context, tx pgx.Tx, org string, workspaces []*topology.Workspace) error {
	byID := make(map[string]*topology.Workspace, len(workspaces))
	ids := make([]string, len(workspaces))
	for i, w := range workspaces {
		byID[w.ID], ids[i] = w, w.ID
	}
	// each scans a table's rows into fields, and hands add the workspace that the column owner names.
	each := func(table, owner string, fields columns, add func(*topology.Workspace)) error {
		// Planned anew each time, as ids may hold one workspace or all of them.
		rows, err := tx.Query(ctx, `SELECT `+owner+`, `+fields.names()+` FROM `+table+` WHERE org = $1 AND `+owner+` = ANY($2)`,
			pgx.QueryExecModeDescribeExec, org, ids)
		if err != nil {
			return err
		}
		var id string
		_, err = pgx.ForEachRow(rows, append([]any{&id}, fields.fields()...), func() error {
			add(byID[id])
			return nil
		})
		return err
	}
	var (
		g topology.Grant
		t topology.Trigger
		r topology.Read
		o topology.Ownership
		i topology.Incident
		s topology.Scan
	)
	return errors.Join(
		each("grants", "producer_id", columns{
			{"consumer_id", &g.ConsumerID}, {"first_seen", &g.FirstSeen}, {"change_id", &g.ChangeID}, {"rule", &g.Rule}, {"witnessed", &g.Witnessed},
			{"expires_at", &g.ExpiresAt}, {"ended_by", &g.EndedBy}, {"overdue", &g.Overdue},
		}, func(w *topology.Workspace) { w.Grants = append(w.Grants, g) }),
		each("triggers", "consumer_id", columns{{"producer_id", &t.ProducerID}, {"first_seen", &t.FirstSeen}},
			func(w *topology.Workspace) { w.Triggers = append(w.Triggers, t) }),
		each("reads", "consumer_id", readColumns(&r),
			func(w *topology.Workspace) { w.Reads = append(w.Reads, r) }),
		each("ownerships", "owner_id", ownershipColumns(&o),
			func(w *topology.Workspace) { w.Owns = append(w.Owns, o) }),
		// Decoding would otherwise reuse the lists of the row before.
		each("scans", "workspace_id", scanColumns(&s), func(w *topology.Workspace) { w.Scan, s = loadedScan(s), topology.Scan{} }),
		each("incidents", "producer_id", columns{
			{"kind", &i.Kind}, {"change_id", &i.ChangeID}, {"at", &i.At}, {"consumer_id", &i.ConsumerID}, {"granted", &i.Granted}, {"sharing", &i.Sharing},
		}, func(w *topology.Workspace) { w.Incidents = append(w.Incidents, i) }),
	)
}
