package hcpsim

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

const terraformVersion = "1.11.4"

// These are structs, where rarer resources are maps, because a large sync encodes tens of thousands of them.
type workspaceAttributes struct {
	Name             string      `json:"name"`
	Description      *string     `json:"description"`
	CreatedAt        string      `json:"created-at"`
	UpdatedAt        string      `json:"updated-at"`
	LatestChangeAt   string      `json:"latest-change-at"`
	Global           *bool       `json:"global-remote-state,omitempty"`
	Project          *bool       `json:"project-remote-state,omitempty"`
	TagNames         []string    `json:"tag-names"`
	ExecutionMode    string      `json:"execution-mode"`
	Operations       bool        `json:"operations"`
	Overwrites       overwrites  `json:"setting-overwrites"`
	AutoApply        bool        `json:"auto-apply"`
	Assessments      bool        `json:"assessments-enabled"`
	Speculative      bool        `json:"speculative-enabled"`
	Locked           bool        `json:"locked"`
	LockedReason     *string     `json:"locked-reason"`
	ResourceCount    int         `json:"resource-count"`
	TerraformVersion string      `json:"terraform-version"`
	VCSRepo          *vcsRepo    `json:"vcs-repo"`
	WorkingDirectory *string     `json:"working-directory"`
	Source           string      `json:"source"`
	SourceName       *string     `json:"source-name"`
	SourceURL        *string     `json:"source-url"`
	Permissions      permissions `json:"permissions"`
}

type vcsRepo struct {
	Identifier string `json:"identifier"`
	URL        string `json:"repository-http-url"`
	Branch     string `json:"branch"`
}

type overwrites struct {
	ExecutionMode bool `json:"execution-mode"`
	AgentPool     bool `json:"agent-pool"`
}

type permissions struct {
	Update              bool `json:"can-update"`
	Destroy             bool `json:"can-destroy"`
	QueueRun            bool `json:"can-queue-run"`
	ReadRun             bool `json:"can-read-run"`
	ReadSettings        bool `json:"can-read-settings"`
	ReadStateVersions   bool `json:"can-read-state-versions"`
	ReadStateOutputs    bool `json:"can-read-state-outputs"`
	CreateStateVersions bool `json:"can-create-state-versions"`
	Lock                bool `json:"can-lock"`
	ManageTags          bool `json:"can-manage-tags"`
}

type workspaceRelationships struct {
	Organization *toOne  `json:"organization"`
	Project      *toOne  `json:"project,omitempty"`
	AgentPool    *toOne  `json:"agent-pool"`
	CurrentRun   *toOne  `json:"current-run"`
	LatestRun    *toOne  `json:"latest-run"`
	LockedBy     *toOne  `json:"locked-by,omitempty"`
	State        *toOne  `json:"current-state-version,omitempty"`
	Code         *toOne  `json:"current-configuration-version"`
	Consumers    *toLink `json:"remote-state-consumers,omitempty"`
	Bindings     *toMany `json:"effective-tag-bindings,omitempty"`
}

func (c *call) workspaceAttributes(w *workspace) *workspaceAttributes {
	admin, state := c.token.administers(w), c.readsState(w)
	a := &workspaceAttributes{
		Name: w.name, Description: orNull(w.description), TagNames: c.flatTags(w),
		CreatedAt: timestamp(w.createdAt), UpdatedAt: timestamp(w.updatedAt), LatestChangeAt: timestamp(w.latestChange()),
		ExecutionMode: cmp.Or(w.executionMode, "remote"), Operations: w.executionMode != "local",
		Overwrites:  overwrites{ExecutionMode: w.executionMode != "", AgentPool: w.executionMode != ""},
		Speculative: !w.noSpeculativePlans,
		AutoApply:   w.autoApply, Assessments: w.assessments, TerraformVersion: terraformVersion, Source: "tfe-api",
		Permissions: permissions{
			Update: admin || c.opts.AlwaysCanUpdate, Destroy: admin, QueueRun: admin, CreateStateVersions: admin, Lock: admin,
			ManageTags: admin, ReadRun: true, ReadSettings: true, ReadStateVersions: state, ReadStateOutputs: state,
		},
	}
	a.Locked = w.lockedBy() != nil
	a.WorkingDirectory = orNull(w.workingDirectory)
	if w.repository != "" {
		a.VCSRepo = &vcsRepo{Identifier: w.repository, URL: "https://git.example.com/" + w.repository, Branch: w.branch}
	}
	if w.state != nil {
		a.ResourceCount = w.state.resourceCount()
	}
	if !c.opts.alwaysGlobal() {
		a.Global = new(w.sharing == Global)
	}
	if c.opts.hasProjectSharing() {
		a.Project = new(w.sharing == InProject)
	}
	return a
}

func (c *call) workspaceRelationships(w *workspace) *workspaceRelationships {
	run := one("runs", w.run.id)
	r := &workspaceRelationships{Organization: one("organizations", w.org.name), AgentPool: &toOne{}, CurrentRun: run, LatestRun: run}
	r.Code, r.LockedBy = one("configuration-versions", w.code.identifier()), w.lockedBy()
	// The tfe provider refuses agent execution with no pool. Each organization has one.
	if w.executionMode == "agent" {
		r.AgentPool = one("agent-pools", "apool-"+digest(w.org.name))
	}
	if !c.opts.NoProjects {
		r.Project = one("projects", w.project.id)
	}
	if !c.opts.NoConsumers {
		r.Consumers = &toLink{links{Related: apiPrefix + "/workspaces/" + w.id + "/relationships/remote-state-consumers"}}
	}
	if c.opts.Product != ProductOTF {
		r.State = &toOne{}
		if w.state != nil {
			r.State = one("state-versions", w.state.id)
		}
	}
	return r
}

// sparse keeps only the fields that the request lists, if the server honours that.
func (c *call) sparse(r resource) resource {
	fields := commaList(strings.ReplaceAll(c.query.Get("fields[workspaces]"), "_", "-"))
	if !c.opts.SparseFields || len(fields) == 0 {
		return r
	}
	pick := func(v any) object {
		var members object
		_ = json.Unmarshal(encode(v), &members)
		maps.DeleteFunc(members, func(name string, _ any) bool { return !slices.Contains(fields, name) })
		return members
	}
	r.Attributes, r.Relationships = pick(r.Attributes), pick(r.Relationships)
	return r
}
