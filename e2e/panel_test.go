package e2e_test

import (
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestAPanelThatCannotBeLoadedSaysSo(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net", "app")})
	b := signedInAt(t, w.Client, "/orgs/acme?view=table")
	b.Wait(".graph-page[data-drawn]")
	b.ClickText("#twin-workspaces a", "net")
	b.See("#panel h2", "net")

	w.Stop()
	b.ClickText("#twin-workspaces a", "app")
	b.See("#panel", "Weir cannot be reached")
}
