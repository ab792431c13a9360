package monitor_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func start(t *testing.T) *apptest.Weir {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Add(
		hcpsim.Workspace{Name: "net"}, hcpsim.Workspace{Name: "dns"},
		hcpsim.Workspace{Name: "app", State: hcpsim.Reading("net")},
	)
	return apptest.Start(t, apptest.Options{Sim: sim})
}

// scrape returns each series' value under its name and labels.
func scrape(t *testing.T, w *apptest.Weir) map[string]float64 {
	t.Helper()
	values := map[string]float64{}
	for line := range strings.Lines(string(w.Get("/metrics").Want(http.StatusOK).Body)) {
		if i := strings.LastIndex(line, " "); !strings.HasPrefix(line, "#") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[i:]), 64)
			if err != nil {
				t.Fatal(err)
			}
			values[line[:i]] = value
		}
	}
	return values
}

func want(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for series, value := range want {
		if have, ok := got[series]; !ok || have != value {
			t.Errorf("%s is %v (present: %v), want %v", series, have, ok, value)
		}
	}
}

func TestScrapingTakesAViewerOfAllOrganizations(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.As("").Get("/metrics").Want(http.StatusUnauthorized)
	w.NewToken(rights.Role{Name: rights.Admin, Org: "acme"}).Get("/metrics").Want(http.StatusForbidden)
	w.NewToken(rights.Role{Name: rights.Viewer, Org: rights.AllOrgs}).Get("/metrics").Want(http.StatusOK)
}

func TestMetricsFollowWhatHappens(t *testing.T) {
	t.Parallel()
	w := start(t)
	const finding = `weir_findings{kind="read_without_grant",org="acme",severity="high"}`
	first := scrape(t, w)
	want(t, first, map[string]float64{
		`weir_database_up`: 1, `weir_upstream_lock_held`: 1, `weir_workspaces{org="acme"}`: 3, finding: 1,
		`weir_sync_failing{org="acme"}`: 0, `weir_upstream_throttled_total`: 0, `weir_webhook_deliveries_total{result="bad_signature"}`: 0,
	})
	if age := first[`weir_sync_age_seconds{org="acme"}`]; age <= 0 || age > 300 {
		t.Errorf("the sync is %v seconds old", age)
	}

	w.Sim.Fail(hcpsim.AddConsumers, 2, hcpsim.Status(http.StatusTooManyRequests))
	w.Put("~/workspaces/net/consumers/app", nil).Want(http.StatusOK)
	w.Put("~/workspaces/net/consumers/dns?propose=true&reason=Zones", nil).Want(http.StatusAccepted)
	w.Post("/webhooks/hcp", "{}").Want(http.StatusUnauthorized)
	w.Put("~/webhooks?select=name:dns", nil).Want(http.StatusAccepted)
	apptest.Eventually(t, "the webhook is installed", func() bool { return w.Get("~/webhooks").JSON("covered").Int() == 1 })
	w.Sim.Fail(hcpsim.ListTriggers.For("app"), hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	w.Sync()
	read := w.Sim.PauseBefore(hcpsim.ReadWorkspace.For("dns"))
	w.Sim.FinishRun("dns")
	hcpsimtest.Await(t, read)
	defer read.Release()

	want(t, scrape(t, w), map[string]float64{
		finding: 0,
		`weir_changes{org="acme",status="applied"}`:             1,
		`weir_changes{org="acme",status="proposed"}`:            1,
		`weir_changes{org="acme",status="failed"}`:              0,
		`weir_upstream_throttled_total`:                         2,
		`weir_upstream_requests_total{status="429"}`:            2,
		`weir_upstream_requests_total{status="403"}`:            1,
		`weir_sync_failed_reads{org="acme"}`:                    1,
		`weir_queue_depth{queue="refreshes"}`:                   1,
		`weir_queue_depth{queue="changes"}`:                     0,
		`weir_webhook_deliveries_total{result="accepted"}`:      1,
		`weir_webhook_deliveries_total{result="ignored"}`:       1,
		`weir_webhook_deliveries_total{result="bad_signature"}`: 1,

		`weir_http_request_duration_seconds_count{method="PUT",route="/api/v1/orgs/{org}/workspaces/{ws}/consumers/{consumer}",status="200"}`: 1,
	})
}

func TestCallersCannotAddLabels(t *testing.T) {
	t.Parallel()
	w := start(t)
	for _, path := range []string{"/made-up", "/api/v1/made-up", "/static/made-up", "~/workspaces/made-up", "/orgs/made-up"} {
		w.As("").Get(path)
		w.Get(path)
		w.Do("made-up", path, nil)
	}
	for series := range scrape(t, w) {
		if strings.Contains(series, "made-up") {
			t.Error(series)
		}
	}
}

func TestTheManualListsEveryMetric(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/guides/operations.md")
	if err != nil {
		t.Fatal(err)
	}
	names := func(pattern string, text []byte) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	served := names(`# TYPE (weir_\w+)`, start(t).Get("/metrics").Body)
	if diff := cmp.Diff(served, names("(?m)^\\| `(weir_\\w+)` ", manual)); diff != "" {
		t.Errorf("the table of metrics (-served +listed):\n%s", diff)
	}
	for _, name := range names(`\b(weir_[a-z_]+)`, manual) {
		if !slices.Contains(served, name) {
			t.Errorf("the manual names %s, which is not served", name)
		}
	}
}
