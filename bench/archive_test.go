package bench

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weir/weir/internal/hcpsim"
)

// bulky is an archive whose app has one read, and so many megabytes of blocks, in which %d stands for a number.
func bulky(b *testing.B, megabytes int, block string) []byte {
	files := fstest.MapFS{"app/data.tf": {Data: []byte(`data "terraform_remote_state" "net" {
  backend = "remote"
  config  = { hostname = "localterraform.com", organization = "acme", workspaces = { name = "net" } }
}
variable "stage" { default = "prod" }
resource "cloud_service" "user" { network = data.terraform_remote_state.net.outputs.id }
`)}}
	for file, n := 0, 0; file < megabytes; file++ {
		var code strings.Builder
		for ; code.Len() < 1<<20; n++ {
			fmt.Fprintf(&code, block, n)
		}
		files[fmt.Sprint("app/part", file, ".tf")] = &fstest.MapFile{Data: []byte(code.String())}
	}
	archive, err := hcpsim.Pack(files)
	if err != nil {
		b.Fatal(err)
	}
	return archive
}

func BenchmarkLargeRuns(b *testing.B) {
	for _, kind := range []struct{ name, block, verdict string }{
		{"plain resources", "resource \"cloud_service\" \"r%d\" {\n  name = \"${var.stage}-%[1]d\"\n  tags = { Tier = %[1]d }\n}\n\n", "The check passed"},
		{"locals, which is past the limit", "locals {\n  l%d = { name = \"${var.stage}-%[1]d\", ports = [80, 443] }\n}\n\n", "The check "},
	} {
		b.Run(kind.name, func(b *testing.B) {
			app := hcpsim.Workspace{Name: "app", WorkingDirectory: "app"}
			r := start(b, hcpsim.Options{}, hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{{Name: "net", Consumers: []string{"app"}, State: &hcpsim.State{}}, app}})
			r.awaitSync()
			r.installRunTask(b)
			judge := func(archive []byte) time.Duration {
				task := r.Sim.Run(b.Context(), hcpsim.RunSpec{Workspace: app.Name, Archive: archive, Speculative: true}).Tasks[0]
				if !strings.HasPrefix(task.Message, kind.verdict) {
					b.Errorf("the verdict is %q", task.Message)
				}
				return task.Took
			}
			large, small := bulky(b, 29, kind.block), bulky(b, 0, "")
			downloading := make(chan struct{}, 5)
			r.Sim.After(hcpsim.DownloadConfiguration, func(hcpsim.Request) { downloading <- struct{}{} })
			var behind time.Duration
			all := timed(func() {
				var runs sync.WaitGroup
				for range 4 {
					runs.Go(func() { judge(large) })
					<-downloading
				}
				behind = judge(small)
				runs.Wait()
			})
			peak := r.peakMemory(b)
			report("Four runs at once, each with 29 MB of "+kind.name, "≤ 512 MB; a small run behind them ≤ 2 s", peak <= 512 && behind <= 2*time.Second,
				"%d MB at the peak, all in %.1f s; the small run in %s", peak, all.Seconds(), ms(behind))
		})
	}
}
