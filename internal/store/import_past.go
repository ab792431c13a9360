package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
)

// Era is an organization as it stood from one moment until the next era, and the events that began it.
type Era struct {
	Since  time.Time
	Graph  *topology.Graph
	Events []topology.Event
}

// ImportPast gives the demo's organization a past. The eras come oldest first, and the last is the present.
func (s *Store) ImportPast(ctx context.Context, org string, eras []Era) error {
	first, last := eras[0], eras[len(eras)-1]
	var workspaces, grants, exposure [][]any
	for i, era := range eras {
		counted := past.ExposureOf(era.Graph, era.Since)
		exposure = append(exposure, []any{org, counted.Day, counted.Allowed, counted.Seen})
		if i == len(eras)-1 {
			break
		}
		for _, w := range era.Graph.Workspaces() {
			workspaces = append(workspaces,
				[]any{org, w.ID, w.Name, w.Project.ID, w.Project.Name, w.Sharing, true, orEmpty(w.Tags), true, era.Since, eras[i+1].Since, w.ExecutionMode})
			for _, g := range w.Grants {
				grants = append(grants, []any{org, w.ID, g.ConsumerID, g.FirstSeen, "", "", era.Since, eras[i+1].Since})
			}
		}
	}
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		var batch pgx.Batch
		batch.Queue(`UPDATE organizations SET recorded_since = $2 WHERE name = $1`, org, first.Since)
		for _, table := range []string{"workspace_spans", "grant_spans"} {
			batch.Queue(`DELETE FROM `+table+` WHERE org = $1 AND until <> 'infinity'`, org)
			batch.Queue(`UPDATE `+table+` SET since = $2 WHERE org = $1`, org, last.Since)
		}
		batch.Queue(`UPDATE team_spans SET since = $2 WHERE org = $1 AND until = 'infinity'`, org, first.Since)
		for _, w := range last.Graph.Workspaces() {
			tx.touch(&batch, w.ID)
			for _, g := range w.Grants {
				for _, table := range []string{"grants", "grant_spans"} {
					batch.Queue(`UPDATE `+table+` SET first_seen = $4 WHERE org = $1 AND producer_id = $2 AND consumer_id = $3`, org, w.ID, g.ConsumerID, g.FirstSeen)
				}
			}
		}
		for table, rows := range map[string][][]any{"workspace_spans": workspaces, "grant_spans": grants, "exposure": exposure} {
			for _, row := range rows {
				batch.Queue(`INSERT INTO `+table+` VALUES (`+make(columns, len(row)).placeholders()+`)`, row...)
			}
		}
		tx.requireCatchUp()
		err := tx.send(ctx, &batch)
		// Not through record: these are not news, and must raise no incident.
		for i := 0; err == nil && i < len(eras); i++ {
			err = addEvents(ctx, tx, org, eras[i].Events...)
		}
		return err
	})
}
