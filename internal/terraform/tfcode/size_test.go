package tfcode_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// everyday holds code that does the same for each of N items, and so makes N reads. LIST and MAP are N lines each.
var everyday = map[string]string{
	"keys": `locals { m = { MAP } }
data "tfe_outputs" "net" {
  count     = length(local.m)
  workspace = keys(local.m)[count.index]
}`,
	"element": `variable "l" {
  type    = list(string)
  default = [LIST]
}
data "tfe_outputs" "net" {
  count     = length(var.l)
  workspace = element(var.l, count.index)
}
resource "x" "y" {
  count = length(var.l)
  id    = element(data.tfe_outputs.net[*].values.id, count.index)
}`,
	"contains": `locals {
  l   = [LIST]
  set = toset(local.l)
}
data "tfe_outputs" "net" {
  for_each  = toset([for k in local.l : k if contains(local.set, k)])
  workspace = each.key
}`,
	"flat map": `locals {
  b = ["x"]
  m = { MAP }
}
data "tfe_outputs" "net" {
  for_each  = true ? local.m : {}
  workspace = "${each.key}-${each.value}"
}`,
	"index": `locals { all = { names = distinct(sort([LIST])) } }
data "tfe_outputs" "net" {
  for_each  = toset(local.all.names)
  workspace = "net-${index(local.all.names, each.key)}"
}`,
	"module": `locals { l = [LIST] }
module "m" {
  source = "./m"
  count  = length(local.l)
  l      = local.l
  i      = count.index
}
-- app/m/main.tf --
variable "l" { type = set(string) }
variable "i" { type = number }
read net sort(var.l)[var.i]`,
}

func atSize(code string, n int) fstest.MapFS {
	var list, pairs strings.Builder
	for i := range n {
		fmt.Fprintf(&list, "\n\"k%d\",", i)
		fmt.Fprintf(&pairs, "\n\"k%d\" : local.b[0]", i)
	}
	return checkout(strings.NewReplacer("LIST", list.String(), "MAP", pairs.String()+"\n").Replace(code))
}

func scansWhole(t testing.TB, files fstest.MapFS, n int) {
	s := tfcode.NewLoader(files).Open(t.Context(), tfcode.Options{Dir: "app", Workspace: "app", Variables: tfcode.NoVariables}).Scan()
	if !s.Complete || len(s.Reads) != n || s.Reads[n-1].AllOutputs {
		t.Fatalf("%d reads of %d: %.300v", len(s.Reads), n, fmt.Sprint(s.Unresolved))
	}
}

func TestEverydayCodeIsScannedWholeAtSize(t *testing.T) {
	for name, code := range everyday {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scansWhole(t, atSize(code, tfcode.MaxInstances), tfcode.MaxInstances)
		})
	}
}

func BenchmarkEverydayCode(b *testing.B) {
	for name, code := range everyday {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				files := atSize(code, n)
				b.ReportAllocs()
				for b.Loop() {
					scansWhole(b, files, n)
				}
			})
		}
	}
}
