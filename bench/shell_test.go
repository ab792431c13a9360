package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// BenchmarkShell times whole commands, from the start of the process to its exit.
func BenchmarkShell(b *testing.B) {
	r := start(b, hcpsim.Options{}, hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: 2000, Grants: 6000, Reads: 6000, Triggers: 1000, Broad: 0.1}))
	r.awaitSync()
	var figures []string
	var worst time.Duration
	for _, line := range []string{"can-read A B", "readers A", "impact A", "workspaces A", "findings name:A", "history name:A"} {
		took := p95(sample(40, func(i int) {
			cmd := apptest.Command(b, strings.Fields(strings.NewReplacer("A", r.name(i), "B", r.name(i+1)).Replace(line))...)
			cmd.Env = append(cmd.Env, "WEIR_URL="+r.URL, "WEIR_TOKEN="+r.Token)
			if out, err := cmd.CombinedOutput(); err != nil && cmd.ProcessState.ExitCode() != 2 {
				b.Fatalf("weir %s: %v\n%s", line, err, out)
			}
		}))
		figures, worst = append(figures, fmt.Sprintf("`%s` %s", strings.Fields(line)[0], ms(took))), max(worst, took)
	}
	report("A question from the shell, at 2,000 workspaces", "p95 ≤ 100 ms", worst <= 100*time.Millisecond, "%s", strings.Join(figures, ", "))
}
