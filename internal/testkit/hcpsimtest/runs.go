package hcpsimtest

import (
	"slices"
	"testing"
	"time"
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
