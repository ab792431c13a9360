package hcpsimtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
)

// RunStatuses lists the statuses of a workspace's runs, oldest first.
func (s *Sim) RunStatuses(workspace string) (statuses []string) {
	for _, run := range s.Runs(workspace) {
		statuses = append(statuses, run.Status)
	}
	return statuses
}

// AwaitRuns waits until a workspace's runs have exactly these statuses, and fails the test if they do not in half a minute.
func (s *Sim) AwaitRuns(t testing.TB, workspace string, statuses ...string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !slices.Equal(s.RunStatuses(workspace), statuses); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the runs of %s are %v, and never became %v", workspace, s.RunStatuses(workspace), statuses)
		}
	}
}

// AddFollower is AddConsumer for a workspace that anyone may read, and whose queued runs act as Terraform would: a plan has a change
// only if a value that it uses differs from the one last applied. If passes, such an apply changes its own output id.
func (s *Sim) AddFollower(name string, passes bool, uses ...string) {
	s.AddConsumer(name, time.Minute, uses...)
	s.SetSharing(name, hcpsim.Global)
	first := inputs(s.Outputs, uses)
	s.OnPlan(name, func(read hcpsim.Reader) hcpsim.Plan {
		now := inputs(read, uses)
		if now == cmp.Or(read(name)["inputs"], any(first)) {
			return hcpsim.Plan{}
		}
		plan := hcpsim.Plan{Change: 1, Outputs: map[string]any{"inputs": now}}
		if passes {
			plan.Outputs["id"] = name + now
		}
		return plan
	})
}

// inputs is a digest of the values of some uses.
func inputs(read hcpsim.Reader, uses []string) string {
	sum := sha256.New()
	for _, use := range uses {
		producer, output, _ := strings.Cut(use, ".")
		fmt.Fprintln(sum, read(producer)[output])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
