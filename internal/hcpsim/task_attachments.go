package hcpsim

import (
	"net/http"
	"slices"
)

type attachmentAttributes struct {
	Enforcement *string `json:"enforcement-level"`
	Stages      *[]string
	Stage       *string
}

func (from attachmentAttributes) into(a *Attachment, oneStage bool) *reply {
	assign(&a.Enforcement, from.Enforcement)
	if from.Stage != nil {
		a.Stages = []string{*from.Stage}
	}
	if !oneStage {
		assign(&a.Stages, from.Stages)
	}
	if a.Stages == nil {
		a.Stages = []string{PostPlan}
	}
	unknown := func(stage string) bool {
		return !slices.Contains([]string{PrePlan, PostPlan, PreApply, PostApply}, stage)
	}
	switch {
	case a.Enforcement != "advisory" && a.Enforcement != "mandatory":
		return new(invalid("Enforcement level is not included in the list"))
	case len(a.Stages) == 0 || slices.ContainsFunc(a.Stages, unknown):
		return new(invalid("Stages is not included in the list"))
	}
	return nil
}

func (c *call) listAttachments(w *workspace) reply {
	return pagedEach(c, w.attachments, func(a Attachment) resource { return c.attachmentResource(w, a) })
}

func (c *call) attach(w *workspace) reply {
	var body struct {
		Attributes    attachmentAttributes
		Relationships struct{ Task struct{ Data identifier } }
	}
	if refused := c.decode(&body); refused != nil {
		return *refused
	}
	a := Attachment{TaskID: body.Relationships.Task.Data.ID}
	if refused := body.Attributes.into(&a, c.opts.OneTaskStage); refused != nil {
		return *refused
	}
	switch {
	case w.org.task(a.TaskID) == nil:
		return notFound()
	case slices.ContainsFunc(w.attachments, func(other Attachment) bool { return other.TaskID == a.TaskID }):
		return invalid("Task has already been taken")
	case c.opts.FreeEdition && len(keep(w.org.sorted(byID), func(w *workspace) bool { return len(w.attachments) > 0 })) >= freeTaskWorkspaces:
		return invalid("The organization has reached its limit of workspaces with run tasks")
	}
	a.ID = c.newID("wstask")
	w.attachments = append(w.attachments, a)
	return jsonReply(http.StatusCreated, document{Data: c.attachmentResource(w, a)})
}

func (c *call) attachmentInPath(w *workspace) int {
	return slices.IndexFunc(w.attachments, func(a Attachment) bool { return a.ID == c.r.PathValue("attachment") })
}

func (c *call) updateAttachment(w *workspace) reply {
	i := c.attachmentInPath(w)
	if i < 0 {
		return notFound()
	}
	var body struct{ Attributes attachmentAttributes }
	if refused := c.decode(&body); refused != nil {
		return *refused
	}
	a := w.attachments[i]
	if refused := body.Attributes.into(&a, c.opts.OneTaskStage); refused != nil {
		return *refused
	}
	w.attachments[i] = a
	return show(c.attachmentResource(w, a))
}

func (c *call) detach(w *workspace) reply {
	i := c.attachmentInPath(w)
	if i < 0 {
		return notFound()
	}
	w.attachments = slices.Delete(w.attachments, i, i+1)
	return noContent()
}

func (c *call) attachmentResource(w *workspace, a Attachment) resource {
	attributes := object{"enforcement-level": a.Enforcement, "stage": a.Stages[0]}
	if !c.opts.OneTaskStage {
		attributes["stages"] = a.Stages
	}
	return resource{
		ID: a.ID, Type: "workspace-tasks", Links: self("/workspaces/" + w.id + "/tasks/" + a.ID),
		Attributes:    attributes,
		Relationships: object{"task": one("tasks", a.TaskID), "workspace": one("workspaces", w.id)},
	}
}

// enforcement is how a task applies to a workspace at a stage: the stricter of its two ways, or "" if it does not.
func (t *task) enforcement(w *workspace, stage string) (level string) {
	for _, a := range append([]Attachment{t.Global}, keep(w.attachments, func(a Attachment) bool { return a.TaskID == t.ID })...) {
		if t.Enabled && slices.Contains(a.Stages, stage) && level != "mandatory" {
			level = a.Enforcement
		}
	}
	return level
}
