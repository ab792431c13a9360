// Package expiry revokes grants at their end date, and tells people some days before a grant or a role ends.
package expiry

import (
	"context"
	"fmt"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/store"
)

type worker struct {
	lease   *store.Lease
	catalog *catalog.Catalog
	changes *change.Service
	people  change.Resolver
}

// Job is the background work, for one term of the upstream lock. What is due lives in rows, so an end outlasts a restart.
func Job(lease *store.Lease, graphs *catalog.Catalog, changes *change.Service, people change.Resolver) jobs.Job {
	w := &worker{lease, graphs, changes, people}
	return jobs.Job{Queue: store.QueueExpiry, Width: 1, Next: w.next}
}

func (w *worker) next(ctx context.Context) ([]jobs.Task, error) {
	var tasks []jobs.Task
	if due, err := w.lease.RemindersDue(ctx); err != nil {
		return nil, err
	} else if due {
		tasks = append(tasks, jobs.Task{Key: "reminders", Run: w.lease.SendReminders})
	}
	endings, err := w.lease.DueEndings(ctx)
	for _, e := range endings {
		// After an outage, the graph may lack a read that was added meanwhile.
		if current, err := w.lease.Current(ctx, e.Org, e.Consumer); err != nil {
			return nil, err
		} else if current {
			tasks = append(tasks, jobs.Task{Key: e.Producer + "/" + e.Consumer, Run: func(ctx context.Context) error { return w.end(ctx, e) }})
		}
	}
	return tasks, err
}

func (w *worker) end(ctx context.Context, e store.Ending) error {
	v, err := w.catalog.Latest(ctx, e.Org)
	if err != nil {
		return err
	}
	revoke, err := w.prepare(ctx, v, e)
	if err != nil {
		return fmt.Errorf("end the grant for %s: %w", v.Named(e.Consumer, "").Name, err)
	}
	return w.lease.EndGrant(ctx, e, revoke)
}

// prepare makes the revoke a change where it is safe, and a proposal where it is not.
// The change runs on the rights of whoever set the date: nobody borrows the service token's.
func (w *worker) prepare(ctx context.Context, v *organization.View, e store.Ending) (ledger.Change, error) {
	request := change.Request{
		Steps:  []plan.Step{{Action: plan.Revoke, Producer: e.Producer, Consumer: e.Consumer}},
		Reason: fmt.Sprintf("The grant ended on %s, as set in %s.", past.Format(e.ExpiresAt), e.DatedBy),
	}
	dating, err := w.lease.Change(ctx, e.Org, e.DatedBy)
	if err != nil {
		return ledger.Change{}, err
	}
	setter := dating.Authority().Name
	title := "end date (set by " + setter + ")"
	why, err := heldBack(v, e)
	if err != nil {
		return ledger.Change{}, err
	}
	if why == "" {
		who, err := w.people.Resolve(ctx, dating.Authority())
		if err != nil {
			return ledger.Change{}, err
		}
		who.Name = title
		switch c, err := w.changes.Prepare(ctx, who, v, request); {
		case problem.Code(err) == "":
			return c, err
		case problem.Code(err) == "warnings":
			why = "there are warnings to acknowledge"
		case w.changes.ReadOnly():
			why = "Weir is read-only"
		default:
			why = setter + ", who set the date, may no longer change this producer"
		}
	}
	request.Propose, request.Reason = true, request.Reason+" Revoking it needs approval because "+why+"."
	return w.changes.Prepare(ctx, rights.Principal{
		// An id for each grant, so that the limit on one author's open proposals holds none back.
		Identity: rights.Identity{Kind: store.KindExpiry, ID: e.Producer + "/" + e.Consumer, Name: title},
		Roles:    []rights.Role{{Name: rights.Viewer, Org: e.Org}},
	}, v, request)
}

func heldBack(v *organization.View, e store.Ending) (string, error) {
	if e.EndedBy != "" {
		return "Weir's own revoke, " + e.EndedBy + ", did not go through", nil
	}
	producer, err := v.Workspace(e.Producer)
	if err != nil {
		return "", err
	}
	consumer, err := v.Workspace(e.Consumer)
	if err != nil {
		return "", err
	}
	return plan.HeldBack(v.Graph, producer, consumer), nil
}
