package admin_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestATokenIsShownOnceAndRevoked(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	form := admin.Open("/access").Shows(200, "No tokens yet")
	fields := []string{"name", "payments-ci", "days", "30", "role", "viewer", "org", "*", "scope", ""}
	more := form.Press("more", fields...).Shows(200, "No tokens yet")
	if rows := more.All(`name="(role)"`); len(rows) != 2 {
		t.Fatalf("the form has %d roles, want 2", len(rows))
	}

	fields = append(fields, "role", "editor", "org", "acme", "scope")
	wrong := more.Press("create", slices.Concat(fields, []string{"sharing:global"})...).Shows(422, "a scope cannot use sharing:")
	if kept := wrong.All(`name="(?:name|scope)" value="([^"]+)"`); !slices.Equal(kept, []string{"payments-ci", "sharing:global"}) {
		t.Errorf("the refused form holds %q", kept)
	}
	form.Press("create", "name", "x", "days", "0").Shows(422, "expires in 1 to")

	secret := wrong.Press("create", append(fields, "project:data")...).Shows(200, "cannot show it again").All(`id="secret">([^<]+)`)[0]
	weir.As(secret).Put("~/workspaces/db/consumers/new?propose=true&reason=Test", nil).Want(http.StatusAccepted)
	list := admin.Open("/access").Shows(200, "viewer of all organizations", "editor of acme project:data", "last used", "!"+secret)

	list.Press("revoke").Shows(200, "The token is revoked", "No tokens yet")
	weir.As(secret).Get("~").Want(http.StatusUnauthorized)
	admin.Open("/access/events").Shows(200, "Token created payments-ci", "Token revoked payments-ci", "!"+secret)
}

func TestARoleIsBoundAndRemoved(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	form := admin.Open("/access/bindings").Shows(200, "No role bindings yet", "which is not set up")
	role := []string{"role", "editor", "org", "acme", "scope", "project:data", "subject", "data-team", "kind"}
	form.Press("create", append(role, "email")...).Shows(422, "is not a valid email address")
	list := form.Press("create", append(role, "group")...).Shows(200, "The role is bound", "group data-team editor of acme project:data")
	list.Press("remove").Shows(200, "The binding is removed", "No role bindings yet")

	for _, path := range []string{"/access", "/access/bindings", "/access/events"} {
		admin.As(weir, rights.Admin, "").Open(path).Shows(403, "all organizations (*)", "!data-team")
	}
}
