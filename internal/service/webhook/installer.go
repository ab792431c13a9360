package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	// configurationName and the URL together mark a configuration as Weir's.
	configurationName = "Weir"
	maxConfigurations = 20

	installWidth = 4
	// maxAttempts, with waits that double from a second, outlasts about four minutes of outage.
	maxAttempts = 9
)

// triggers is every step of a run, so that Weir also knows which workspaces are running. It is sorted.
var triggers = []string{"run:applying", "run:completed", "run:created", "run:errored", "run:needs_attention", "run:planning"}

var errFull = errors.New("it already has 20 notification configurations, which is the most that upstream allows; delete one and install again")

// installer carries out admins' requests, on the server that holds the upstream lock.
type installer struct {
	*Service
	lease    *store.Lease
	upstream hcp.Upstream
}

// Job returns the background work of Install and Remove.
func (s *Service) Job(lease *store.Lease, upstream hcp.Upstream) jobs.Job {
	in := installer{s, lease, upstream}
	return jobs.Job{Queue: store.QueueWebhooks, Width: installWidth, Next: func(ctx context.Context) ([]jobs.Task, error) {
		due, err := lease.DueWebhooks(ctx)
		tasks := make([]jobs.Task, len(due))
		for i, h := range due {
			tasks[i] = jobs.Task{Key: h.SubjectID, Run: func(ctx context.Context) error { return in.run(ctx, h) }}
		}
		return tasks, err
	}}
}

func (in installer) run(ctx context.Context, h store.Webhook) error {
	if h.IsProject && h.Action == store.WebhookRemove && h.Installed() {
		lacking, err := in.lease.UnreplacedWebhooks(ctx, h)
		if err != nil {
			return err
		}
		if len(lacking) > 0 {
			return in.lease.FailWebhook(ctx, h, fmt.Sprintf(
				"The webhook of the project %s was kept, because Weir could not give %s a webhook in its place. Fix that, and remove again.",
				h.SubjectName, plan.List(lacking)), 0)
		}
	}
	now, wrote, err := in.converge(ctx, h)
	switch {
	case err == nil:
		return in.lease.FinishWebhook(ctx, h, now, wrote)
	case ctx.Err() != nil:
		return err
	case hcp.IsTransient(err) && h.Attempts+1 < maxAttempts:
		return in.lease.FailWebhook(ctx, h, err.Error(), max(time.Second<<h.Attempts, hcp.RetryAfter(err)))
	case !h.Installed() && h.Action == store.WebhookRemove && hcp.IsNotFound(err):
		// Where the token cannot manage notifications, Weir has put none.
		return in.lease.FinishWebhook(ctx, h, store.Installation{}, false)
	case !h.Installed() && h.Action == store.WebhookInstall && h.IsProject && projectRefuses(err):
		return in.lease.SpreadWebhook(ctx, h)
	}
	return in.lease.FailWebhook(ctx, h, in.explain(err), 0)
}

// converge brings upstream to what h asks for. It lists first, so that no repeat or retry makes a second configuration.
func (in installer) converge(ctx context.Context, h store.Webhook) (now store.Installation, wrote bool, err error) {
	upstream, subject := in.upstream.For(h.Org), hcp.OfWorkspace(h.SubjectID)
	if h.IsProject {
		subject = hcp.OfProject(h.SubjectID)
	}
	all, err := upstream.Notifications(ctx, subject)
	if err != nil {
		return now, false, err
	}
	ours := slices.DeleteFunc(slices.Clone(all), func(n hcp.Notification) bool { return !in.owns(h, n) })

	if h.Action == store.WebhookInstall {
		wanted := hcp.Notification{Name: configurationName, URL: in.url, Enabled: true, Triggers: triggers}
		if len(ours) == 0 {
			wanted, err = upstream.CreateNotification(ctx, subject, wanted, in.secret)
			if hcp.Status(err) == http.StatusUnprocessableEntity && len(all) >= maxConfigurations {
				err = errFull
			}
			wrote = true
		} else {
			if wanted.ID = ours[0].ID; !in.intact(h, ours[0]) {
				_, err = upstream.UpdateNotification(ctx, wanted, in.secret)
				wrote = true
			}
			ours = ours[1:]
		}
		if err != nil {
			return now, false, err
		}
		now = store.Installation{ConfigurationID: wanted.ID, URL: in.url, SecretDigest: in.digest}
	}
	for _, spare := range ours {
		if err := upstream.DeleteNotification(ctx, spare.ID); err != nil && !hcp.IsNotFound(err) {
			return now, false, err
		}
		wrote = true
	}
	return now, wrote, nil
}

// owns is true only for Weir's name together with its URL, or with the one it had when it installed there.
// Another Weir's configuration has the name alone, and one made by hand may have the URL alone.
func (in installer) owns(h store.Webhook, n hcp.Notification) bool {
	return n.Destination == "generic" && n.Name == configurationName &&
		(n.URL == in.url || n.ID == h.ConfigurationID && n.URL == h.URL)
}

// intact reports whether n needs no write.
func (in installer) intact(h store.Webhook, n hcp.Notification) bool {
	return in.current(h) && n.ID == h.ConfigurationID && n.URL == in.url && n.Enabled &&
		slices.Equal(slices.Sorted(slices.Values(n.Triggers)), triggers)
}

// projectRefuses reports a failure that workspaces may not share: an older server, a plan without the feature, a full project.
func projectRefuses(err error) bool {
	return errors.Is(err, errFull) ||
		slices.Contains([]int{http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
			http.StatusUnprocessableEntity}, hcp.Status(err))
}

func (in installer) explain(err error) string {
	switch hcp.Status(err) {
	case http.StatusBadRequest:
		return fmt.Sprintf("%v. Upstream must be able to reach %s: check WEIR_PUBLIC_URL, and that no firewall or sign-in page is in the way.", err, in.url)
	case http.StatusForbidden, http.StatusNotFound:
		return fmt.Sprintf("%v. %s", err, noteToken)
	}
	return err.Error()
}
