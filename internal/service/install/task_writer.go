package install

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
)

const (
	taskName = "weir"
	// taskDescription marks a task that Weir made. One that was made by hand for Weir's URL is used, and never deleted.
	taskDescription = "Weir checks that a run can read what it needs, and breaks no other workspace."
)

var bothStages = []string{verdict.PrePlan, verdict.PostPlan}

type taskWriter struct {
	Endpoint
	store    *store.Store
	lease    *store.Lease
	upstream hcp.Upstream

	// mu is held while the task itself is looked at or written, so that no two rows make one each.
	mu    sync.Mutex
	found map[string]foundTask
}

// foundTask is the outcome of looking for an organization's task, which all the rows of one request share.
type foundTask struct {
	ticket store.Ticket
	task   store.Task
	err    error
}

func (w *taskWriter) write(ctx context.Context, i store.Installation) (now store.Installed, wrote bool, err error) {
	task, wrote, err := w.task(ctx, i)
	switch {
	case err != nil:
		return now, false, err
	case i.Scope == store.OnOrganization && i.Wish.Installs():
		return store.Installed{UpstreamID: task.ID, Enforcement: task.Global}, wrote, nil
	case i.Scope == store.OnOrganization || task.ID == "":
		return now, wrote, nil
	}
	now, wrote, err = attach(ctx, w.upstream.For(i.Org), i, task.ID)
	switch hcp.Status(err) {
	case http.StatusForbidden, http.StatusNotFound:
		err = fmt.Errorf("%w. %s", err, noteTaskToken)
	case http.StatusPaymentRequired, http.StatusUnprocessableEntity:
		err = fmt.Errorf("%w. %s", err, noteFree)
	}
	return now, wrote, err
}

// task returns Weir's task, which it makes or corrects for a request to install. It is zero if there is none.
func (w *taskWriter) task(ctx context.Context, i store.Installation) (task store.Task, wrote bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if found := w.found[i.Org]; found.ticket == i.Ticket && i.Scope == store.OnWorkspace {
		return found.task, false, found.err
	}
	task, wrote, err = w.converge(ctx, i)
	switch hcp.Status(err) {
	case http.StatusForbidden, http.StatusNotFound:
		err = fmt.Errorf("%w. %s The server or its edition may also lack run tasks", err, noteTaskToken)
	case http.StatusBadRequest, http.StatusPaymentRequired, http.StatusUnprocessableEntity:
		limit := noteFree
		if i.Scope == store.OnOrganization {
			limit = noteGlobal
		}
		err = fmt.Errorf("%w. %s Upstream must also be able to reach %s", err, limit, w.URL)
	}
	if err == nil || forAdmins(err) && !hcp.IsTransient(err) {
		w.found[i.Org] = foundTask{i.Ticket, task, err}
	}
	return task, wrote, err
}

func (w *taskWriter) converge(ctx context.Context, i store.Installation) (known store.Task, wrote bool, err error) {
	upstream := w.upstream.For(i.Org)
	known, err = w.store.Task(ctx, i.Org)
	if err != nil {
		return known, false, err
	}
	all, err := upstream.Tasks(ctx, i.Org)
	// A server without run tasks has nothing to remove.
	if err != nil && (i.Wish.Installs() || known.ID != "" || !hcp.IsNotFound(err)) {
		return known, false, err
	}
	task := w.ours(all, known)
	if task.ID != known.ID {
		known = store.Task{ID: task.ID, URL: task.URL}
	}
	if i.Wish == store.WishDelete && task.ID != "" && task.Description == taskDescription && globalEnforcement(task) == "" {
		if err := upstream.DeleteTask(ctx, task.ID); err != nil {
			return known, false, err
		}
		return store.Task{}, true, w.lease.SaveTask(ctx, i.Org, store.Task{})
	}
	wanted := task
	wanted.Global = globalChange(task, i)
	works := task.Enabled && task.URL == w.URL && known.URL == w.URL && known.SecretDigest == w.digest()
	wrote = wanted.Global != nil || i.Wish.Installs() && !works
	if wrote {
		wanted.URL, wanted.Enabled = w.URL, task.Enabled || i.Wish.Installs()
		task, err = upstream.SaveTask(ctx, i.Org, wanted, w.Secret)
		if err != nil {
			return known, false, err
		}
		known = store.Task{ID: task.ID, URL: w.URL, SecretDigest: w.digest()}
	}
	known.Global = globalEnforcement(task)
	if err := w.lease.SaveTask(ctx, i.Org, known); err != nil {
		return known, false, err
	}
	if i.Scope == store.OnOrganization && i.Wish.Installs() && known.Global == "" {
		return known, false, cannot("The server took the request and did not make the task global. %s", noteGlobal)
	}
	return known, wrote, nil
}

