package bench

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcpsim"
)

// scanOf gives a workspace ten outputs, and four uses for each of the reads in its state.
func scanOf(w hcpsim.Workspace) scan.Scan {
	s := scan.Scan{Repository: "acme/infra", Commit: new("0123456789abcdef0123456789abcdef01234567"), Complete: true}
	s.Current = true
	folder := "live/" + w.Project + "/" + w.Name
	for i := range 10 {
		s.Outputs = append(s.Outputs, scan.Output{Name: fmt.Sprint("output_", i), File: folder + "/outputs.tf", Line: 4*i + 1})
	}
	for i, r := range w.State.Reads {
		read := scan.Read{
			Kind: scan.RemoteState, Organization: "acme", Workspace: r.Workspace,
			Address: fmt.Sprint("data.terraform_remote_state.source_", i), File: folder + "/data.tf", Line: 10*i + 1,
		}
		for n := range 4 {
			read.Uses = append(read.Uses, scan.Use{Output: fmt.Sprint("output_", (i+n)%10), File: folder + "/main.tf", Line: 20*i + n + 1})
		}
		s.Reads = append(s.Reads, read)
	}
	return s
}

func BenchmarkTenThousandScans(b *testing.B) {
	org := sized(10_000)
	connected := inRepository(org, 200)
	for i := range connected[120:] {
		connected[120+i].Repository = "acme/apps"
	}
	r := start(b, hcpsim.Options{}, org, grantsOnly...)
	r.awaitSync()
	var reporters errgroup.Group
	reporters.SetLimit(4)
	took := timed(func() {
		for _, w := range r.org.Workspaces {
			reporters.Go(func() error {
				_, err := r.Try("PUT", "~/workspaces/"+w.Name+"/scan", scanOf(w))
				return err
			})
		}
		if err := reporters.Wait(); err != nil {
			b.Fatal(err)
		}
	})
	reads := r.Get("~/edges?kind=read&limit=1")
	report("Recording 10,000 scans, four at a time", "all recorded", reads.JSON("total").Int() == 30_000 && reads.JSON("complete").Bool(),
		"%.0f s", took.Round(time.Second).Seconds())

	r.answerAlone("Answers from 10,000 scans", append(r.questions(),
		question{"outputs", func(i int) string { return "~/workspaces/" + r.name(i) + "/outputs" }},
		question{"readers of an output", func(i int) string { return "~/workspaces/" + r.name(i) + "/readers?output=output_3" }},
		question{"impact of an output", func(i int) string { return "~/workspaces/" + r.name(i) + "/impact?output=output_3" }},
	))
	for _, path := range []string{"~/findings", "/orgs/acme", "/orgs/acme/evidence"} {
		r.Get(path).Want(200)
	}
	r.exportAll()
	peak := r.peakMemory(b)
	report("Peak memory with 10,000 scans", "≤ 400 MB", peak <= 400, "%d MB", peak)

	r.checkFromTheShell(b, connected[:120])
	r.checkRunsAtOnce(b, connected)
}
