package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// monorepo is an organization with all its code in one git checkout, where the workspace platform declares the others.
type monorepo struct {
	*hcpsimtest.Sim
	dir string
	// consumer is the folder of a workspace that reads the one in the folder producer.
	consumer, producer string
}

func newMonorepo(b *testing.B, size int, options hcpsim.Options) monorepo {
	org := hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: size, Grants: 2 * size, Reads: 2 * size, Broad: 0.1})
	m := monorepo{dir: b.TempDir()}
	files := codeOf(inRepository(org, size)...)
	code := &hcpsim.Code{Commit: strings.Repeat("a", 40)}
	for i, w := range org.Workspaces {
		org.Workspaces[i].Code = code
		files["platform/"+w.Name+".tf"] = &fstest.MapFile{Data: declaration(w)}
		if len(w.State.Reads) > 0 {
			m.consumer, m.producer = w.WorkingDirectory, "live/"+w.State.Reads[0].Workspace
		}
	}
	org.Workspaces = append(org.Workspaces, hcpsim.Workspace{Name: "platform", Repository: "acme/infra", WorkingDirectory: "platform", State: &hcpsim.State{}, Code: code})
	code.Files = files
	m.Sim = simulate(b, options, org)
	m.commit(b, files)
	return m
}

func declaration(w hcpsim.Workspace) []byte {
	consumers := ""
	for _, name := range w.Consumers {
		consumers += "module." + name + ".workspace_id, "
	}
	return fmt.Appendf(nil, "module %q {\n  source = \"alexbasista/workspacer/tfe\"\n  workspace_name = %[1]q\n  working_directory = %q\n"+
		"  vcs_repo = { identifier = %q }\n  global_remote_state = %t\n  remote_state_consumer_ids = [%s]\n}\n",
		w.Name, w.WorkingDirectory, w.Repository, w.Sharing == hcpsim.Global, consumers)
}

func (m monorepo) commit(b *testing.B, files fs.FS) {
	if err := os.CopyFS(m.dir, files); err != nil {
		b.Fatal(err)
	}
	for _, command := range []string{"init -q", "add .", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm code"} {
		git := exec.Command("git", strings.Fields(command)...)
		git.Dir = m.dir
		if out, err := git.CombinedOutput(); err != nil {
			b.Fatalf("git %s: %v\n%s", command, err, out)
		}
	}
}

func (m monorepo) write(b *testing.B, name, content string) {
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(content), 0o600); err != nil {
		b.Fatal(err)
	}
}

// check times the whole command, with no server and an empty cache. It gives the slowest of 5.
func (m monorepo) check(b *testing.B, want string) time.Duration {
	apptest.Command(b) // Builds the binary.
	times := make([]time.Duration, 5)
	for i := range times {
		time.Sleep(time.Second) // The rate limit's window empties.
		cmd := apptest.Command(b, "check", "--repository=acme/infra", "--against=HEAD", m.dir)
		cmd.Env = append(cmd.Env, "TFE_ADDRESS="+m.URL, "TFE_TOKEN="+m.Token, "WEIR_CACHE_DIR="+b.TempDir())
		m.ResetRequests()
		var out []byte
		times[i] = timed(func() { out, _ = cmd.CombinedOutput() })
		if !strings.Contains(string(out), want) {
			b.Fatalf("weir check did not say %q:\n%s", want, out)
		}
	}
	return p95(times)
}

func BenchmarkCheckOfOneFolder(b *testing.B) {
	m := newMonorepo(b, 2000, limited)
	m.write(b, m.consumer+"/more.tf", "output \"more\" { value = data.terraform_remote_state.source_0.outputs.output_9 }\n")
	took := m.check(b, "The check passed with no")
	archives := m.Count(hcpsim.DownloadCode)
	report("`weir check` of a change to one folder that drops nothing, among 2,000", "≤ 3 s, no archive", took <= 3*time.Second && archives == 0,
		"%s in %d requests, %d archives", ms(took), m.Count(hcpsim.Everything), archives)
}

func BenchmarkCheckOfAWholeRepository(b *testing.B) {
	measure := func(size int) time.Duration {
		m := newMonorepo(b, size, hcpsim.Options{})
		// A variable file could bear on any folder, so both the old and the new code of all are scanned.
		m.write(b, "common.tfvars", "region = \"eu\"\n")
		m.write(b, m.producer+"/outputs.tf", "")
		return m.check(b, "Checked "+prose.Count(size+1, "workspace"))
	}
	small, large := measure(120), measure(1200)
	report("`weir check` of a change that bears on all of 120 workspaces", "≤ 1 s", small <= time.Second, "%s", ms(small))
	report("The same with ten times as many", "≤ 12 ×", large <= 12*small, "%.1f s, %.1f ×", large.Seconds(), large.Seconds()/small.Seconds())
}
