package hcpsim

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// runListsPerMinute is the limit that lists of runs have besides the general one.
const runListsPerMinute = 30

func (r *run) message() string { return cmp.Or(r.Message, runMessage) }

func (r *run) planID() string { return "plan-" + digest(r.id) }

// operation is the run's value of filter[operation].
func (r *run) operation() string {
	switch {
	case r.Speculative:
		return "plan_only"
	case r.RefreshOnly:
		return "refresh_only"
	case r.Destroy:
		return "destroy"
	}
	return "plan_and_apply"
}

func (c *call) runResource(r *run) resource {
	// Unlike created-at, these have whole seconds.
	stamps := object{}
	for status, at := range r.reached {
		if status != "pending" && status != "policy_override" {
			stamps[strings.ReplaceAll(status, "_", "-")+"-at"] = at.UTC().Format("2006-01-02T15:04:05+00:00")
		}
	}
	variables := each(slices.Sorted(maps.Keys(r.Variables)), func(key string) object { return object{"key": key, "value": r.Variables[key]} })
	relationships := object{
		"workspace": one("workspaces", r.workspace.id), "configuration-version": one("configuration-versions", r.code.identifier()),
		"plan": one("plans", r.planID()),
	}
	if r.author != "" {
		relationships["created-by"] = one("users", "user-"+digest(r.author))
	}
	decides := c.decidesIn(r.workspace)
	return resource{ID: r.id, Type: "runs", Relationships: relationships, Attributes: object{
		"status": r.status, "created-at": timestamp(r.createdAt), "status-timestamps": stamps, "message": r.message(), "source": r.source,
		"auto-apply": r.AutoApply, "plan-only": r.Speculative, "refresh-only": r.RefreshOnly, "is-destroy": r.Destroy,
		"target-addrs": r.Targets, "variables": variables, "has-changes": r.status != "planning" && r.plan.hasChanges(),
		"actions":     object{"is-confirmable": r.confirmable(), "is-discardable": r.discardable()},
		"permissions": object{"can-apply": decides, "can-discard": decides},
	}}
}

func (r *run) planResource() resource {
	attributes := object{"status": "pending", "resource-additions": nil, "resource-changes": nil, "resource-destructions": nil}
	switch {
	case r.status == "planning":
		attributes["status"] = "running"
	case r.plan != nil && r.plan.Fails:
		attributes["status"] = "errored"
	case r.plan != nil:
		attributes = object{
			"status": "finished", "has-changes": r.plan.hasChanges(),
			"resource-additions": r.plan.Add, "resource-changes": r.plan.Change, "resource-destructions": r.plan.Destroy,
		}
	}
	return resource{ID: r.planID(), Type: "plans", Attributes: attributes}
}

// decidesIn reports whether the caller may create, confirm and discard the workspace's runs.
func (c *call) decidesIn(w *workspace) bool {
	return c.token.administers(w) && c.token.kind != OrganizationToken
}

// runInPath returns nil for a run that the caller may not see.
func (c *call) runInPath() *run {
	r := c.runs[c.r.PathValue("run")]
	if r == nil || c.workspaces[r.workspace.id] == nil || !c.token.reads(r.workspace) {
		return nil
	}
	return r
}

func (c *call) showRun() reply {
	r := c.runInPath()
	if r == nil {
		return notFound()
	}
	doc := document{Data: c.runResource(r)}
	if slices.Contains(commaList(c.query.Get("include")), "plan") {
		doc.Included = []resource{r.planResource()}
	}
	return jsonReply(http.StatusOK, doc)
}

// listRuns serves the newest first, and speculative ones only if asked.
func (c *call) listRuns(w *workspace) reply {
	if header := (http.Header{}); c.opts.RateLimit > 0 && !c.spend(header, c.payer()+" runs", quota{runListsPerMinute, time.Minute, SlidingWindow}) {
		refused := tooManyRequests()
		refused.header = header
		return refused
	}
	operations, statuses := commaList(c.query.Get("filter[operation]")), commaList(c.query.Get("filter[status]"))
	listed := keep(w.runs, func(r *run) bool {
		return (len(operations) == 0 && !r.Speculative || slices.Contains(operations, r.operation())) &&
			(len(statuses) == 0 || slices.Contains(statuses, r.status))
	})
	slices.Reverse(listed)
	slices.SortStableFunc(listed, func(a, b *run) int { return b.createdAt.Compare(a.createdAt) })
	return pagedEach(c, listed, c.runResource)
}

func (c *call) createRun() reply {
	var body struct {
		Attributes struct {
			Message     string
			AutoApply   *bool    `json:"auto-apply"`
			PlanOnly    bool     `json:"plan-only"`
			RefreshOnly bool     `json:"refresh-only"`
			Destroy     bool     `json:"is-destroy"`
			Targets     []string `json:"target-addrs"`
		}
		Relationships struct{ Workspace struct{ Data identifier } }
	}
	if refused := c.decode(&body); refused != nil {
		return *refused
	}
	w, asked := c.workspaces[body.Relationships.Workspace.Data.ID], body.Attributes
	switch {
	case w == nil || !c.decidesIn(w):
		return notFound()
	case w.executionMode == "local":
		return invalid("Remote runs are not available in a workspace with local execution")
	case w.code == nil || w.code.archived && w.code.repository == "":
		return invalid("Configuration version is missing")
	case asked.RefreshOnly && asked.Destroy:
		return invalid("A run cannot both destroy and only refresh")
	}
	r := c.enqueue(w, RunRequest{
		Message: asked.Message, AutoApply: *cmp.Or(asked.AutoApply, &w.autoApply), Speculative: asked.PlanOnly,
		RefreshOnly: asked.RefreshOnly, Destroy: asked.Destroy, Targets: asked.Targets,
	})
	r.source, r.author = "tfe-api", c.token.user
	return jsonReply(http.StatusCreated, document{Data: c.runResource(r)})
}

// deciding serves an action on a run. decision reports whether the run's status allows it.
func deciding(decision func(*Server, *run) bool) handler {
	return func(c *call) reply {
		r := c.runInPath()
		if r == nil || !c.decidesIn(r.workspace) {
			return notFound()
		}
		if !decision(c.Server, r) {
			return errorReply(http.StatusConflict, "transition not allowed")
		}
		return reply{status: http.StatusAccepted}
	}
}
