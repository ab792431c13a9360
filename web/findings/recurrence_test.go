package findings_test

import (
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestADismissalDoesNotCoverANewBreakRightAfterAFix(t *testing.T) {
	for name, fixAndBreak := range map[string]func(*apptest.Weir){
		"by a grant": func(weir *apptest.Weir) {
			weir.Put("~/workspaces/db/consumers/app", nil).Want(200)
			weir.Delete("~/workspaces/db/consumers/app?acknowledge=read_seen").Want(200)
		},
		"by removing the read": func(weir *apptest.Weir) {
			for _, reads := range [][]string{{"net"}, {"net", "db"}} {
				weir.Sim.SetReads("app", reads...)
				weir.Post("~/workspaces/app/refresh", nil).Want(200)
			}
			weir.Sync()
		},
	} {
		t.Run(name, func(t *testing.T) {
			sim := pagetest.SmallEstate(t)
			sim.Revoke("db", "app")
			weir, admin := pagetest.StartOn(t, sim, nil)
			const denied = "~/findings?kind=read_without_grant"
			id := weir.Get(denied).JSON("items.0.id").String()
			dismiss(weir.Client, "kind=read_without_grant", "Being fixed")
			admin.Open("~/findings?dismissed="+id).Shows(200, "is dismissed")

			fixAndBreak(weir)

			apptest.Equal(t, "the open findings", weir.Get(denied).Strings("items.#.id"), id)
			admin.Open("~/findings?dismissed="+id).Shows(200, "!is dismissed")
		})
	}
}
