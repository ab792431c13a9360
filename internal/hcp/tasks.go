package hcp

import (
	"context"
	"errors"
	"net/http"
	"strings"
)

const (
	typeTasks       = "tasks"
	typeAttachments = "workspace-tasks"
)

// Task is a run task of an organization.
type Task struct {
	ID          string `json:"-"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// URL can be a secret in other people's tasks: compare it, but never store or show it.
	URL     string `json:"url"`
	Enabled bool   `json:"enabled"`
	// Global is nil where the edition lacks it. A write leaves it alone if it is nil.
	Global *GlobalTask `json:"global-configuration,omitempty"`
}

// GlobalTask applies a task to every workspace of its organization.
type GlobalTask struct {
	Enabled bool `json:"enabled"`
	Use
}

// Use says when a task is called, and whether its failure stops the run.
type Use struct {
	Enforcement string   `json:"enforcement-level"`
	Stages      []string `json:"stages,omitempty"`
	// Stage is all that Terraform Enterprise knows before v202404-1. It ignores Stages without an error.
	Stage string `json:"stage,omitempty"`
}

// OneStage reports whether a use that was read comes from a server that has only Stage.
func (u Use) OneStage() bool { return u.Stage != "" && len(u.Stages) == 0 }

// Attachment applies a task to one workspace.
type Attachment struct {
	ID, TaskID string
	Use
}

type taskObject struct {
	identifier
	Attributes Task
}

func (o taskObject) valid() bool { return o.is(typeTasks) }

func (o taskObject) task() Task {
	t := o.Attributes
	t.ID = o.ID
	return t
}

type attachmentObject struct {
	identifier
	Attributes    Use
	Relationships struct{ Task toOne }
}

func (o attachmentObject) valid() bool { return o.is(typeAttachments) }

// Tasks lists an organization's run tasks.
func (c *Client) Tasks(ctx context.Context, org string) ([]Task, error) {
	objects, _, err := getAll[taskObject](ctx, c, newCall("list the run tasks of "+org, "organizations", org, typeTasks))
	var tasks []Task
	for _, o := range objects {
		tasks = append(tasks, o.task())
	}
	return tasks, err
}

// SaveTask overwrites the task t.ID, or adds one if that is empty. Upstream first sends it a test request.
// After a transient error a new one may exist all the same: list before trying again.
func (c *Client) SaveTask(ctx context.Context, org string, t Task, secret string) (Task, error) {
	type attributes struct {
		Task
		Category string `json:"category"`
		Key      string `json:"hmac-key"`
	}
	method, req := http.MethodPost, newCall("add a run task to "+org, "organizations", org, typeTasks)
	if t.ID != "" {
		method, req = http.MethodPatch, newCall("update the run task of "+org, typeTasks, t.ID)
	}
	reply, err := c.write(ctx, method, req, &payload[resource[attributes]]{resource[attributes]{typeTasks, t.ID, attributes{t, "task", secret}}})
	if err != nil {
		return Task{}, hideSecret(err, secret)
	}
	doc, err := decodeOne[taskObject](reply)
	if err != nil {
		return Task{}, c.describe(req.what, c.transport.undecodable(err.Error()))
	}
	return doc.Data.task(), nil
}

// hideSecret keeps a secret that the server quotes out of an error.
func hideSecret(err error, secret string) error {
	if e, ok := errors.AsType[*Error](err); ok && secret != "" {
		e.text = strings.ReplaceAll(e.text, secret, "[secret]")
	}
	return err
}

// DeleteTask removes a task from its organization.
func (c *Client) DeleteTask(ctx context.Context, id string) error {
	_, err := c.write(ctx, http.MethodDelete, newCall("delete the run task "+id, typeTasks, id), nil)
	return err
}

// Attachments lists the tasks that are attached to a workspace.
func (c *Client) Attachments(ctx context.Context, workspaceID string) ([]Attachment, error) {
	objects, _, err := getAll[attachmentObject](ctx, c, newCall("list the run tasks of "+workspaceID, typeWorkspaces, workspaceID, typeTasks))
	var list []Attachment
	for _, o := range objects {
		list = append(list, Attachment{ID: o.ID, TaskID: o.Relationships.Task.Data.ID, Use: o.Attributes})
	}
	return list, err
}

// SaveAttachment overwrites the attachment a.ID, or attaches the task if that is empty.
func (c *Client) SaveAttachment(ctx context.Context, workspaceID string, a Attachment) error {
	type body struct {
		resource[Use]
		Relationships map[string]payload[identifier] `json:"relationships,omitempty"`
	}
	data := body{resource: resource[Use]{typeAttachments, a.ID, a.Use}}
	method, req := http.MethodPatch, newCall("update the run task of "+workspaceID, typeWorkspaces, workspaceID, typeTasks, a.ID)
	if a.ID == "" {
		method, req = http.MethodPost, newCall("attach the run task to "+workspaceID, typeWorkspaces, workspaceID, typeTasks)
		data.Relationships = map[string]payload[identifier]{"task": {identifier{Type: typeTasks, ID: a.TaskID}}}
	}
	_, err := c.write(ctx, method, req, &payload[body]{data})
	return err
}

// DeleteAttachment takes a task off a workspace.
func (c *Client) DeleteAttachment(ctx context.Context, workspaceID, id string) error {
	_, err := c.write(ctx, http.MethodDelete, newCall("detach the run task from "+workspaceID, typeWorkspaces, workspaceID, typeTasks, id), nil)
	return err
}
