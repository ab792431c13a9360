package replan

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// message marks the runs of a replan, so that the next one knows them.
const message = "Queued by weir replan"

// track is what a replan has seen of one workspace, beyond the snapshot.
type track struct {
	// workspace is as it was at the start.
	workspace *topology.Workspace
	selected  bool
	// producers are those that it reads or is triggered by.
	producers []*track
	runs      []*watch
	// goodRunID is its newest run that is known to have applied in full, or found no change.
	goodRunID string

	// readAt is when it was last read, and checkedAt when that was done for its producers too. due asks for another read.
	readAt, checkedAt time.Time
	due               bool
	// stateSeenAt is when its state was first seen, by this machine's clock.
	stateSeenAt time.Time
	// lostAt is when a request to queue a run got no reply. It is zero again once the run has been found.
	lostAt time.Time
	// retryAt is when to act again after a fault.
	retryAt time.Time
	// obstacle is what upstream refused.
	obstacle string
}

// watch is a run as it was last read.
type watch struct {
	hcp.RunDetail
	readAt, confirmedAt time.Time
	codeChecked         bool
}

func (r *Replan) addSelected(w *topology.Workspace) {
	t := r.trackOf(w)
	t.selected, r.selected = true, append(r.selected, t)
	for _, e := range r.start.In(w) {
		if e.Kind == topology.KindGrant || e.Producer == nil || e.Producer == w {
			continue
		}
		producer := r.trackOf(e.Producer)
		if !slices.Contains(t.producers, producer) {
			t.producers = append(t.producers, producer)
		}
	}
}

func (r *Replan) trackOf(w *topology.Workspace) *track {
	if r.tracks[w.ID] == nil {
		t := &track{workspace: w, stateSeenAt: slices.MinFunc([]time.Time{w.State.CreatedAt, time.Now()}, time.Time.Compare)}
		if w.Run.Counts() {
			t.goodRunID = w.Run.ID
		}
		r.tracks[w.ID] = t
	}
	return r.tracks[w.ID]
}

// latest is the workspace as it was last read.
func (r *Replan) latest(t *track) *topology.Workspace {
	w, _ := r.view.Find(t.workspace.ID)
	return w
}

func (r *Replan) candidate(t *track) topology.Candidate {
	w := r.latest(t)
	c := topology.Candidate{Stale: r.view.StaleIn(w), Written: w.State.CreatedAt, RunExpected: r.expectsRun(t), Obstacle: r.obstacle(t)}
	for _, found := range t.runs {
		run := found.WatchedRun
		// Upstream takes a moment to act on a confirmation.
		run.Confirmable = run.Confirmable && time.Since(found.confirmedAt) > graceBeats*r.beat
		c.Runs = append(c.Runs, run)
	}
	return c
}

func (r *Replan) obstacle(t *track) string {
	switch w := r.snap.Seen(t.workspace.ID); {
	case t.obstacle != "":
		return t.obstacle
	case w.ExecutionMode == "local":
		return "It uses local execution, so run Terraform where its code is."
	case r.account.OfOrganization:
		return "An organization token cannot queue runs. Use a user's or a team's."
	case w.RunsDenied:
		return "Your token may not queue runs in it."
	case w.Locked:
		return "It is locked. Unlock it, and replan it again."
	case w.Repository == "" && (w.Code.ID == "" || w.Code.Status == "archived"):
		return "Upstream has no configuration of it to run. Upload its code, as terraform apply does."
	}
	return ""
}

// expectsRun reports whether a run should show up at any moment.
func (r *Replan) expectsRun(t *track) bool {
	return t.due || !t.lostAt.IsZero() || time.Since(r.unansweredTrigger(t)) < graceBeats*r.beat
}

// unansweredTrigger is when a state was last seen whose apply should have queued a run that has not been seen. It is zero if none was.
func (r *Replan) unansweredTrigger(t *track) (seenAt time.Time) {
	w := r.latest(t)
	if w.ExecutionMode == "local" {
		return seenAt
	}
	newest := w.Run.PlanBegan
	for _, run := range t.runs {
		if run.PlanBegan.After(newest) {
			newest = run.PlanBegan
		}
	}
	for _, trigger := range w.Triggers {
		source := r.tracks[trigger.ProducerID]
		if source == nil {
			continue
		}
		if state := r.latest(source).State; state.RunID != "" && state.CreatedAt.After(newest) && source.stateSeenAt.After(seenAt) {
			seenAt = source.stateSeenAt
		}
	}
	return seenAt
}