// globalEnforcement is empty unless the task applies to every workspace.
func globalEnforcement(task hcp.Task) string {
	if task.Global == nil || !task.Global.Enabled {
		return ""
	}
	return task.Global.Enforcement
}

// globalChange is the global configuration to write for a request, or nil to leave it alone.
func globalChange(task hcp.Task, i store.Installation) *hcp.GlobalTask {
	present := globalEnforcement(task)
	switch {
	case i.Scope != store.OnOrganization:
		return nil
	case i.Wish == store.WishRemove && present != "":
		return &hcp.GlobalTask{Use: task.Global.Use}
	case !i.Wish.Installs():
		return nil
	}
	level := enforcementFor(i.Wish, present)
	if level == present && atEveryStage(task.Global.Use) {
		return nil
	}
	return &hcp.GlobalTask{Enabled: true, Use: hcp.Use{Enforcement: level, Stages: bothStages}}
}

// ours is the task that has Weir's URL, or had it when Weir installed it. If there is none, it is one to make.
func (w *taskWriter) ours(all []hcp.Task, known store.Task) hcp.Task {
	task := hcp.Task{Name: taskName, Description: taskDescription}
	for _, t := range all {
		switch {
		case t.ID == known.ID && t.URL == known.URL:
			return t
		case t.URL == w.URL && task.ID == "":
			task = t
		case t.Name == taskName && task.ID == "":
			// Names are unique, and this one is another Weir's.
			task.Name = fmt.Sprintf("%s-%.4x", taskName, sha256.Sum256([]byte(w.URL)))
		}
	}
	return task
}

// attach puts the task on a workspace, or takes it off.
func attach(ctx context.Context, upstream *hcp.Client, i store.Installation, taskID string) (now store.Installed, wrote bool, err error) {
	present, err := attachmentOf(ctx, upstream, i.SubjectID, taskID)
	switch {
	case err != nil || !i.Wish.Installs() && present.ID == "":
		return now, false, err
	case !i.Wish.Installs():
		return now, true, upstream.DeleteAttachment(ctx, i.SubjectID, present.ID)
	}
	level := enforcementFor(i.Wish, present.Enforcement)
	// An older server ignores stages without an error. Reading back shows that, and a second write then gives its one stage.
	for writes := 0; present.Enforcement != level || !atEveryStage(present.Use); writes++ {
		if writes == 2 {
			return now, false, cannot("The server took the request, and does not show the task as %s before the plan. Look at the workspace's run tasks.", level)
		}
		wanted := hcp.Attachment{ID: present.ID, TaskID: taskID, Use: hcp.Use{Enforcement: level, Stages: bothStages}}
		if present.OneStage() {
			// Before the plan, because a run that may not read its producer never gets past the plan.
			wanted.Use = hcp.Use{Enforcement: level, Stage: verdict.PrePlan}
		}
		if err := upstream.SaveAttachment(ctx, i.SubjectID, wanted); err != nil {
			return now, false, err
		}
		wrote = true
		present, err = attachmentOf(ctx, upstream, i.SubjectID, taskID)
		if err != nil {
			return now, false, err
		}
	}
	return store.Installed{UpstreamID: taskID, Enforcement: level, PrePlanOnly: present.OneStage()}, wrote, nil
}

// attachmentOf is zero if the task is not attached.
func attachmentOf(ctx context.Context, upstream *hcp.Client, workspaceID, taskID string) (hcp.Attachment, error) {
	all, err := upstream.Attachments(ctx, workspaceID)
	for _, a := range all {
		if a.TaskID == taskID {
			return a, nil
		}
	}
	return hcp.Attachment{}, err
}

// atEveryStage reports whether the task is called at all the stages that Weir wants and the server offers.
func atEveryStage(use hcp.Use) bool {
	if use.OneStage() {
		return use.Stage == verdict.PrePlan
	}
	return slices.Contains(use.Stages, verdict.PrePlan) && slices.Contains(use.Stages, verdict.PostPlan)
}
