package hcp

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// maxRunPages bounds the search for a run that counts, as each page spends one of the 30 run lists of a minute.
const maxRunPages = 3

// runAttributes says what kind of run it is, and when it planned. Its status and creation time lie beside it.
type runAttributes struct {
	PlanOnly    bool     `json:"plan-only"`
	RefreshOnly bool     `json:"refresh-only"`
	Destroy     bool     `json:"is-destroy"`
	Targets     []string `json:"target-addrs"`
	Timestamps  struct {
		PlanningAt   string `json:"planning-at"`
		SoftFailedAt string `json:"policy-soft-failed-at"`
		OverrideAt   string `json:"tf-policy-override-at"`
	} `json:"status-timestamps"`
}

func (a runAttributes) run(id, status, createdAt string) topology.Run {
	// A time that does not parse is zero, which stands for unknown.
	began, _ := time.Parse(time.RFC3339, a.Timestamps.PlanningAt)
	// planning-at drops the fraction of its second, and a run that follows its producer at once needs that.
	if created, _ := time.Parse(time.RFC3339, createdAt); created.After(began) {
		began = created
	}
	return topology.Run{
		ID: storable(id), Status: storable(status), PlanBegan: began.UTC().Truncate(time.Microsecond),
		Partial: a.PlanOnly || a.RefreshOnly || len(a.Targets) > 0, Destroy: a.Destroy,
	}
}

type pastRunObject struct {
	identifier
	Attributes struct {
		runAttributes
		Status    string
		CreatedAt string `json:"created-at"`
	}
}

func (o pastRunObject) valid() bool { return o.is("runs") }

func (o pastRunObject) run() topology.Run {
	return o.Attributes.run(o.ID, o.Attributes.Status, o.Attributes.CreatedAt)
}

// PastRun reads one run.
func (c *Client) PastRun(ctx context.Context, id string) (topology.Run, error) {
	doc, err := getOne[pastRunObject](ctx, c, newCall("read run "+id, "runs", id))
	return doc.Data.run(), err
}

// LastCountingRun finds a workspace's newest run that Counts. It is zero if there is none. Upstream allows 30 calls a minute.
func (c *Client) LastCountingRun(ctx context.Context, workspaceID string) (topology.Run, error) {
	req := newCall("list the runs of "+workspaceID, "workspaces", workspaceID, "runs").with("filter[status]", "applied,planned_and_finished")
	var last topology.Run
	for page := 1; page != 0 && page <= maxRunPages && last.ID == ""; {
		doc, err := getPage[pastRunObject](ctx, c, req, page)
		if err != nil {
			return topology.Run{}, err
		}
		for _, o := range doc.Data {
			if run := o.run(); run.Counts() && run.PlanBegan.After(last.PlanBegan) {
				last = run
			}
		}
		page = doc.Meta.Pagination.Next
	}
	return last, nil
}
