package hcp

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// Workspace is what one request tells of a workspace. Project.Name, Run.Status and all of State
// but its ID are empty if the server did not include them.
type Workspace struct {
	topology.Settings
	Organization string
	// TerraformVersion is a version or a constraint.
	TerraformVersion string
	// StateUnlisted says that this server's workspaces do not tell whether there is a state: ask CurrentState.
	StateUnlisted bool
	// NoReads says that the summary of State shows nothing that InspectState would find.
	NoReads bool
	// Summary is that of State.
	Summary StateSummary
	// StateDenied says that the token may not read this workspace's state.
	StateDenied bool
	// Locked says that something other than a run holds its lock, and RunsDenied that the token may not queue a run in it.
	Locked, RunsDenied bool
}

// Page is one page of the workspace list. Next is 0 on the last.
type Page struct {
	Workspaces         []Workspace
	Next, Pages, Total int
}

// ListWorkspaces reads up to 100 workspaces. Pages count from 1.
func (c *Client) ListWorkspaces(ctx context.Context, org string, page int) (Page, error) {
	var doc document[[]workspaceObject]
	list := newCall("list the workspaces of "+org, "organizations", org, "workspaces")
	err := c.includes.read(list, func(req call) (err error) {
		doc, err = getPage[workspaceObject](ctx, c, req, max(page, 1))
		return err
	})
	if err != nil {
		return Page{}, err
	}
	p, included := doc.Meta.Pagination, index(doc.Included)
	result := Page{Next: p.Next, Pages: p.Pages, Total: p.Total, Workspaces: make([]Workspace, len(doc.Data))}
	for i, o := range doc.Data {
		result.Workspaces[i] = o.workspace(included, org)
	}
	return result, nil
}

// Workspace reads one workspace by id.
func (c *Client) Workspace(ctx context.Context, id string) (Workspace, error) {
	req := newCall("read workspace "+id, "workspaces", id)
	w, err := c.workspace(ctx, req, "")
	if err == nil && w.ID != id {
		return Workspace{}, c.describe(req.what, c.transport.undecodable("is about another workspace"))
	}
	return w, err
}

// WorkspaceByName reads one workspace by name.
func (c *Client) WorkspaceByName(ctx context.Context, org, name string) (Workspace, error) {
	req := newCall("read workspace "+org+"/"+name, "organizations", org, "workspaces", name)
	w, err := c.workspace(ctx, req, org)
	// A server may take the end of "net.json" for a format, and answer with "net".
	if err == nil && !strings.EqualFold(w.Name, name) {
		return Workspace{}, c.describe(req.what, notFound("no workspace has exactly that name"))
	}
	return w, err
}

func (c *Client) workspace(ctx context.Context, req call, org string) (Workspace, error) {
	var doc document[workspaceObject]
	err := c.includes.read(req, func(req call) (err error) {
		doc, err = getOne[workspaceObject](ctx, c, req)
		return err
	})
	if err != nil {
		return Workspace{}, err
	}
	return doc.Data.workspace(index(doc.Included), org), nil
}

const typeWorkspaces = "workspaces"

type workspaceObject struct {
	identifier
	Attributes struct {
		Name string
		sharingFlags
		Locked           bool
		TagNames         []string `json:"tag-names"`
		ExecutionMode    string   `json:"execution-mode"`
		WorkingDirectory string   `json:"working-directory"`
		TerraformVersion string   `json:"terraform-version"`
		Speculative      *bool    `json:"speculative-enabled"`
		VCS              struct {
			Identifier string
			URL        string `json:"repository-http-url"`
			Branch     string
			TagsRegex  string `json:"tags-regex"`
			Submodules bool   `json:"ingress-submodules"`
		} `json:"vcs-repo"`
		AutoApply   bool `json:"auto-apply"`
		Assessments bool `json:"assessments-enabled"`
		Overwrites  struct {
			ExecutionMode *bool `json:"execution-mode"`
		} `json:"setting-overwrites"`
		Permissions struct {
			ReadState *bool `json:"can-read-state-versions"`
			QueueRun  *bool `json:"can-queue-run"`
		}
	}
	Relationships struct {
		Organization, Project toOne
		LockedBy              toOne                       `json:"locked-by"`
		Run                   toOne                       `json:"current-run"`
		State                 toOne                       `json:"current-state-version"`
		Code                  toOne                       `json:"current-configuration-version"`
		Bindings              struct{ Data []identifier } `json:"effective-tag-bindings"`
	}
}

func (o workspaceObject) valid() bool { return o.is(typeWorkspaces) && o.Attributes.Name != "" }

func (o workspaceObject) workspace(included included, org string) Workspace {
	a, r := &o.Attributes, &o.Relationships
	state := included.get(r.State.Data.identifier).Attributes.stateAttributes
	run := &included.get(r.Run.Data.identifier).Attributes
	w := Workspace{
		Settings: topology.Settings{
			ID:               o.ID,
			Name:             storable(a.Name),
			Sharing:          a.mode(),
			NoProjectSharing: !a.Project.reported,
			Project: topology.Project{
				ID: storable(r.Project.Data.ID), Name: storable(included.get(r.Project.Data.identifier).Attributes.Name),
			},
			Repository: storable(a.VCS.Identifier), RepositoryURL: storable(a.VCS.URL),
			Branch: storable(strings.TrimSpace(a.VCS.Branch)), FollowsTags: a.VCS.TagsRegex != "",
			NoSpeculativePlans: a.Speculative != nil && !*a.Speculative,
			// People type it: /a/b/, ./a/b and a/b are the same.
			WorkingDirectory: storable(path.Clean("/" + strings.TrimSpace(a.WorkingDirectory))[1:]),
			ExecutionMode:    storable(a.ExecutionMode),
			// Servers that report no overwrites have no defaults to inherit.
			OwnExecutionMode: a.Overwrites.ExecutionMode == nil || *a.Overwrites.ExecutionMode,
			AutoApply:        a.AutoApply, Assessments: a.Assessments,
			Run:   run.run(r.Run.Data.ID, run.Status, run.CreatedAt),
			State: state.version(r.State.Data.ID, included.get(r.State.Data.identifier).Relationships.Run),
			Code:  o.code(included),
		},
		Organization:     storable(cmp.Or(r.Organization.Data.ID, org)),
		TerraformVersion: storable(a.TerraformVersion),
		StateUnlisted:    !r.State.Data.reported,
		NoReads:          state.noReads(),
		Summary:          state.summary(),
		StateDenied:      a.Permissions.ReadState != nil && !*a.Permissions.ReadState,
		RunsDenied:       a.Permissions.QueueRun != nil && !*a.Permissions.QueueRun,
		Locked:           a.Locked && !r.LockedBy.Data.is("runs"),
	}
	w.Tags, w.BindingsKnown = included.tags(a.TagNames, r.Bindings.Data)
	return w
}
