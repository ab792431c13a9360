package api_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func repeated(item string, n int) string { return strings.Repeat(item+",", n-1) + item }

func TestBodiesPastALimitAreRefusedByName(t *testing.T) {
	t.Parallel()
	c := start(t)
	const step = `{"action":"grant","producer":"net","consumer":"web"}`
	for _, bad := range []struct {
		line, body string
		status     int
		saying     string
	}{
		{"POST ~/changes", `{"steps":[` + repeated("1", 500_000) + `]}`, 422, "body.steps[0]: expected object"},
		{"POST ~/changes", `{"steps":[{"consumers":[` + repeated("null", 200) + `]}]}`, 422, "body.steps[0].consumers[0]: expected string"},
		{"POST ~/changes", `{"stepz":[` + repeated("1", 200) + `]}`, 422, "body.stepz: there is no such field"},
		{"POST ~/changes", `{"steps":[` + repeated(step, plan.MaxSteps+5) + `]}`, 422, "10005 steps"},
		{"POST ~/changes", `{"steps":[{"before":[` + repeated("1", 500_000) + `]}]}`, 422, "more than 500000 values"},
		{"POST ~/changes", `{"steps":[{"before":` + strings.Repeat("[", 20) + strings.Repeat("]", 20) + `}]}`, 422, "nested"},
		{"POST /tokens", `{"roles":[` + repeated("{}", plan.MaxSteps+1) + `]}`, 422, "body.roles holds more than"},
		{"POST ~/changes", `{"steps":[],"reason":"` + strings.Repeat("x", httpguard.MaxBody) + `"}`, 413, "1 MiB"},
		{"POST ~/rules/apply", strings.Repeat("x", httpguard.MaxBody+1), 413, "1 MiB"},
		{"POST ~/changes", `{"steps":["` + strings.Repeat("x", 16<<20) + `"]}`, 413, "16 MiB"},
	} {
		if status, text := c.send(bad.line, "application/json", bad.body); status != bad.status || !strings.Contains(text, bad.saying) {
			t.Errorf("%s %.60s: got %d %.400s, want %d saying %q", bad.line, bad.body, status, text, bad.status, bad.saying)
		}
	}
	c.wantNoWrites()
}

func TestAsManyStepsAsAPlanHoldsFitInOneRequest(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web")})
	name := strings.Repeat("r", 100)
	source := fmt.Sprintf("share %q {\nproducers { names = [\"net\"] }\nconsumers { names = [\"app\"] }\n}\n", name)
	// Repeats of a step count toward the size, and are applied once.
	steps := func(consumer string) []object {
		list := make([]object, plan.MaxSteps)
		for i := range list {
			list[i] = object{"action": "grant", "producer": "net", "consumer": consumer, "rule": name}
		}
		return list
	}
	w.Post("~/rules/apply", object{"source": source, "steps": steps("app")}).Want(http.StatusOK)
	w.Post("~/changes", object{"steps": steps("web")}).Want(http.StatusOK)
	apptest.Equal(t, "consumers", w.Sim.Consumers("net"), "app", "web")
}

func TestTheHistoryCSVHoldsEveryEventOnceAcrossBatches(t *testing.T) {
	t.Parallel()
	const events = 4500
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net")})
	db := must(pgx.Connect(t.Context(), w.DatabaseURL))
	defer db.Close(t.Context())
	must(db.Exec(t.Context(), `
		INSERT INTO events (org, action, source, actor, producer_id, producer_name, consumer_id, consumer_name, before, after, change_id, reason, approver)
		SELECT 'acme', 'grant_added', 'weir', n, '', '', '', '', '', '', '', '', '' FROM generate_series(1, $1::int) n`, events))

	reply := w.Get("~/events?format=csv&action=grant_added").Want(http.StatusOK)
	rows := must(csv.NewReader(strings.NewReader(string(reply.Body))).ReadAll())[1:]
	if len(rows) != events || reply.Header.Get("Content-Length") != "" {
		t.Fatalf("got %d rows, with the headers %v", len(rows), reply.Header)
	}
	for i, row := range rows {
		if row[3] != fmt.Sprint(events-i) {
			t.Fatalf("row %d is %q", i, row)
		}
	}
}

func TestEveryCallerGets503WhilePostgresIsDown(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Private(t)
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net", "app"), DatabaseURL: postgres.URL})
	postgres.Stop()
	for _, reply := range []*apptest.Reply{
		w.Get("/api/v1/orgs"), w.Get("~/workspaces"), w.Get("~/events?format=csv"), w.Get("/api/v1/tokens"),
		w.Put("~/workspaces/net/consumers/app", nil), w.As("weir_any").Get("/api/v1/orgs"),
	} {
		if code := reply.Want(http.StatusServiceUnavailable).Code(); code != "database_unavailable" {
			t.Errorf("got the code %s", code)
		}
	}
	w.Get("/orgs/acme/workspaces").Want(http.StatusServiceUnavailable)
}

func TestAFormWithTextThatCannotBeStoredIsRefused(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, hcpsim.Options{}, "net")})
	for _, path := range []string{"/access", "/access/bindings", "/orgs/acme/plan", "/orgs/acme/webhooks", "/signin"} {
		for _, id := range []string{"%00", "%ff", "%zz"} {
			req := must(http.NewRequestWithContext(t.Context(), http.MethodPost, must(url.JoinPath(w.URL, path)), strings.NewReader("do=revoke&id="+id)))
			req.Header = http.Header{"Authorization": {"Bearer " + w.Token}, "Content-Type": {"application/x-www-form-urlencoded"}}
			reply, err := http.DefaultClient.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			text := string(must(io.ReadAll(reply.Body)))
			if reply.Body.Close(); reply.StatusCode != http.StatusBadRequest || !strings.Contains(text, "NUL") {
				t.Errorf("%s with the id %s: got %d %.200s", path, id, reply.StatusCode, text)
			}
		}
	}
}
