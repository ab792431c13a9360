package check

import (
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/snapshot"
)

// Fetch fills a snapshot with what the verdict on a case rests on, and no more. The code of workspaces outside the case is
// downloaded only if the change takes something away. With producersToo, so is that of the workspaces which the case reads.
func Fetch(ctx context.Context, snap *snapshot.Snapshot, c verdict.Case, producersToo bool) error {
	judge := func() (verdict.Verdict, error) {
		view, err := snap.View(ctx)
		if err != nil {
			return verdict.Verdict{}, err
		}
		return verdict.Judge(verdict.Setting{Graph: view.Graph}, c), nil
	}
	var producers []string
	complete := map[string]bool{}
	for _, s := range c.Scans {
		complete[strings.ToLower(s.Workspace)] = s.Complete
		for _, r := range s.Reads {
			producers = append(producers, r.Workspace)
		}
	}
	isComplete := func(name string) bool { return complete[strings.ToLower(name)] }
	needs := []snapshot.Need{snapshot.Of(snapshot.Grants, producers...), snapshot.Of(snapshot.Reads, c.WithoutOldCode()...)}
	if producersToo {
		needs = append(needs, snapshot.Of(snapshot.Code, slices.DeleteFunc(slices.Clone(producers), isComplete)...))
	}
	if err := snap.Fetch(ctx, needs...); err != nil {
		return err
	}
	v, err := judge()
	if err != nil || len(v.AtStake) == 0 {
		return err
	}
	// Whether a new list takes access away depends on today's.
	if err := snap.Fetch(ctx, snapshot.Of(snapshot.Grants, v.AtStake...)); err != nil {
		return err
	}
	if v, err = judge(); err != nil || !v.TakesAway {
		return err
	}
	view, err := snap.View(ctx)
	if err != nil {
		return err
	}
	// Sharing does not bound who is hurt, as a read may have a token of its own.
	var others []string
	for _, w := range view.Workspaces() {
		if !isComplete(w.Name) {
			others = append(others, w.ID)
		}
	}
	if err := snap.Fetch(ctx, snapshot.Of(snapshot.Reads, others...)); err != nil {
		return err
	}
	if v, err = judge(); err != nil {
		return err
	}
	var cutOff []string
	for _, p := range v.Problems {
		if p.Code == verdict.ReaderCutOff && p.Consumer != nil {
			cutOff = append(cutOff, p.Consumer.Name)
		}
	}
	return snap.Fetch(ctx, snapshot.Of(snapshot.OwnTokens, cutOff...))
}
