package workspaces_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
	"github.com/weir/weir/internal/testkit/topologytest"
)

func recordScan(weir *apptest.Weir, workspace string, facts ...string) {
	weir.Put("~/workspaces/"+workspace+"/scan", topologytest.Code(facts...)).Want(http.StatusOK)
}

func TestPagesShowWhatScansKnowAndWhatTheyLack(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "jobs")
	sim.Add(hcpsim.Workspace{Name: "net", Sharing: hcpsim.Global}, hcpsim.Workspace{Name: "web", Repository: "acme/shop", WorkingDirectory: "live/web"})
	weir, admin := pagetest.StartOn(t, sim, func(cfg *app.Config) { cfg.ReadState = false })
	admin.Open("~/workspaces/net").Shows(200, "no code was scanned", "Its outputs are unknown", "weir scan --workspace net", "!Narrow to its readers").
		Follow("See how to supply that").Shows(200, "Reads unknown 4", "Its code is in acme/shop/live/web", "WEIR_READ_STATE=true")

	recordScan(weir, "net", "output vpc_id", "output spare", "output <b>")
	recordScan(weir, "app", "net.vpc_id?", "net.gone")
	recordScan(weir, "jobs", "net", "incomplete")
	page := admin.Open("~/workspaces/net").Shows(200, "!no code was scanned", "Narrow to its readers", "code at 0123456", "<b>",
		"spare main.tf:2 no known user", "gone not declared app at main.tf:2", "app at main.tf:1 optional", "not all known: jobs")
	if links := page.All(`class="source" href="([^"]*)"`); !slices.Contains(links, "https://git.example.com/acme/infra/blob/0123456789abcdef/main.tf#L2") {
		t.Errorf("no link leads to the line: %v", links)
	}
	admin.Open("~/workspaces/net?output=spare").Shows(200, "Impact of spare 1", "may use it, because its scan is incomplete")
	admin.Open("~/findings").Shows(200, "Open the line")

	sim.SetState("app", hcpsim.State{Age: -time.Second})
	weir.Post("~/workspaces/app/refresh", nil).Want(http.StatusOK)
	admin.Open("~/evidence").Shows(200, "Reads unknown 3", "module.outside main.tf:2 The module is not installed.", "possibly behind")
	admin.Open("~/workspaces/app").Shows(200, "Scan no proof", "from a checkout of acme/infra", "was applied since")
	admin.Open("~/workspaces/net").Shows(200, "Scan proof")
}

func TestPagesSayWhichOfCodeAndStateHasARead(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "old", "new")
	sim.SetReads("app", "old")
	weir, admin := pagetest.StartOn(t, sim, nil)
	recordScan(weir, "app", "new")
	for _, path := range []string{"~/evidence", "~/workspaces/app"} {
		admin.Open(path).Shows(200, "The code has this read and the state does not", "The state has this read and the scanned code does not")
	}
}
