package provider_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/topologytest"
)

func TestADestroyStopsWhileTheConsumersScanIsBehind(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net", "app"), Configure: func(c *app.Config) { c.ReadState = false }})
	m := newModule(t, "terraform", w.Client).with("TFC_WORKSPACE_NAME=net")
	m.code(grant("a", "net", "app"))
	m.apply(0)
	w.Put("~/workspaces/app/scan", topologytest.Code()).Want(http.StatusOK)
	w.Sim.SetState("app", hcpsim.State{Age: -time.Millisecond})
	w.Sync()

	m.code("")
	m.apply(1).says("The apply will stop here", "What the workspace app reads is unknown")
	wantConsumers(t, w, "net", "app")
	w.Put("~/workspaces/app/scan", topologytest.Code()).Want(http.StatusOK)
	m.apply(0).says("1 destroyed", "!Warning")
	wantConsumers(t, w, "net")
}
