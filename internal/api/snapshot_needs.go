package api

import (
	"context"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/snapshot"
)

// fetchFirst fills a snapshot with what one request needs.
type fetchFirst func(ctx context.Context, snap *snapshot.Snapshot, input any) error

// snapshotNeeds holds the operations that work with no server, by id, and what each needs beyond the workspace list.
var snapshotNeeds = map[string]fetchFirst{
	"list-organizations": always(),
	"get-organization":   always(),
	"list-tags":          always(),
	"list-projects":      always(),
	"get-workspace":      always(),
	"list-findings":      fetchForFindings,
	"list-edges":         always(snapshot.All(snapshot.Edges)),
	"get-graph":          always(snapshot.All(snapshot.Edges)),
	"get-summary":        fetchForReport,
	"export-report":      fetchForReport,

	"list-workspaces": given(func(ctx context.Context, snap *snapshot.Snapshot, in *workspacesInput) error {
		return snap.Fetch(ctx, snapshot.ToSelect(in.Select))
	}),
	"list-consumers": given(func(ctx context.Context, snap *snapshot.Snapshot, in *peersInput) error {
		return snap.Fetch(ctx, snapshot.Of(snapshot.Grants, in.Workspace))
	}),
	"check-access": given(func(ctx context.Context, snap *snapshot.Snapshot, in *canReadInput) error {
		return fetchAbout(ctx, snap, in.Producer, snapshot.Of(snapshot.Grants, in.Producer), snapshot.Of(snapshot.Reads, in.Consumer))
	}),
	"list-readers": given(func(ctx context.Context, snap *snapshot.Snapshot, in *outputInput) error {
		return fetchAbout(ctx, snap, in.Workspace, snapshot.Of(snapshot.Grants, in.Workspace), snapshot.All(snapshot.Reads))
	}),
	"list-outputs": given(func(ctx context.Context, snap *snapshot.Snapshot, in *workspaceListInput) error {
		return fetchAbout(ctx, snap, in.Workspace, snapshot.All(snapshot.Reads))
	}),
	"get-order": given(func(ctx context.Context, snap *snapshot.Snapshot, in *orderInput) error {
		if in.From != "" {
			if err := fetchAbout(ctx, snap, in.From); err != nil {
				return err
			}
		}
		return snap.FetchDependencies(ctx, snapshot.ToSelect(in.Select))
	}),
	"list-triggers": given(func(ctx context.Context, snap *snapshot.Snapshot, in *triggersInput) error {
		return snap.Fetch(ctx, snapshot.ToSelect(in.Select), snapshot.All(snapshot.Reads|snapshot.Triggers))
	}),
	"list-stale": given(fetchForStale),
	"list-teams": given(func(ctx context.Context, snap *snapshot.Snapshot, in *teamsInput) error {
		// Its code may show secrets.
		if err := fetchAbout(ctx, snap, in.Workspace, snapshot.Of(snapshot.Code, in.Workspace)); err != nil {
			return err
		}
		return snap.FetchPeopleOf(ctx, in.Workspace)
	}),
	"list-team-reach": given(func(ctx context.Context, snap *snapshot.Snapshot, in *teamReachInput) error {
		return snap.FetchReach(ctx, func(d *people.Directory) (people.Answer, error) { return d.ReachOfTeam(in.Team) })
	}),
	"list-user-reach": given(func(ctx context.Context, snap *snapshot.Snapshot, in *userReachInput) error {
		return snap.FetchReach(ctx, func(d *people.Directory) (people.Answer, error) { return d.ReachOfUser(in.User) })
	}),
	"list-removals": always(snapshot.All(snapshot.Grants | snapshot.Reads | snapshot.Teams)),
	"list-impact":   given(fetchForImpact),
	"create-plan":   given(fetchForPlan),
	"preview-steps": given(fetchForPreview),
	// The command fills the snapshot first, with check.Fetch.
	"check-code": always(),
	// A patch must know whose code owns the sharing of each producer.
	"get-outline": always(snapshot.All(snapshot.Reads)),
}

func always(needs ...snapshot.Need) fetchFirst {
	return func(ctx context.Context, snap *snapshot.Snapshot, _ any) error { return snap.Fetch(ctx, needs...) }
}

// given is for an operation whose needs depend on its input, which is an I.
func given[I any](fetch func(context.Context, *snapshot.Snapshot, *I) error) fetchFirst {
	return func(ctx context.Context, snap *snapshot.Snapshot, input any) error {
		return fetch(ctx, snap, input.(*I))
	}
}

// fetchAbout refuses a misspelt workspace before anything is fetched for it.
func fetchAbout(ctx context.Context, snap *snapshot.Snapshot, workspace string, needs ...snapshot.Need) error {
	view, err := snap.View(ctx)
	if err != nil {
		return err
	}
	if _, err := view.Workspace(workspace); err != nil {
		return err
	}
	return snap.Fetch(ctx, needs...)
}

func fetchForReport(ctx context.Context, snap *snapshot.Snapshot, input any) error {
	if err := fetchForFindings(ctx, snap, input); err != nil {
		return err
	}
	return snap.FetchPeopleAtStake(ctx)
}

func fetchForImpact(ctx context.Context, snap *snapshot.Snapshot, in *outputInput) error {
	if err := fetchAbout(ctx, snap, in.Workspace); err != nil {
		return err
	}
	if err := snap.FetchDependencies(ctx); err != nil {
		return err
	}
	view, err := snap.View(ctx)
	if err != nil {
		return err
	}
	producer, _ := view.Find(in.Workspace)
	return snap.FetchStale(ctx, func(read *topology.Edge) bool { return read.ProducerRef().ID == producer.ID })
}

func fetchForPlan(ctx context.Context, snap *snapshot.Snapshot, in *planInput) error {
	if in.Body.Intent == plan.IntentRules {
		return needsServer("A plan of a rules file")
	}
	queries := []string{in.Body.Producers, in.Body.Consumers, in.Body.Keep}
	for _, keep := range in.Body.Keeps {
		queries = append(queries, keep.Consumers)
	}
	if err := snap.Fetch(ctx, snapshot.ToSelect(queries...)); err != nil {
		return err
	}
	view, err := snap.View(ctx)
	if err != nil {
		return err
	}
	producers, err := view.Select(in.Body.Producers, nil)
	if err != nil || len(producers) == 0 {
		return nil // The plan reports this in its own words.
	}
	return snap.Fetch(ctx, snapshot.All(snapshot.Reads), snapshot.Of(snapshot.Grants, convert(producers, workspaceID)...))
}

// fetchForPreview needs all reads even for a grant, as they also show whose code owns the producer's sharing.
func fetchForPreview(ctx context.Context, snap *snapshot.Snapshot, in *previewInput) error {
	producers := convert(in.Body.Steps, func(step stepRequestJSON) string { return step.Producer })
	return snap.Fetch(ctx, snapshot.All(snapshot.Reads), snapshot.Of(snapshot.Grants, producers...))
}
