package store_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

func TestAFirstListingGathersStatisticsAsItGrows(t *testing.T) {
	t.Parallel()
	leases, conn := lead(t)
	lease := <-leases
	must(t, lease.SaveOrganizations(t.Context(), []string{"acme"}, true, store.Reach{}))
	_, err := conn.Exec(t.Context(), `ALTER TABLE workspaces SET (autovacuum_enabled = false)`)
	must(t, err)

	for page := 1; page <= 17; page++ {
		ticket, err := lease.Ticket(t.Context())
		must(t, err)
		name := fmt.Sprint("ws-", page)
		seen := mirror.Sighting{Settings: topology.Settings{ID: name, Name: name, Sharing: topology.SharingExplicit}}
		must(t, lease.SavePage(t.Context(), "acme", ticket, page, []mirror.Sighting{seen}, 17))

		if want, checked := map[int]int{4: 4, 15: 4, 17: 16}[page]; checked {
			var counted int
			must(t, conn.QueryRow(t.Context(), `SELECT reltuples::int FROM pg_class WHERE oid = 'workspaces'::regclass`).Scan(&counted))
			if counted != want {
				t.Errorf("after page %d the planner knows of %d workspaces, want %d", page, counted, want)
			}
		}
	}
}
