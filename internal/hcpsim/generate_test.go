package hcpsim_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/hcpsim"
)

// Benchmarks are compared across commits, so one Spec must keep giving one organization.
func TestASeedAlwaysGivesTheSameOrganization(t *testing.T) {
	digest := func(seed uint64) string {
		org := hcpsim.Generate(hcpsim.Spec{Seed: seed, Workspaces: 300, Grants: 900, Reads: 600, Triggers: 200, Broad: 0.1})
		sim := hcpsim.New(hcpsim.Options{})
		sim.Load(org)
		return fmt.Sprintf("%.8x", sha256.Sum256(must(json.Marshal([]any{org, sim.ListOrder("", "")}))))
	}
	equal(t, "seed 1", digest(1), "b5a8da6497abc0e5")
	if digest(2) == digest(1) {
		t.Error("the seed changes nothing")
	}
}

func TestGeneratedOrganizationsMeetTheirSpec(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 60).Draw(t, "workspaces")
		spec := hcpsim.Spec{
			Seed: rapid.Uint64().Draw(t, "seed"), Workspaces: n, Broad: rapid.SampledFrom([]float64{0, 0.25, 1}).Draw(t, "broad"),
			Grants: rapid.IntRange(0, 200).Draw(t, "grants"), Reads: rapid.IntRange(0, 200).Draw(t, "reads"), Triggers: rapid.IntRange(0, 200).Draw(t, "triggers"),
		}
		org, sim := hcpsim.Generate(spec), hcpsim.New(hcpsim.Options{})
		sim.Load(org)

		var got, room hcpsim.Spec
		var earlier []string
		for i, w := range org.Workspaces {
			got.Grants += len(sim.Consumers(w.Name))
			got.Reads += len(w.State.Reads)
			got.Triggers += len(w.TriggeredBy)
			room.Reads, room.Triggers = room.Reads+i, room.Triggers+min(i, 20)
			if w.Sharing == hcpsim.Explicit {
				room.Grants += n - 1 - i
			} else {
				got.Broad++
			}
			for _, read := range w.State.Reads {
				if !slices.Contains(earlier, read.Workspace) || spec.Grants >= spec.Reads && !sim.MayRead(w.Name, read.Workspace) {
					t.Fatalf("%s reads %s, which comes later or denies it", w.Name, read.Workspace)
				}
			}
			earlier = append(earlier, w.Name)
		}
		want := hcpsim.Spec{
			Grants: min(spec.Grants, room.Grants), Reads: min(spec.Reads, room.Reads), Triggers: min(spec.Triggers, room.Triggers),
			Broad: float64(int(spec.Broad * float64(n))),
		}
		if got != want || len(earlier) != n {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
