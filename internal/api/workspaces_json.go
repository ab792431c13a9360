package api

import (
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
)

// Node is a workspace as the graph holds it.
type Node struct {
	ID            string           `json:"id"`
	Name          string           `json:"name"`
	Project       *projectRefJSON  `json:"project" doc:"Null on a server that has no projects."`
	Sharing       topology.Sharing `json:"sharing" enum:"explicit,project,global"`
	Tags          []tagJSON        `json:"tags"`
	TagsKnown     bool             `json:"tags_known" doc:"False if only flat tags could be read."`
	GrantsKnown   bool             `json:"grants_known" doc:"False if its consumer list could not be read."`
	ReadsKnown    bool             `json:"reads_known" doc:"False if its current state was not inspected and it has no scan that is proof."`
	TriggersKnown bool             `json:"triggers_known"`
}

type workspaceJSON struct {
	Node
	ExecutionMode    *string          `json:"execution_mode" example:"remote"`
	OwnExecutionMode bool             `json:"own_execution_mode" doc:"False if it inherits its execution mode."`
	Repository       *string          `json:"repository" example:"acme/infra" doc:"Null if it is connected to none."`
	RepositoryURL    string           `json:"repository_url,omitempty" doc:"The repository's page."`
	Branch           string           `json:"branch,omitempty" doc:"The branch that it follows, unless that is left to the repository's default."`
	FollowsTags      bool             `json:"follows_tags,omitempty" doc:"Whether it runs tags instead of a branch."`
	WorkingDirectory string           `json:"working_directory" doc:"The folder of its root module. Empty for the top one."`
	Scan             *scanSummaryJSON `json:"scan" doc:"Null if it has none."`
	HiddenConsumers  []string         `json:"hidden_consumers,omitempty" doc:"The ids on its consumer list of workspaces that are deleted, or not visible to Weir. They have no edges."`
	Run              *runJSON         `json:"run" doc:"The latest run. Null if there has been none."`
	Managed          bool             `json:"managed" doc:"Whether other code owns its sharing, as state, a scan or WEIR_MANAGED says."`
	ManagedBy        []ownerJSON      `json:"managed_by" doc:"The resources or module calls that own its sharing."`
	Secrets          *secretsJSON     `json:"secrets" doc:"Why its state likely holds secrets. Null where Weir sees no sign of any, which does not rule them out."`
	Read             factsJSON        `json:"read" doc:"When each kind of fact was last read upstream."`
}

type projectRefJSON struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type tagJSON struct {
	Key    string             `json:"key"`
	Value  *string            `json:"value" doc:"Null for a flat or key-only tag."`
	Source topology.TagSource `json:"source" enum:"direct,inherited,flat"`
}

type runJSON struct {
	ID     string `json:"id"`
	Status string `json:"status" doc:"As the upstream API names it." example:"applied"`
	Active bool   `json:"active"`
	Failed bool   `json:"failed" doc:"A discarded or canceled run has not failed."`
}

type secretsJSON struct {
	Types   []string `json:"types" doc:"The resource types that are known to store one."`
	Outputs []string `json:"outputs" doc:"Its sensitive outputs."`
}

type ownerJSON struct {
	Workspace refJSON `json:"workspace"`
	Address   string  `json:"address"`
	File      string  `json:"file,omitempty" doc:"Where the owner's scan shows it."`
	Line      int     `json:"line,omitempty"`
}

type factsJSON struct {
	Settings readingJSON `json:"settings"`
	Grants   readingJSON `json:"grants"`
	Triggers readingJSON `json:"triggers"`
	State    readingJSON `json:"state"`
}

type readingJSON struct {
	At    *time.Time `json:"at" doc:"Null if it was never read."`
	Error *string    `json:"error" doc:"Why the latest attempt failed."`
}

func newNode(w *topology.Workspace) Node {
	return Node{
		ID: w.ID, Name: w.Name, Project: orNull(projectRefJSON(w.Project)), Sharing: w.Sharing,
		Tags: convert(w.Tags, func(t topology.Tag) tagJSON {
			return tagJSON{Key: t.Key, Value: orNull(t.Value), Source: t.Source}
		}),
		TagsKnown: w.BindingsKnown, GrantsKnown: w.GrantsKnown, ReadsKnown: w.ReadsKnown && !w.NeverRan() || w.ReadsComplete(), TriggersKnown: w.TriggersKnown,
	}
}

func newWorkspace(view *organization.View, w *topology.Workspace, fresh mirror.Freshness) workspaceJSON {
	owners := view.Owners(w)
	j := workspaceJSON{
		Node: newNode(w), ExecutionMode: orNull(w.ExecutionMode), Managed: len(owners) > 0 || view.Policy.Managed[w.ID],
		ManagedBy: convert(owners, func(o topology.Owner) ownerJSON { return ownerJSON{refOf(o.Workspace), o.Address, o.File, o.Line} }),
		Read: factsJSON{
			Settings: newReading(fresh.Settings), Grants: newReading(fresh.Grants),
			Triggers: newReading(fresh.Triggers), State: newReading(fresh.State),
		},
	}
	j.Secrets = newSecrets(view.Secrets(w))
	j.OwnExecutionMode, j.RepositoryURL, j.Branch, j.FollowsTags = w.OwnExecutionMode, w.RepositoryURL, w.Branch, w.FollowsTags
	j.Repository, j.WorkingDirectory, j.Scan = orNull(w.Repository), w.WorkingDirectory, newScanSummary(w)
	for _, grant := range w.Grants {
		if _, visible := view.Find(grant.ConsumerID); !visible {
			j.HiddenConsumers = append(j.HiddenConsumers, grant.ConsumerID)
		}
	}
	if w.Run.ID != "" || w.Run.Status != "" {
		j.Run = &runJSON{ID: w.Run.ID, Status: w.Run.Status, Active: w.Run.Active(), Failed: w.Run.Failed()}
	}
	return j
}

func newReading(r mirror.Reading) readingJSON {
	return readingJSON{At: optionalTime(r.At), Error: orNull(r.Error)}
}
