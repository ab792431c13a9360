package bench

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// inRepository connects the last n workspaces to one repository, each at a folder of its own.
func inRepository(org hcpsim.Org, n int) []hcpsim.Workspace {
	connected := org.Workspaces[len(org.Workspaces)-n:]
	for i := range connected {
		connected[i].Repository, connected[i].WorkingDirectory = "acme/infra", "live/"+connected[i].Name
	}
	return connected
}

// codeOf makes the reads, uses and outputs of scanOf, beside 25 resources for each workspace.
func codeOf(workspaces ...hcpsim.Workspace) fstest.MapFS {
	files := fstest.MapFS{}
	for _, w := range workspaces {
		var data, main, outputs strings.Builder
		for i, read := range scanOf(w).Reads {
			fmt.Fprintf(&data, "data \"terraform_remote_state\" \"source_%d\" {\n  backend = \"remote\"\n"+
				"  config = { hostname = \"localterraform.com\", organization = \"acme\", workspaces = { name = %q } }\n}\n", i, read.Workspace)
			for _, use := range read.Uses {
				fmt.Fprintf(&main, "resource \"terraform_data\" \"%s_%d\" { input = %s.outputs.%[1]s }\n", use.Output, i, read.Address)
			}
		}
		for i := range 25 {
			fmt.Fprintf(&main, "resource \"cloud_service\" \"r%d\" {\n  name = \"${terraform.workspace}-%[1]d\"\n  tags = { Tier = %[1]d }\n}\n", i)
		}
		for _, output := range scanOf(w).Outputs {
			fmt.Fprintf(&outputs, "output %q { value = 1 }\n", output.Name)
		}
		for name, code := range map[string]string{"data.tf": data.String(), "main.tf": main.String(), "outputs.tf": outputs.String()} {
			files[w.WorkingDirectory+"/"+name] = &fstest.MapFile{Data: []byte(code)}
		}
	}
	return files
}

// checkFromTheShell times the whole command, from the start of the process to its exit.
func (r *rig) checkFromTheShell(b *testing.B, workspaces []hcpsim.Workspace) {
	dir := b.TempDir()
	if err := os.CopyFS(dir, codeOf(workspaces...)); err != nil {
		b.Fatal(err)
	}
	took := p95(sample(5, func(int) {
		cmd := apptest.Command(b, "check", "--repository=acme/infra", dir)
		cmd.Env = append(cmd.Env, "WEIR_URL="+r.URL, "WEIR_TOKEN="+r.Token)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Checked 120 workspaces") {
			b.Fatalf("weir check: %v\n%s", err, out)
		}
	}))
	report("`weir check` of 120 workspaces against those 10,000", "≤ 2 s", took <= 2*time.Second, "slowest %s of 5", ms(took))
}

func (r *rig) installRunTask(b *testing.B) {
	r.Put("~/run-task?global=true", nil).Want(202)
	apptest.Eventually(b, "the run task", func() bool { return r.Get("~/run-task?limit=1").JSON("global.status").String() == "covered" })
}

func pack(b *testing.B, workspaces []hcpsim.Workspace) []byte {
	archive, err := hcpsim.Pack(codeOf(workspaces...))
	if err != nil {
		b.Fatal(err)
	}
	return archive
}

// judged runs a workspace as for a pull request, and reports whether both of its checks gave a verdict.
func (r *rig) judged(b *testing.B, w hcpsim.Workspace, archive []byte) bool {
	tasks := r.Sim.Run(b.Context(), hcpsim.RunSpec{Workspace: w.Name, Archive: archive, Reads: []string{}, Speculative: true}).Tasks
	return len(tasks) == 2 && strings.HasPrefix(tasks[0].Message, "The check ") && strings.HasPrefix(tasks[1].Message, "The check ")
}

func (r *rig) checkRunsInTurn(b *testing.B, workspaces []hcpsim.Workspace) {
	r.installRunTask(b)
	archive := pack(b, workspaces)
	took := p95(sample(40, func(i int) {
		if !r.judged(b, workspaces[i], archive) {
			b.Errorf("%s got no verdict", workspaces[i].Name)
		}
	}))
	report("A run's two verdicts, during that sync", "p95 ≤ 2 s for one", took <= 2*time.Second, "p95 %s of 40", ms(took))
}

func (r *rig) checkRunsAtOnce(b *testing.B, workspaces []hcpsim.Workspace) {
	r.installRunTask(b)
	archive := pack(b, workspaces)
	var runs sync.WaitGroup
	var judged atomic.Int64
	took := timed(func() {
		for _, w := range workspaces {
			runs.Go(func() {
				if r.judged(b, w, archive) {
					judged.Add(1)
				}
			})
		}
		runs.Wait()
	})
	peak := r.peakMemory(b)
	report("200 runs at once at that size", "all judged, ≤ 400 MB", judged.Load() == 200 && peak <= 400, "%d in %.1f s; %d MB at the peak", judged.Load(), took.Seconds(), peak)
}
