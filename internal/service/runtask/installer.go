package runtask

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	taskName = "weir"
	// taskDescription marks a task that Weir made. One that was made by hand for Weir's URL is used, and never deleted.
	taskDescription = "Weir checks that a run can read what it needs, and breaks no other workspace."

	installWidth = 4
	// maxAttempts, with waits that double from a second, outlasts about four minutes of outage.
	maxAttempts = 9
)

// installer carries out admins' requests, on the server that holds the upstream lock.
type installer struct {
	*Service
	lease    *store.Lease
	upstream hcp.Upstream

	// mu is held while the task itself is looked at or written, so that no two rows make one each.
	mu    sync.Mutex
	found map[string]foundTask
}

// foundTask is the outcome of looking for an organization's task, which all the rows of one request share.
type foundTask struct {
	ticket store.Ticket
	id     string
	err    error
}

func use(enforcement string) hcp.Use {
	return hcp.Use{Enforcement: enforcement, Stages: []string{verdict.PrePlan, verdict.PostPlan}}
}

func uses(u hcp.Use, enforcement string) bool {
	return u.Enforcement == enforcement && slices.Contains(u.Stages, verdict.PrePlan) && slices.Contains(u.Stages, verdict.PostPlan)
}

func (in *installer) next(ctx context.Context) ([]jobs.Task, error) {
	due, err := in.lease.DueAttachments(ctx)
	tasks := make([]jobs.Task, len(due))
	for i, a := range due {
		tasks[i] = jobs.Task{Key: a.Org + "/" + a.WorkspaceID, Run: func(ctx context.Context) error { return in.run(ctx, a) }}
	}
	return tasks, err
}

func (in *installer) run(ctx context.Context, a store.Attachment) error {
	taskID, wrote, err := in.task(ctx, a)
	if err == nil && a.WorkspaceID != "" && taskID != "" {
		wrote, err = in.attach(ctx, a, taskID)
	}
	switch {
	case err == nil:
		return in.lease.FinishAttachment(ctx, a, taskID, wrote)
	case ctx.Err() != nil || !shown(err):
		return err
	case hcp.IsTransient(err) && a.Attempts+1 < maxAttempts:
		return in.lease.FailAttachment(ctx, a, err.Error(), max(time.Second<<a.Attempts, hcp.RetryAfter(err)))
	}
	return in.lease.FailAttachment(ctx, a, err.Error(), 0)
}

// task returns the id of Weir's task, which it makes or mends for a request to install. It is empty if there is none.
func (in *installer) task(ctx context.Context, a store.Attachment) (id string, wrote bool, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if found := in.found[a.Org]; found.ticket == a.Ticket && a.WorkspaceID != "" {
		return found.id, false, found.err
	}
	id, wrote, err = in.converge(ctx, a)
	switch hcp.Status(err) {
	case http.StatusForbidden, http.StatusNotFound:
		err = fmt.Errorf("%w. %s The server or its edition may also lack run tasks", err, noteToken)
	case http.StatusBadRequest, http.StatusPaymentRequired, http.StatusUnprocessableEntity:
		limit := noteFree
		if a.WorkspaceID == "" {
			limit = noteGlobal
		}
		err = fmt.Errorf("%w. %s Upstream must also be able to reach %s", err, limit, in.url)
	}
	if err == nil || shown(err) && !hcp.IsTransient(err) {
		in.found[a.Org] = foundTask{a.Ticket, id, err}
	}
	return id, wrote && a.WorkspaceID == "", err
}

// converge lists first, so that no repeat or retry makes a second task.
func (in *installer) converge(ctx context.Context, a store.Attachment) (id string, wrote bool, err error) {
	upstream := in.upstream.For(a.Org)
	known, err := in.store.RunTask(ctx, a.Org)
	if err != nil {
		return "", false, err
	}
	all, err := upstream.Tasks(ctx, a.Org)
	if err != nil && (a.Installs() || known.TaskID != "" || !hcp.IsNotFound(err)) {
		return "", false, err
	}
	task := in.ours(all, known)
	if task.ID != known.TaskID {
		known = store.RunTask{TaskID: task.ID}
		if task.ID != "" {
			known.URL = task.URL
		}
	}
	wanted, global := task, a.WorkspaceID == ""
	wanted.Global = nil
	switch isGlobal := task.Global != nil && task.Global.Enabled; {
	case a.Wanted == store.WantDeleted && task.ID != "" && task.Description == taskDescription:
		if err := upstream.DeleteTask(ctx, task.ID); err != nil {
			return "", false, err
		}
		return "", true, in.lease.SaveRunTask(ctx, a.Org, store.RunTask{})
	case global && a.Installs() && (!isGlobal || !uses(task.Global.Use, a.Wanted)):
		wanted.Global = &hcp.GlobalTask{Enabled: true, Use: use(a.Wanted)}
	case global && !a.Installs() && isGlobal:
		wanted.Global = &hcp.GlobalTask{Use: task.Global.Use}
	}
	works := task.Enabled && task.URL == in.url && in.current(known)
	if wrote = wanted.Global != nil || a.Installs() && !works; wrote {
		wanted.URL, wanted.Enabled = in.url, task.Enabled || a.Installs()
		if task, err = upstream.SaveTask(ctx, a.Org, wanted, in.secret); err != nil {
			return "", false, err
		}
		known = store.RunTask{TaskID: task.ID, URL: in.url, SecretDigest: in.digest}
	}
	if known.Global = ""; task.Global != nil && task.Global.Enabled {
		known.Global = task.Global.Enforcement
	}
	if err := in.lease.SaveRunTask(ctx, a.Org, known); err != nil {
		return "", false, err
	}
	if global && a.Installs() && known.Global == "" {
		return "", false, cannot("The server took the request and did not make the task global. %s", noteGlobal)
	}
	return task.ID, wrote, nil
}

// ours is the task that has Weir's URL, or had it when Weir installed it. If there is none, it is one to make.
func (in *installer) ours(all []hcp.Task, known store.RunTask) hcp.Task {
	task := hcp.Task{Name: taskName, Description: taskDescription}
	for _, t := range all {
		switch {
		case t.ID == known.TaskID && t.URL == known.URL:
			return t
		case t.URL == in.url && task.ID == "":
			task = t
		case t.Name == taskName && task.ID == "":
			// Names are unique, and this one is another Weir's.
			task.Name = fmt.Sprintf("%s-%.4x", taskName, sha256.Sum256([]byte(in.url)))
		}
	}
	return task
}

func (in *installer) attach(ctx context.Context, a store.Attachment, taskID string) (wrote bool, err error) {
	upstream := in.upstream.For(a.Org)
	all, err := upstream.Attachments(ctx, a.WorkspaceID)
	attached := hcp.Attachment{TaskID: taskID}
	if i := slices.IndexFunc(all, func(other hcp.Attachment) bool { return other.TaskID == taskID }); i >= 0 {
		attached = all[i]
	}
	switch {
	case err != nil:
	case !a.Installs() && attached.ID != "":
		wrote, err = true, upstream.DeleteAttachment(ctx, a.WorkspaceID, attached.ID)
	case a.Installs() && !uses(attached.Use, a.Wanted):
		attached.Use = use(a.Wanted)
		wrote, err = true, upstream.SaveAttachment(ctx, a.WorkspaceID, attached)
	}
	switch hcp.Status(err) {
	case http.StatusForbidden, http.StatusNotFound:
		err = fmt.Errorf("%w. %s", err, noteToken)
	case http.StatusPaymentRequired, http.StatusUnprocessableEntity:
		err = fmt.Errorf("%w. %s", err, noteFree)
	}
	return wrote, err
}
