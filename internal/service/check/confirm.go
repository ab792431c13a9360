package check

import (
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/snapshot"
)

// ConfirmUses returns judge's verdict, with the new uses settled whose producer has its code elsewhere. The names of the outputs
// in its state take one request, and usually show that all is well. Only otherwise is its code downloaded, and the case judged again.
func ConfirmUses(ctx context.Context, snap *snapshot.Snapshot, c verdict.Case, judge func() (verdict.Verdict, error)) (verdict.Verdict, error) {
	v, err := judge()
	if err != nil {
		return v, err
	}
	view, err := snap.View(ctx)
	if err != nil {
		return v, err
	}
	confirmed, uses := map[string]bool{}, usesByProducer(c.Scans)
	var doubted []string
	for _, p := range v.Problems {
		if !p.IsUnverifiedUse() {
			continue
		}
		producer, known := view.Find(p.Producer.ID)
		if _, asked := confirmed[p.Producer.ID]; asked || !known {
			continue
		}
		confirmed[producer.ID] = stateServes(ctx, snap, producer, uses[strings.ToLower(producer.Name)])
		if !confirmed[producer.ID] {
			doubted = append(doubted, producer.ID)
		}
	}
	if doubted != nil {
		if err := snap.Fetch(ctx, snapshot.Of(snapshot.Code, doubted...)); err != nil {
			return v, err
		}
		v, err = judge()
	}
	v.DropWarnings(func(p verdict.Problem) bool { return p.IsUnverifiedUse() && confirmed[p.Producer.ID] })
	return v, err
}

// usesByProducer is keyed by name in lower case.
func usesByProducer(scans []scan.Scan) map[string][]scan.Use {
	uses := map[string][]scan.Use{}
	for _, s := range scans {
		for _, read := range s.Reads {
			name := strings.ToLower(read.Workspace)
			uses[name] = append(uses[name], read.Uses...)
		}
	}
	return uses
}

// stateServes reports whether a producer's current state is seen to have what each use takes.
func stateServes(ctx context.Context, snap *snapshot.Snapshot, producer *topology.Workspace, uses []scan.Use) bool {
	outputs, err := snap.StateOutputs(ctx, producer)
	sensitive := map[string]bool{}
	for _, output := range outputs {
		sensitive[output.Name] = output.Sensitive
	}
	return err == nil && !slices.ContainsFunc(uses, func(u scan.Use) bool {
		isSensitive, has := sensitive[u.Output]
		return !has || isSensitive && u.NonSensitive
	})
}
