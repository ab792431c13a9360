package web_test

import (
	"bufio"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
)

func TestLiveStreamAnnouncesChangesWhileItsCredentialsHold(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: netAndApp(t)})
	token := w.Post("/api/v1/tokens", map[string]any{"name": "wall", "roles": []any{map[string]string{"role": "viewer", "org": "acme"}}})

	reply := fetch(t, w.As(token.JSON("secret").String()), "GET", "/orgs/acme/live")
	defer reply.Body.Close()
	if media := reply.Header.Get("Content-Type"); media != "text/event-stream" {
		t.Fatalf("status %d, type %q", reply.StatusCode, media)
	}
	lines := bufio.NewScanner(reply.Body)
	// heard reads until it has met these events, or the stream ends.
	heard := func(events ...string) bool {
		missing := map[string]bool{}
		for _, event := range events {
			missing[event] = true
		}
		for len(missing) > 0 && lines.Scan() {
			delete(missing, strings.TrimPrefix(lines.Text(), "event: "))
		}
		return len(missing) == 0
	}
	if !heard("hello") {
		t.Fatal("the stream ended without a greeting")
	}
	w.Put("~/workspaces/net/consumers/app", nil).Want(200)
	if !heard("graph", "change") {
		t.Fatal("the stream ended without announcing the grant")
	}

	w.Delete("/api/v1/tokens/" + token.JSON("id").String()).Want(204)
	w.Sync()
	if heard("sync") {
		t.Error("a revoked token heard of a later sync")
	}
}
