package web_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestPagesNameNoParameterAndNoIDWhenWorkspacesVanish(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "db", "old")
	weir, admin := startOn(t, sim, nil)
	id := sim.ID("old")
	done := admin.open("~/plan?action=set_sharing&producer=net&sharing=explicit&consumers=name:old").press("apply").once("Applied.")

	sim.Hide(sim.Token, "app", "db", "old")
	weir.Post("~/sync", nil).Want(202)
	overview := admin.open("~/overview").once("Confirm that they are gone")
	if banners := overview.all(`(?s)class="banner danger">(.*?)</p>`); len(banners) != 1 {
		t.Errorf("the failing sync has the banners %q", banners)
	} else if text := (sheet{html: banners[0]}).text(); !strings.Contains(text, "confirm that on the Overview page") || strings.Contains(text, "confirm_missing") {
		t.Errorf("the banner says %q", text)
	}

	if sync := weir.Get("~").JSON("sync"); !sync.Get("needs_confirmation").Bool() || !strings.Contains(sync.Get("error").String(), "confirm_missing=true") {
		t.Errorf("the API says %s", sync)
	}

	weir.Post("~/sync?confirm_missing=true", nil).Want(202)
	admin.open("~/overview").once("1 workspace.").shows(200, "!Confirm that they are gone")
	admin.open(done.path).shows(200, "Consumers: old", "!"+id)
	admin.open("~/history?workspace="+id).shows(200, "Workspace: old", "!"+id)
}
