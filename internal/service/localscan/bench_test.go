//go:build unix

package localscan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/hashicorp/hcl/v2/hclparse"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/localscan"
)

// benchEstate writes 400 files for each unit of scale: 40 root modules of 8 files that serve 3 workspaces each, and
// 20 shared modules of 4 files. Every workspace makes 4 reads, 2 of them in modules.
func benchEstate(b *testing.B, scale int) (dir string, files []string, workspaces []topology.Settings) {
	dir = b.TempDir()
	write := func(name, content string) {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			b.Fatal(err)
		}
		files = append(files, file)
	}
	resources := func(folder string, n int) {
		for file := range n {
			var code strings.Builder
			for i := range 8 {
				network := "var.network"
				if i == 0 {
					network = "data.tfe_outputs.vpc[0].nonsensitive_values.id"
				}
				fmt.Fprintf(&code, "resource \"cloud_service\" \"r%d_%d\" {\n  name    = \"${var.environment}-%[2]d\"\n  network = %s\n"+
					"  tags    = merge(var.tags, { Name = \"service\", Tier = %[2]d })\n\n  ingress {\n    ports = [80, 443]\n    cidrs = [for n in range(3) : \"10.${n}.0.0/16\"]\n  }\n}\n\n", file, i, network)
			}
			write(fmt.Sprintf("%s/part%d.tf", folder, file), code.String())
		}
	}
	const common = "variable \"environment\" { type = string }\nvariable \"enabled\" { default = true }\nvariable \"network\" { default = \"\" }\nvariable \"tags\" { default = {} }\n" +
		"data \"tfe_outputs\" \"vpc\" {\n  count = var.enabled ? 1 : 0\n  organization = \"acme\"\n  workspace = \"vpc-${var.environment}\"\n}\n"
	for i := range 20 * scale {
		write(fmt.Sprintf("modules/m%d/main.tf", i), common)
		resources(fmt.Sprint("modules/m", i), 3)
	}
	for i := range 40 * scale {
		folder := fmt.Sprint("live/s", i)
		code := common + "data \"tfe_outputs\" \"dns\" {\n  organization = \"acme\"\n  workspace = \"dns-${terraform.workspace}\"\n}\n"
		for n := range 2 {
			code += fmt.Sprintf("module \"m%d\" {\n  source = \"../../modules/m%d\"\n  environment = var.environment\n}\n", n, (i+n)%(20*scale))
		}
		write(folder+"/main.tf", code)
		write(folder+"/terraform.tfvars", "environment = \"prod\"\n")
		resources(folder, 6)
		for n := range 3 {
			workspaces = append(workspaces, topology.Settings{Name: fmt.Sprint("s", i, "-", n), Repository: "acme/infra", WorkingDirectory: folder})
		}
	}
	return dir, files, workspaces
}

// timed also reports processor time, which other work on the machine hardly changes.
func timed(b *testing.B, f func()) {
	used := func() float64 {
		var u syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)
		return float64(u.Utime.Nano()+u.Stime.Nano()) / 1e6
	}
	start := used()
	for b.Loop() {
		f()
	}
	b.ReportMetric((used()-start)/float64(b.N), "cpu-ms/op")
}

func BenchmarkScan(b *testing.B) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(120*scale, " workspaces"), func(b *testing.B) {
			dir, _, workspaces := benchEstate(b, scale)
			scanner := localscan.Scanner{Checkout: must(localscan.OpenCheckout(b.Context(), dir, "acme/infra")), NoWorkspaceVars: true}
			defer scanner.Checkout.Close()
			timed(b, func() {
				if r := must(scanner.All(b.Context(), workspaces)); !r.Complete() || len(r.Scans) != len(workspaces) || len(r.Scans[0].Reads) != 4 {
					b.Fatalf("the scan is wrong: %+v", r.Scans[0])
				}
			})
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "peak-MB")
		})
	}
}

func BenchmarkBareParse(b *testing.B) {
	_, files, _ := benchEstate(b, 1)
	timed(b, func() {
		parser := hclparse.NewParser()
		for _, file := range files {
			if _, diagnostics := parser.ParseHCLFile(file); diagnostics.HasErrors() {
				b.Fatal(diagnostics)
			}
		}
	})
}
