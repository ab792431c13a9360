package program

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

// runToken runs `weir token` with one setting, and returns its standard output and error.
func runToken(t *testing.T, setting string, succeeds bool, args ...string) (string, string) {
	t.Helper()
	var stderr strings.Builder
	cmd := apptest.Command(t, append([]string{"token"}, args...)...)
	cmd.Env, cmd.Stderr = append(cmd.Env, setting), &stderr
	stdout, err := cmd.Output()
	if (err == nil) != succeeds {
		t.Fatalf("weir token %s: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), stderr.String()
}

func TestTokenOnTheBuiltInDatabase(t *testing.T) {
	t.Parallel()
	dir := "WEIR_DATA_DIR=" + pgtest.Dir(t)
	early, note := runToken(t, dir, true, "create")
	if !strings.Contains(note, "admin of *") || !strings.Contains(note, "No server has synced") || strings.Contains(note, early) {
		t.Errorf("it says %q", note)
	}

	weir := apptest.Exec(t, apptest.Options{}, dir, "DATABASE_URL=")
	late, _ := runToken(t, dir, true, "create", "--name=ci", "--role=editor", "--org=acme", "--scope=project:payments", "--expires-in-days=1")
	if scope := weir.As(late).Get("/api/v1/me").JSON("roles.0.scope").String(); scope != "project:payments" {
		t.Errorf("the scope is %q", scope)
	}
	id := weir.As(early).Get("/api/v1/tokens").Want(http.StatusOK).JSON("items.0.id").String()
	runToken(t, dir, true, "revoke", id)
	weir.As(late).Get("/api/v1/me").Want(http.StatusUnauthorized)
	if actors := weir.Get("/api/v1/events").Strings("items.#.actor"); strings.Count(strings.Join(actors, ","), "command line") != 3 {
		t.Errorf("the actors in history are %q", actors)
	}

	weir.Stop()
	list, note := runToken(t, dir, true, "list")
	if !strings.Contains(list, "recovery") || strings.Contains(list, id) || strings.Contains(list, early) || note != "" {
		t.Errorf("the list is\n%s\n%s", list, note)
	}
}

func TestTokenRefusesBadInput(t *testing.T) {
	t.Parallel()
	database := "DATABASE_URL=" + pgtest.URL(t)
	for args, want := range map[string]string{
		"create --role=owner": "viewer, reporter, editor or admin", "create --scope=project:a": "Only an editor",
		"create --expires-in-days=0": "from 1 to", "revoke tok-never": "no token with that id",
	} {
		if out, said := runToken(t, database, false, strings.Fields(args)...); out != "" || !strings.Contains(said, want) {
			t.Errorf("%s: got %q and %q, want %q", args, out, said, want)
		}
	}
}
