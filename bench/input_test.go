package bench

import (
	"bufio"
	"encoding/json"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// inProcess starts a server whose memory the Go runtime can report, together with that of its client.
func inProcess(b *testing.B) *apptest.Weir {
	return apptest.Start(b, apptest.Options{Sim: apptest.SimWith(b, hcpsim.Options{}, "net")})
}

func memory() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func BenchmarkRefusingABadBody(b *testing.B) {
	w := inProcess(b)
	body := json.RawMessage(`{"steps":[` + strings.Repeat("1,", 500_000) + `1]}`)
	const rounds = 5
	before := memory().TotalAlloc
	slowest := slices.Max(sample(rounds, func(int) { w.Post("~/changes", body).Want(http.StatusUnprocessableEntity) }))
	allocated := (memory().TotalAlloc - before) / rounds / 1e6
	report("Refusing 1 MB of bad steps", "≤ 100 ms, ≤ 20 MB", slowest <= 100*time.Millisecond && allocated <= 20, "%s, %d MB allocated", ms(slowest), allocated)
}

func BenchmarkHistoryCSV(b *testing.B) {
	const events = 1_000_000
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	w := inProcess(b)
	db, err := pgx.Connect(b.Context(), w.DatabaseURL)
	must(err)
	defer db.Close(b.Context())
	_, err = db.Exec(b.Context(), `
		INSERT INTO events (org, action, source, actor, producer_id, producer_name, consumer_id, consumer_name, before, after, change_id, reason, approver)
		SELECT 'acme', 'grant_added', 'weir', 'ci', 'ws-1', 'net', 'ws-2', 'app', '', '', '', 'It needs the subnets.', '' FROM generate_series(1, $1::int)`, events)
	must(err)
	_, err = db.Exec(b.Context(), `ANALYZE events`)
	must(err)
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, w.URL+"/api/v1/orgs/acme/events?format=csv&action=grant_added", nil)
	must(err)
	request.Header.Set("Authorization", "Bearer "+w.Token)

	runtime.GC()
	start := time.Now()
	reply, err := http.DefaultClient.Do(request)
	must(err)
	defer reply.Body.Close()
	first := time.Since(start)
	rows, peak := -1, uint64(0)
	lines := bufio.NewScanner(reply.Body)
	for lines.Scan() {
		if rows++; rows%10_000 == 0 {
			peak = max(peak, memory().HeapInuse)
		}
	}
	if must(lines.Err()); rows != events {
		b.Fatalf("got %d rows", rows)
	}
	report("History of 1,000,000 events as CSV", "First byte ≤ 1 s", first <= time.Second,
		"First byte in %s, all in %s, heap at most %d MB", ms(first), ms(time.Since(start)), peak/1e6)
}
