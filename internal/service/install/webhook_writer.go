package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
)

const (
	// configurationName and the URL together mark a configuration as Weir's.
	configurationName = "Weir"
	maxConfigurations = 20
)

// triggers is every step of a run, so that Weir also knows which workspaces are running. It is sorted.
var triggers = []string{"run:applying", "run:completed", "run:created", "run:errored", "run:needs_attention", "run:planning"}

var (
	errFull           = cannot("it already has 20 notification configurations, which is the most that upstream allows; delete one and install again")
	errProjectRefuses = errors.New("the project takes no webhook, so each of its workspaces needs one")
)

type webhookWriter struct {
	Endpoint
	lease    *store.Lease
	upstream hcp.Upstream
}

func (w webhookWriter) write(ctx context.Context, hook store.Installation) (now store.Installed, wrote bool, err error) {
	if hook.Scope == store.OnProject && hook.Wish == store.WishRemove && hook.Exists() {
		lacking, err := w.lease.Unreplaced(ctx, hook)
		if err != nil {
			return now, false, err
		}
		if len(lacking) > 0 {
			return now, false, cannot("The webhook of the project %s was kept, because Weir could not give %s a webhook in its place. Fix that, and remove again.",
				hook.SubjectName, plan.List(lacking))
		}
	}
	now, wrote, err = w.converge(ctx, hook)
	switch status := hcp.Status(err); {
	case !hook.Exists() && hook.Wish == store.WishRemove && hcp.IsNotFound(err):
		// Where the token cannot manage notifications, Weir has put none.
		err = nil
	case !hook.Exists() && hook.Wish.Installs() && hook.Scope == store.OnProject && projectRefuses(err):
		err = errProjectRefuses
	case status == http.StatusBadRequest:
		err = fmt.Errorf("%w. Upstream must be able to reach %s: check WEIR_PUBLIC_URL, and that no firewall or sign-in page is in the way", err, w.URL)
	case status == http.StatusForbidden || status == http.StatusNotFound:
		err = fmt.Errorf("%w. %s", err, noteWebhookToken)
	}
	return now, wrote, err
}

func (w webhookWriter) converge(ctx context.Context, hook store.Installation) (now store.Installed, wrote bool, err error) {
	upstream, subject := w.upstream.For(hook.Org), hcp.OfWorkspace(hook.SubjectID)
	if hook.Scope == store.OnProject {
		subject = hcp.OfProject(hook.SubjectID)
	}
	all, err := upstream.Notifications(ctx, subject)
	if err != nil {
		return now, false, err
	}
	ours := slices.DeleteFunc(slices.Clone(all), func(n hcp.Notification) bool { return !w.owns(hook, n) })

	if hook.Wish.Installs() {
		wanted := hcp.Notification{Name: configurationName, URL: w.URL, Enabled: true, Triggers: triggers}
		if len(ours) == 0 {
			wanted, err = upstream.CreateNotification(ctx, subject, wanted, w.Secret)
			if hcp.Status(err) == http.StatusUnprocessableEntity && len(all) >= maxConfigurations {
				err = errFull
			}
			wrote = true
		} else {
			wanted.ID = ours[0].ID
			if !w.intact(hook, ours[0]) {
				_, err = upstream.UpdateNotification(ctx, wanted, w.Secret)
				wrote = true
			}
			ours = ours[1:]
		}
		if err != nil {
			return now, false, err
		}
		now = store.Installed{UpstreamID: wanted.ID, URL: w.URL, SecretDigest: w.digest()}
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
func (w webhookWriter) owns(hook store.Installation, n hcp.Notification) bool {
	return n.Destination == "generic" && n.Name == configurationName &&
		(n.URL == w.URL || n.ID == hook.UpstreamID && n.URL == hook.URL)
}

// intact reports whether n needs no write.
func (w webhookWriter) intact(hook store.Installation, n hcp.Notification) bool {
	return hook.Installed == store.Installed{UpstreamID: n.ID, URL: w.URL, SecretDigest: w.digest()} && n.URL == w.URL && n.Enabled &&
		slices.Equal(slices.Sorted(slices.Values(n.Triggers)), triggers)
}

// projectRefuses reports a failure that workspaces may not share: an older server, a plan without the feature, a full project.
func projectRefuses(err error) bool {
	return errors.Is(err, errFull) ||
		slices.Contains([]int{http.StatusPaymentRequired, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
			http.StatusUnprocessableEntity}, hcp.Status(err))
}
