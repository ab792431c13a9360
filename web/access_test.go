package web_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
)

func TestATokenIsShownOnceAndRevoked(t *testing.T) {
	weir, admin := startSmall(t, nil)
	form := admin.open("/access").shows(200, "No tokens yet")
	fields := []string{"name", "payments-ci", "days", "30", "role", "viewer", "org", "*", "scope", ""}
	more := form.press("more", fields...).shows(200, "No tokens yet")
	if rows := more.all(`name="(role)"`); len(rows) != 2 {
		t.Fatalf("the form has %d roles, want 2", len(rows))
	}

	fields = append(fields, "role", "editor", "org", "acme", "scope")
	wrong := more.press("create", slices.Concat(fields, []string{"sharing:global"})...).shows(422, "a scope cannot use sharing:")
	if kept := wrong.all(`name="(?:name|scope)" value="([^"]+)"`); !slices.Equal(kept, []string{"payments-ci", "sharing:global"}) {
		t.Errorf("the refused form holds %q", kept)
	}
	form.press("create", "name", "x", "days", "0").shows(422, "expires in 1 to")

	secret := wrong.press("create", append(fields, "project:data")...).shows(200, "cannot show it again").all(`id="secret">([^<]+)`)[0]
	weir.As(secret).Put("~/workspaces/db/consumers/new?propose=true&reason=Test", nil).Want(http.StatusAccepted)
	list := admin.open("/access").shows(200, "viewer of all organizations", "editor of acme project:data", "last used", "!"+secret)

	list.press("revoke").shows(200, "The token is revoked", "No tokens yet")
	weir.As(secret).Get("~").Want(http.StatusUnauthorized)
	admin.open("/access/events").shows(200, "Token created payments-ci", "Token revoked payments-ci", "!"+secret)
}

func TestARoleIsBoundAndRemoved(t *testing.T) {
	weir, admin := startSmall(t, nil)
	form := admin.open("/access/bindings").shows(200, "No role bindings yet", "which is not set up")
	role := []string{"role", "editor", "org", "acme", "scope", "project:data", "subject", "data-team", "kind"}
	form.press("create", append(role, "email")...).shows(422, "is not a valid email address")
	list := form.press("create", append(role, "group")...).shows(200, "The role is bound", "group data-team editor of acme project:data")
	list.press("remove").shows(200, "The binding is removed", "No role bindings yet")

	for _, path := range []string{"/access", "/access/bindings", "/access/events"} {
		admin.as(weir, rights.Admin, "").open(path).shows(403, "all organizations (*)", "!data-team")
	}
}
