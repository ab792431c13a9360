package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

const thousandGrants = `
terraform {
  required_providers {
    weir = { source = "weir/weir" }
  }
}

resource "weir_grant" "all" {
  count    = 1000
  producer = "producer-${floor(count.index / 20)}"
  consumer = "consumer-${count.index % 20}"
}
`

// BenchmarkProvider times whole Terraform commands. A plan that does not refresh shows Terraform's own share.
func BenchmarkProvider(b *testing.B) {
	org := hcpsim.Org{Name: "acme"}
	var consumers []string
	for i := range 20 {
		consumers = append(consumers, fmt.Sprint("consumer-", i))
		org.Workspaces = append(org.Workspaces, hcpsim.Workspace{Name: consumers[i]})
	}
	for i := range 50 {
		org.Workspaces = append(org.Workspaces, hcpsim.Workspace{Name: fmt.Sprint("producer-", i), Consumers: consumers})
	}
	r := start(b, hcpsim.Options{}, org)
	r.awaitSync()
	dir := terraformtest.NewFor(b, "terraform")
	dir.Env = append(dir.Env, "WEIR_URL="+r.URL, "WEIR_TOKEN="+r.Token)
	dir.Write("main.tf", thousandGrants)
	run := func(args ...string) time.Duration {
		began := time.Now()
		if out, err := dir.Run(args...); err != nil {
			b.Fatalf("terraform %s: %v\n%s", strings.Join(args, " "), err, out[max(0, len(out)-2000):])
		}
		return time.Since(began)
	}
	run("init")
	run("apply", "-auto-approve")

	r.Sim.ResetRequests()
	took := run("plan", "-detailed-exitcode", "-refresh-only")
	whole, without := run("plan", "-detailed-exitcode"), run("plan", "-detailed-exitcode", "-refresh=false")
	calls := r.Sim.Count(hcpsim.Everything)
	report("Refreshing 1,000 `weir_grant` resources", "≤ 5 s, no upstream call", took <= 5*time.Second && calls == 0,
		"%.1f s; a whole plan %.1f s, or %.1f s with `-refresh=false`; %d upstream calls", took.Seconds(), whole.Seconds(), without.Seconds(), calls)
}
