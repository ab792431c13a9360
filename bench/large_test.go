package bench

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/hcpsim"
)

func sized(n int) hcpsim.Org {
	return hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: n, Grants: 3 * n, Reads: 3 * n, Triggers: n / 2, Broad: 0.1})
}

func BenchmarkTenThousand(b *testing.B) {
	small := start(b, hcpsim.Options{}, sized(1000))
	tenth := small.awaitSync()
	small.Stop()

	r := start(b, hcpsim.Options{}, sized(10_000))
	took := r.awaitSync()
	edges := r.Get("~/edges?kind=grant,read&limit=1").JSON("total").Int()
	report("First sync: 10,000 workspaces, 30,000 grants, 30,000 reads, no rate limit", "≤ 12 × a tenth the size", took <= 12*tenth && edges == 60_000,
		"%.1f s, %.1f × (%.1f s)", took.Seconds(), took.Seconds()/tenth.Seconds(), tenth.Seconds())
	synced := r.peakMemory(b)

	r.syncAgain()
	r.answerAlone("Answers at that size", r.questions())
	r.answerUnderLoad(b)
	r.answerWholeGraphQuestions(b)
	r.browse(b)
	r.exportAll()
	r.readRoutinely(b)
	peak := r.peakMemory(b)
	report("Peak memory at that size", "≤ 300 MB", peak <= 300, "%d MB for the sync, %d MB after all of the above", synced, peak)
}

// peakMemory is in MB. Only Linux tells it.
func (r *rig) peakMemory(b *testing.B) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.PID()))
	if err != nil {
		b.Skipf("peak memory is unknown: %v", err)
	}
	kilobytes, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	return kilobytes * 1024 / 1e6
}

func (r *rig) graphBuilds() int {
	n, _ := strconv.Atoi(string(regexp.MustCompile(`(?m)^weir_graph_builds_total (\d+)`).FindSubmatch(r.Get("/metrics").Body)[1]))
	return n
}

func (r *rig) syncAgain() {
	before := r.graphBuilds()
	r.Sim.ResetRequests()
	r.Post("~/sync", nil).Want(202)
	r.awaitSync()
	downloads, events := r.Sim.Count(hcpsim.DownloadState), r.Get("~/events").JSON("total").Int()
	builds := r.graphBuilds() - before
	report("Syncing again with nothing changed", "no download, event or rebuild", downloads+int(events)+builds == 0,
		"%d downloads, %d events, %d rebuilds", downloads, events, builds)
}

// readRoutinely makes every routine read overdue at once, which is the most that they can ask for.
func (r *rig) readRoutinely(b *testing.B) {
	const window = 30 * time.Second
	r.Sim.Configure(func(o *hcpsim.Options) { o.RateLimit, o.Latency = limited.RateLimit, limited.Latency })
	r.Post("~/workspaces/"+r.name(1)+"/refresh", nil).Want(200) // Tells Weir the limit.
	conn, err := pgx.Connect(b.Context(), r.DatabaseURL)
	if err == nil {
		defer conn.Close(b.Context())
		_, err = conn.Exec(b.Context(), `UPDATE readings SET due_at = now() WHERE due_at IS NOT NULL; UPDATE organizations SET list_due_at = now()`)
	}
	if err != nil {
		b.Fatal(err)
	}
	r.Sim.ResetRequests()
	time.Sleep(window)
	rate := float64(r.Sim.Count(hcpsim.Everything)) / window.Seconds()
	report("Routine reads at that size, all overdue", "≤ a third of 30 requests/s", rate > 0 && rate <= rateLimit/3, "%.1f requests/s", rate)
}
