package overview_test

import (
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func TestOverviewChartsExposureFromTheDailyCounts(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	admin.Open("~/overview").Shows(200, "The chart starts tomorrow")
	apptest.Eventually(t, "the first count is a month old", func() bool {
		pgtest.Exec(t, weir.DatabaseURL, `UPDATE exposure SET day = day - 30`)
		return len(admin.Open("~/overview").All(`(Pairs that can read)`)) > 0
	})
	weir.Sim.SetSharing("net", "explicit")
	weir.Sync()
	admin.Open("~/overview").Shows(200, "Pairs that can read: 8 → 3", "Pairs that do: 2 → 1")
}