// reread reads a workspace again, and its current run if that is a new one.
func (r *Replan) reread(ctx context.Context, t *track) error {
	before := r.latest(t)
	t.readAt, t.due = time.Now(), true
	if err := r.snap.Refetch(ctx, before.ID); refused(err) {
		t.obstacle, t.due, t.lostAt = sentence(err), false, time.Time{}
		return nil
	} else if err != nil {
		return err
	}
	if err := r.updateView(ctx); err != nil {
		return err
	}
	w := r.latest(t)
	if w.State.ID != before.State.ID {
		t.stateSeenAt = time.Now()
	}
	if w.Run.ID != "" && w.Run.ID != t.workspace.Run.ID && t.find(w.Run.ID) == nil && t.selected {
		if err := r.readRun(ctx, t, w.Run.ID); err != nil {
			return err
		}
	}
	t.due = false
	return nil
}

func (t *track) find(runID string) *watch {
	if i := slices.IndexFunc(t.runs, func(w *watch) bool { return w.ID == runID }); i >= 0 {
		return t.runs[i]
	}
	return nil
}

// readRun reads a run, new or not. One that can no longer be read counts as errored, so that nothing runs behind it.
func (r *Replan) readRun(ctx context.Context, t *track, id string) error {
	known := t.find(id)
	if known != nil {
		known.readAt = time.Now()
	}
	run, err := r.client.Run(ctx, id)
	if refused(err) {
		t.obstacle = sentence(err)
		if known != nil {
			known.Status, known.Unreadable = "errored", t.obstacle
		}
		return nil
	}
	if err != nil {
		return err
	}
	found := r.keep(t, run)
	if found.Confirmable && r.request.Apply && found.QueuedBy != topology.ByAnother && !found.codeChecked {
		// Until its code has been looked up, the run must not pass for one of new code.
		found.Confirmable = false
		if found.CodeApplied, err = r.codeApplied(ctx, t, found.CodeID); err != nil {
			return err
		}
		found.Confirmable, found.codeChecked = true, true
	}
	return nil
}

// keep takes in a run as upstream gave it.
func (r *Replan) keep(t *track, run hcp.RunDetail) *watch {
	found := t.find(run.ID)
	if found == nil {
		// Anybody can copy the message, so the author must match too.
		sameAuthor := run.AuthorID == r.account.ID || run.AuthorID == "" && r.account.ID == ""
		if strings.HasPrefix(run.Message, message) && sameAuthor && run.Plain {
			run.QueuedBy = topology.ByEarlierReplan
			if !t.lostAt.IsZero() {
				run.QueuedBy, t.lostAt, t.obstacle = topology.ByThisReplan, time.Time{}, ""
			}
		}
		found = &watch{RunDetail: run}
		t.runs = append(t.runs, found)
	}
	run.QueuedBy, run.CodeApplied = found.QueuedBy, found.CodeApplied
	run.FailedPolicy = run.FailedPolicy || found.FailedPolicy
	if run.Refusal == "" {
		run.Refusal = found.Refusal
	}
	found.RunDetail, found.readAt = run, time.Now()
	if run.Counts() {
		t.goodRunID = run.ID
	}
	return found
}

// codeApplied reports whether a run of a configuration version has applied in full or found no change.
// It lists the workspace's runs only if neither its last good run nor the one that wrote its state is such a run.
func (r *Replan) codeApplied(ctx context.Context, t *track, codeID string) (bool, error) {
	proves := func(run hcp.RunDetail) bool {
		return codeID != "" && run.CodeID == codeID && run.Counts() && !run.Destroy
	}
	for _, id := range slices.Compact([]string{t.goodRunID, r.latest(t).State.RunID}) {
		if id == "" {
			continue
		}
		run, err := r.client.Run(ctx, id)
		if err != nil && !refused(err) || proves(run) {
			return err == nil, err
		}
		if err == nil && id == t.goodRunID {
			return false, nil
		}
	}
	runs, err := r.client.RecentRuns(ctx, t.workspace.ID)
	if refused(err) {
		return false, nil
	}
	return slices.ContainsFunc(runs, proves), err
}

// sentence is the text of an upstream error, which starts with "could not".
func sentence(err error) string { return "Weir " + err.Error() + "." }
