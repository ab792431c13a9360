package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func BenchmarkReportWithNoServer(b *testing.B) {
	for _, size := range []int{120, 2000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { reportWithNoServer(b, size) })
	}
}

func reportWithNoServer(b *testing.B, size int) {
	spec := hcpsim.Spec{Seed: 1, Workspaces: size, Grants: 3 * size, Reads: 3 * size, Triggers: size / 2, Broad: 0.1, Repositories: 1 + size/50}
	org := hcpsim.Generate(spec)
	sim, dir := simulate(b, limited, org), b.TempDir()
	page := filepath.Join(dir, "report.html")
	run := func() (took time.Duration, megabytes int64) {
		cmd := apptest.Command(b, "report", "--html", page)
		cmd.Env = append(cmd.Env, "TFE_ADDRESS="+sim.URL, "TFE_TOKEN="+sim.Token, "WEIR_CACHE_DIR="+dir, "WEIR_HOST_ALIASES=app.terraform.io")
		sim.ResetRequests()
		started := time.Now()
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), prose.Count(spec.Reads, "read")+", all from the code") {
			b.Fatalf("weir report: %v\n%s", err, out)
		}
		return time.Since(started), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	}
	work := "`weir report` on " + prose.Count(size, "workspace")
	fewest := fewestRequests(org, spec.Repositories)
	took, megabytes := run()
	ratio := took.Seconds() / (float64(fewest) / rateLimit)
	report(work, "≤ 1.2 × the floor, ≤ 300 MB", ratio <= 1.2 && megabytes <= 300, "%.1f s, %.2f ×, in %d requests against %d; %d MB",
		took.Seconds(), ratio, sim.Count(hcpsim.Everything)-sim.Count(hcpsim.ReadBlob), fewest, megabytes)
	took, _ = run()
	archives := sim.Count(hcpsim.DownloadCode)
	report("The same again, with nothing changed", "No archive downloaded", archives == 0, "%d archives, %.1f s", archives, took.Seconds())
	if size == 2000 {
		drawReport(b, page)
	}
}

func drawReport(b *testing.B, page string) {
	info, err := os.Stat(page)
	if err != nil {
		b.Fatal(err)
	}
	tab := browser.Start(b, "file://"+page)
	took := timed(func() {
		tab.Go("")
		tab.Wait("#graph[data-drawn]")
	})
	report("The report of 2,000 workspaces", "≤ 5 MB, drawn in ≤ 2 s", info.Size() <= 5e6 && took <= 2*time.Second, "%.1f MB, %s", float64(info.Size())/1e6, ms(took))
}

// fewestRequests counts the organization, its projects, the pages of the list and one archive for each repository; then for each
// workspace its triggers, and its consumer list unless it shares broadly. The generated code needs no variable.
// To tell who is stale, each producer that was applied after one of its readers takes a list of its states.
func fewestRequests(org hcpsim.Org, repositories int) int {
	const pageSize = 100
	pages := func(items int) int { return max(1, (items+pageSize-1)/pageSize) }
	requests := 1 + pages(len(org.Projects)) + pages(len(org.Workspaces)) + repositories + len(org.Workspaces)
	ages, appliedSince := map[string]time.Duration{}, map[string]bool{}
	for _, w := range org.Workspaces {
		ages[w.Name] = w.State.Age
	}
	for _, w := range org.Workspaces {
		for _, read := range w.State.Reads {
			if ages[read.Workspace] < w.State.Age {
				appliedSince[read.Workspace] = true
			}
		}
		if w.Sharing == "" || w.Sharing == hcpsim.Explicit {
			requests += pages(len(w.Consumers))
		}
	}
	return requests + len(appliedSince)
}
