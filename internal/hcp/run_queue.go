package hcp

import (
	"context"
	"net/http"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// RunDetail is a run in full. Its QueuedBy is a trigger or else another: only the caller knows its own.
type RunDetail struct {
	topology.WatchedRun
	Message string
	// AuthorID is empty where upstream does not say. CodeID is its configuration version.
	AuthorID, CodeID string
	// Plain says that it plans the whole workspace, with no variable or replacement of its own.
	Plain bool
}

type runObject struct {
	identifier
	Attributes struct {
		runAttributes
		Status, Message, Source string
		CreatedAt               string   `json:"created-at"`
		Replaces                []string `json:"replace-addrs"`
		Variables               []struct{}
		Actions                 struct {
			Confirmable bool `json:"is-confirmable"`
		}
		Permissions struct {
			Apply *bool `json:"can-apply"`
		}
	}
	Relationships struct {
		Plan   toOne
		Code   toOne `json:"configuration-version"`
		Author toOne `json:"created-by"`
	}
}

// planAttributes are null until a plan has finished.
type planAttributes struct {
	Additions    *int `json:"resource-additions"`
	Changes      *int `json:"resource-changes"`
	Destructions *int `json:"resource-destructions"`
}

func (o runObject) valid() bool { return o.is("runs") && o.Attributes.Status != "" }

func (o runObject) run(included included) RunDetail {
	a := &o.Attributes
	r := RunDetail{
		WatchedRun: topology.WatchedRun{Run: a.run(o.ID, a.Status, a.CreatedAt), QueuedBy: topology.ByAnother, Confirmable: a.Actions.Confirmable},
		Message:    a.Message, AuthorID: o.Relationships.Author.Data.ID, CodeID: o.Relationships.Code.Data.ID,
	}
	r.Plain = !r.Partial && !r.Destroy && len(a.Replaces)+len(a.Variables) == 0
	r.FailedPolicy = r.AwaitsOverride() || a.Timestamps.SoftFailedAt+a.Timestamps.OverrideAt != ""
	if a.Source == "tfe-run-trigger" && r.Plain {
		r.QueuedBy = topology.ByTrigger
	}
	if a.Permissions.Apply != nil && !*a.Permissions.Apply {
		r.Refusal = "Your token may not apply runs here."
	}
	if plan := included.get(o.Relationships.Plan.Data.identifier).Attributes; plan.Status == "finished" && plan.Additions != nil && plan.Changes != nil && plan.Destructions != nil {
		r.Changes = &topology.Changes{Add: *plan.Additions, Change: *plan.Changes, Destroy: *plan.Destructions}
	}
	return r
}

// Run reads one run, with what its plan would change.
func (c *Client) Run(ctx context.Context, id string) (RunDetail, error) {
	doc, err := getOne[runObject](ctx, c, newCall("read run "+id, "runs", id).with("include", "plan"))
	return doc.Data.run(index(doc.Included)), err
}

// RecentRuns lists a workspace's newest 100 runs, oldest first and without their Changes. Upstream allows 30 calls a minute.
func (c *Client) RecentRuns(ctx context.Context, workspaceID string) ([]RunDetail, error) {
	doc, err := getPage[runObject](ctx, c, newCall("list the runs of "+workspaceID, "workspaces", workspaceID, "runs"), 1)
	var runs []RunDetail
	for _, o := range slices.Backward(doc.Data) {
		runs = append(runs, o.run(nil))
	}
	return runs, err
}

// QueueRun queues a run of a workspace's current code that never applies by itself.
// After a transient error other than a 429, the run may exist all the same, or may yet come to.
func (c *Client) QueueRun(ctx context.Context, workspace topology.Ref, message string) (RunDetail, error) {
	type newRun struct {
		Type          string                         `json:"type"`
		Attributes    map[string]any                 `json:"attributes"`
		Relationships map[string]payload[identifier] `json:"relationships"`
	}
	req := newCall("queue a run in "+workspace.Name, "runs")
	reply, err := c.write(ctx, http.MethodPost, req, &payload[newRun]{newRun{
		// Left out, auto-apply would be the workspace's own setting.
		Type: "runs", Attributes: map[string]any{"message": message, "auto-apply": false},
		Relationships: map[string]payload[identifier]{"workspace": {identifier{Type: typeWorkspaces, ID: workspace.ID}}},
	}})
	if err != nil {
		return RunDetail{}, err
	}
	doc, err := decodeOne[runObject](reply)
	if err != nil {
		return RunDetail{}, c.describe(req.what, c.transport.undecodable(err.Error()))
	}
	return doc.Data.run(nil), nil
}

// ConfirmRun has a run that waits applied. Upstream answers 409 for one that does not wait.
func (c *Client) ConfirmRun(ctx context.Context, id, comment string) error {
	_, err := c.write(ctx, http.MethodPost, newCall("confirm run "+id, "runs", id, "actions", "apply"), &struct {
		Comment string `json:"comment"`
	}{comment})
	return err
}

// Account is whom a token acts as.
type Account struct {
	ID string
	// OfOrganization marks an organization's token, which can neither queue nor confirm a run.
	OfOrganization bool
}

type accountObject struct {
	identifier
	Relationships struct {
		ActsFor toOne `json:"authenticated-resource"`
	}
}

func (o accountObject) valid() bool { return o.is("users") }

// Account reads the token's own.
func (c *Client) Account(ctx context.Context) (Account, error) {
	doc, err := getOne[accountObject](ctx, c, newCall("read the token's account", "account", "details"))
	return Account{ID: doc.Data.ID, OfOrganization: doc.Data.Relationships.ActsFor.Data.is("organizations")}, err
}

// Writer returns a client that may write, and that shares the token and the request budget of c.
func (c *Client) Writer() *Client { return &Client{api: c.api, transport: c.transport} }

// RateLimit is the requests a second that upstream last said it allows, or 0 if it has no limit.
func (c *Client) RateLimit() float64 {
	b := c.transport.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.limit
}
