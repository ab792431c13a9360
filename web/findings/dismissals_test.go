package findings_test

import (
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

// dismiss dismisses the first finding that a query lists.
func dismiss(c apptest.Client, query, reason string) {
	id := c.Get("~/findings?status=all&" + query).Want(200).JSON("items.0.id").String()
	c.Post("~/findings/"+id+"/dismiss", map[string]string{"reason": reason}).Want(200)
}

func database(t *testing.T, weir *apptest.Weir) *pgx.Conn {
	t.Helper()
	db, err := pgx.Connect(t.Context(), weir.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close(t.Context()) })
	return db
}

func TestADismissalEndsWithItsFindingWhileNobodyLooks(t *testing.T) {
	sim := pagetest.SmallEstate(t)
	sim.Revoke("db", "app")
	weir, admin := pagetest.StartOn(t, sim, nil)
	dismiss(weir.Client, "severity=high", "Being fixed")
	editor := weir.NewToken(rights.Role{Name: rights.Editor, Org: "acme"})
	dismiss(editor, "severity=high", "Me too")
	admin.Open("~/findings?severity=HIGH&status=Dismissed").Shows(200, "Dismissed by admin", "Being fixed", "!Me too")
	admin.Open("~/history").Shows(200, `Me too token "editor of acme"`)
	admin.Open("~/findings?status=bogus").Shows(422, `Unknown status "bogus". Use one of: open, dismissed, all.`)

	weir.Put("~/workspaces/db/consumers/app", nil).Want(200)
	db := database(t, weir)
	apptest.Eventually(t, "the dismissal to end", func() bool {
		var n int
		return db.QueryRow(t.Context(), `SELECT count(*) FROM dismissals`).Scan(&n) == nil && n == 0
	})
	weir.Delete("~/workspaces/db/consumers/app?acknowledge=read_seen").Want(200)
	admin.Open("~/overview").Shows(200, "1 high")
}

func TestADismissedFindingComesBackWhenItLetsInManyMore(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	const open = "~/findings?kind=broad_sharing&select=name:net"
	dismiss(weir.Client, "kind=broad_sharing&select=name:net", "Few of us")
	admin.Open(open).Shows(200, "No finding matches")

	weir.Sim.AddWorkspaces("sixth")
	weir.Sync()
	admin.Open(open).Shows(200, "No finding matches")
	weir.Sim.AddNumbered("more", 4)
	weir.Sync()
	admin.Open(open).Once("10 can read it")
	admin.Open("~/history?action=finding_reopened").Shows(200, "It got worse: it let in 5 workspaces when it was dismissed, and now lets in 10.")
}

func TestADismissalOutlastsAStateThatCannotBeInspected(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	const dismissed = "~/findings?kind=grant_without_read&status=dismissed"
	dismiss(weir.Client, "kind=grant_without_read", "Read by hand")

	heal := weir.Sim.Fail(hcpsim.DownloadState, hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	weir.Sim.SetReads("old", "net")
	weir.Sync()
	admin.Open(dismissed).Once("No finding matches")
	heal()
	weir.Sync()
	admin.Open(dismissed).Once("Read by hand")
}
