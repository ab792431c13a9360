package hcpsim

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"time"
)

var workspaceName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,90}$`)

// workspaceEdit is the body of a create or update. What is nil is left alone.
type workspaceEdit struct {
	Attributes struct {
		Name          *string
		Description   *string
		Global        *bool   `json:"global-remote-state"`
		Project       *bool   `json:"project-remote-state"`
		AutoApply     *bool   `json:"auto-apply"`
		Assessments   *bool   `json:"assessments-enabled"`
		ExecutionMode *string `json:"execution-mode"`
		Overwrites    struct {
			ExecutionMode *bool `json:"execution-mode"`
		} `json:"setting-overwrites"`
	}
	Relationships struct {
		Project  toOne
		Tags     struct{ Data []tagItem }
		Bindings *struct{ Data []tagItem } `json:"tag-bindings"`
	}
}

func (c *call) showWorkspace(w *workspace) reply {
	include, refused := c.includes()
	if refused != nil {
		return *refused
	}
	return c.workspaceReply(http.StatusOK, w, include)
}

func (c *call) workspaceReply(status int, w *workspace, include includes) reply {
	doc := c.workspaceDocument([]*workspace{w}, include)
	doc.Data = doc.Data.([]resource)[0]
	return jsonReply(status, doc)
}

func (c *call) createWorkspace(o *organization) reply {
	if !c.token.managesAll() {
		return notFound()
	}
	draft, refused := c.drafted(&workspace{org: o, sharing: Explicit})
	if refused != nil {
		return *refused
	}
	if draft.project == nil {
		draft.project = c.ensureProject(o, defaultProject)
	}
	w := c.newWorkspace(draft.project, draft.name)
	w.adopt(draft, c.opts)
	return c.workspaceReply(http.StatusCreated, w, includes{})
}

func (c *call) updateWorkspace(w *workspace) reply {
	draft, refused := c.drafted(w)
	if refused != nil {
		return *refused
	}
	w.adopt(draft, c.opts)
	return c.workspaceReply(http.StatusOK, w, includes{})
}

func (c *call) deleteWorkspace(w *workspace) reply {
	c.removeWorkspace(w)
	return noContent()
}

// drafted returns a copy of w with the request's edit made, so that a refused edit changes nothing.
func (c *call) drafted(w *workspace) (*workspace, *reply) {
	var edit workspaceEdit
	if refused := c.decode(&edit); refused != nil {
		return nil, refused
	}
	draft, a := new(*w), edit.Attributes
	assign(&draft.name, a.Name)
	assign(&draft.description, a.Description)
	assign(&draft.autoApply, a.AutoApply)
	assign(&draft.assessments, a.Assessments)
	assign(&draft.executionMode, a.ExecutionMode)
	if overwritten := a.Overwrites.ExecutionMode; overwritten != nil && !*overwritten {
		draft.executionMode = ""
	}
	switch {
	case !workspaceName.MatchString(draft.name):
		return nil, new(invalid("Name may only contain letters, numbers, dashes and underscores"))
	case w.org.nameTaken(draft.name, w):
		return nil, new(invalid("Name has already been taken"))
	case !slices.Contains([]string{"", "remote", "local", "agent"}, draft.executionMode):
		return nil, new(invalid("Execution mode is not included in the list"))
	}
	return draft, cmp.Or(c.draftSharing(draft, a.Global, a.Project), c.draftRelationships(draft, &edit))
}

func (c *call) draftSharing(draft *workspace, setGlobal, setProject *bool) *reply {
	global, project := draft.sharing == Global, draft.sharing == InProject
	if !c.opts.alwaysGlobal() {
		assign(&global, setGlobal)
	}
	if c.opts.hasProjectSharing() {
		assign(&project, setProject)
	}
	switch {
	case global && project:
		return refusal(cmp.Or(c.opts.BothFlagsStatus, http.StatusUnprocessableEntity),
			"Project remote state cannot be enabled when global remote state sharing is enabled")
	case global:
		draft.sharing = Global
	case project:
		draft.sharing = InProject
	default:
		draft.sharing = Explicit
	}
	return nil
}

func (c *call) draftRelationships(draft *workspace, edit *workspaceEdit) *reply {
	r := edit.Relationships
	if r.Project.Data != nil && !c.opts.NoProjects {
		draft.project = c.projects[r.Project.Data.ID]
		if draft.project == nil || draft.project.org != draft.org {
			return new(notFound())
		}
	}
	if r.Bindings != nil && !c.opts.NoTagBindings {
		if refused := draft.bind(nil, r.Bindings.Data); refused != nil {
			return refused
		}
	}
	return c.addFlatTags(draft, r.Tags.Data)
}

func (w *workspace) adopt(draft *workspace, opts *Options) {
	if w.name != draft.name {
		w.rename(draft.name)
	}
	w.share(draft.sharing, opts)
	w.project, w.description, w.executionMode = draft.project, draft.description, draft.executionMode
	w.autoApply, w.assessments = draft.autoApply, draft.assessments
	w.tags, w.flatTags = draft.tags, draft.flatTags
	w.updatedAt = time.Now()
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
