package web_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestPagesNameNoParameterAndNoIDWhenWorkspacesVanish(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "db", "old")
	weir, admin := pagetest.StartOn(t, sim, nil)
	id := sim.ID("old")
	done := admin.Open("~/plan?action=set_sharing&producer=net&sharing=explicit&consumers=name:old").Press("apply").Once("Applied.")

	sim.Hide(sim.Token, "app", "db", "old")
	weir.Post("~/sync", nil).Want(202)
	overview := admin.Open("~/overview").Once("Confirm that they are gone")
	if banners := overview.All(`(?s)class="banner danger">(.*?)</p>`); len(banners) != 1 {
		t.Errorf("the failing sync has the banners %q", banners)
	} else if text := pagetest.Text(banners[0]); !strings.Contains(text, "confirm that on the Overview page") || strings.Contains(text, "confirm_missing") {
		t.Errorf("the banner says %q", text)
	}

	if sync := weir.Get("~").JSON("sync"); !sync.Get("needs_confirmation").Bool() || !strings.Contains(sync.Get("error").String(), "confirm_missing=true") {
		t.Errorf("the API says %s", sync)
	}

	weir.Post("~/sync?confirm_missing=true", nil).Want(202)
	admin.Open("~/overview").Once("1 workspace.").Shows(200, "!Confirm that they are gone")
	admin.Open(done.Path).Shows(200, "Consumers: old", "!"+id)
	admin.Open("~/history?workspace="+id).Shows(200, "Workspace: old", "!"+id)
}
