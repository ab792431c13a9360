package api_test

import (
	"bytes"
	"net/http"
	"testing"
	"time"
)

func TestTokens(t *testing.T) {
	t.Parallel()
	c := start(t)
	made := c.do("POST /tokens", object{
		"name": "ci", "roles": []object{{"role": "editor", "org": "acme", "scope": "project:payments"}}, "expires_in_days": 7,
	}, http.StatusCreated).has("last_used_at", "null")
	if life := made.JSON("expires_at").Time().Sub(made.JSON("created_at").Time()); life.Round(time.Hour) != 7*24*time.Hour {
		t.Errorf("it lasts %s", life)
	}
	ci := c
	ci.as = c.as.As(made.text("secret"))
	ci.do("PUT ~/workspaces/app/consumers/web", nil, http.StatusOK).has("author", `"ci"`)
	if list := c.get("/tokens"); list.text("items.0.last_used_at") == "" || bytes.Contains(list.Body, []byte(made.text("secret"))) {
		t.Errorf("the list is %s", list.Body)
	}

	c.do("DELETE /tokens/"+made.text("id"), nil, http.StatusNoContent)
	c.refused("DELETE /tokens/"+made.text("id"), nil, http.StatusNotFound, "token_not_found", "")
	if r := ci.refused("GET /me", nil, http.StatusUnauthorized, "unauthenticated", "revoked"); r.Header.Get("WWW-Authenticate") == "" {
		t.Error("a 401 has no challenge")
	}
	c.get("/events").has("items.#.[action,actor]", `[["token_revoked","admin"],["token_created","admin"]]`)
	if rows := c.get("/events?format=csv&action=token_created").rows(); len(rows) != 1 {
		t.Errorf("the CSV has %q", rows)
	}
}

func TestBindings(t *testing.T) {
	t.Parallel()
	c := start(t)
	binding := object{"group": "payments", "role": "editor", "org": "acme", "scope": "project:payments"}
	id := c.do("POST /bindings", binding, http.StatusCreated).text("id")
	c.refused("POST /bindings", binding, http.StatusConflict, "binding_exists", "")
	c.do("POST /bindings", object{"email": "Dev@example.com", "group": nil, "role": "viewer", "org": "*"}, http.StatusCreated)
	c.get("/bindings").has("items.#.[group,email,role,org]", `[[null,"dev@example.com","viewer","*"],["payments",null,"editor","acme"]]`)

	c.do("DELETE /bindings/"+id, nil, http.StatusNoContent)
	c.refused("DELETE /bindings/"+id, nil, http.StatusNotFound, "binding_not_found", "")
	c.get("/events").has("items.#.action", `["binding_removed","binding_created","binding_created"]`)
}
