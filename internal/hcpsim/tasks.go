package hcpsim

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
)

// freeTaskWorkspaces is on how many workspaces the Free edition allows its one task.
const freeTaskWorkspaces = 10

var taskName = regexp.MustCompile(`^[\w-]+$`)

// Task is a run task of an organization.
type Task struct {
	ID, Name, URL string
	// Key signs its requests.
	Key     string
	Enabled bool
	// Global, if its Enforcement is set, applies the task to every workspace.
	Global Attachment
}

// Attachment says how a task applies to a workspace.
type Attachment struct {
	ID, TaskID string
	// Enforcement is "advisory" or "mandatory".
	Enforcement string
	Stages      []string
}

type task struct {
	Task
	org         *organization
	description string
}

// Tasks returns the run tasks of the first organization.
func (s *Server) Tasks() []Task {
	defer s.read()()
	return each(s.mustOrg("").tasks, func(t *task) Task { return t.Task })
}

// Attachments returns the tasks that are attached to the workspace itself.
func (s *Server) Attachments(ref string) []Attachment {
	defer s.read()()
	return slices.Clone(s.must(ref).attachments)
}

// AddTask gives the first organization a task without testing it, attaches it to those workspaces, and returns its id.
func (s *Server) AddTask(spec Task, how Attachment, workspaces ...string) string {
	defer s.write()()
	spec.ID = s.newID("task")
	o := s.mustOrg("")
	o.tasks = append(o.tasks, &task{Task: spec, org: o})
	for _, ref := range workspaces {
		how.ID, how.TaskID = s.newID("wstask"), spec.ID
		w := s.must(ref)
		w.attachments = append(w.attachments, how)
	}
	return spec.ID
}

func (s *Server) taskRoutes(api func(string, handler), open func(string, bool, handler)) {
	for pattern, h := range map[string]handler{
		"GET /organizations/{org}/tasks":                    inOrg((*call).listTasks),
		"GET /tasks/{task}":                                 (*call).showTask,
		"DELETE /tasks/{task}":                              (*call).deleteTask,
		"GET /workspaces/{workspace}/tasks":                 reading((*call).listAttachments),
		"POST /workspaces/{workspace}/tasks":                writing((*call).attach),
		"PATCH /workspaces/{workspace}/tasks/{attachment}":  writing((*call).updateAttachment),
		"DELETE /workspaces/{workspace}/tasks/{attachment}": writing((*call).detach),
	} {
		api(pattern, withTasks(locked(h)))
	}
	// These call the receiver, so they take the lock themselves.
	api("POST /organizations/{org}/tasks", withTasks((*call).createTask))
	api("PATCH /tasks/{task}", withTasks((*call).updateTask))

	api("GET /configuration-versions/{configuration}", locked((*call).showConfiguration))
	api("GET /configuration-versions/{configuration}/download", locked((*call).downloadConfiguration))
	api("GET /plans/{plan}/json-output", locked((*call).downloadPlan))
	api("PATCH /task-results/{result}/callback", locked((*call).callback))
	open("POST "+RunPath, false, authenticated((*call).runOnRequest))
}

func withTasks(h handler) handler {
	return unless(func(o *Options) bool { return o.NoRunTasks }, h)
}

func (c *call) listTasks(o *organization) reply {
	if !c.token.managesAll() {
		return notFound()
	}
	return pagedEach(c, o.tasks, c.taskResource)
}

func (c *call) taskInPath() *task {
	for _, o := range c.orgs {
		if t := o.task(c.r.PathValue("task")); t != nil && c.token.belongsTo(o) && c.token.managesAll() {
			return t
		}
	}
	return nil
}

func (o *organization) task(id string) *task {
	if i := slices.IndexFunc(o.tasks, func(t *task) bool { return t.ID == id }); i >= 0 {
		return o.tasks[i]
	}
	return nil
}

func (c *call) showTask() reply {
	if t := c.taskInPath(); t != nil {
		return show(c.taskResource(t))
	}
	return notFound()
}

func (c *call) deleteTask() reply {
	t := c.taskInPath()
	if t == nil {
		return notFound()
	}
	t.org.tasks = slices.DeleteFunc(t.org.tasks, func(other *task) bool { return other == t })
	for _, w := range t.org.workspaces {
		w.attachments = slices.DeleteFunc(w.attachments, func(a Attachment) bool { return a.TaskID == t.ID })
	}
	return noContent()
}

func (c *call) createTask() reply {
	return c.testThenSave(http.StatusCreated, func() (*task, *reply) {
		o := c.findOrg(c.r.PathValue("org"))
		switch {
		case o == nil || !c.token.belongsTo(o) || !c.token.managesAll():
			return nil, new(notFound())
		case c.opts.FreeEdition && len(o.tasks) > 0:
			return nil, new(invalid("The organization has reached its limit of run tasks"))
		}
		return c.editedTask(task{Task: Task{Enabled: true}, org: o})
	})
}

func (c *call) updateTask() reply {
	return c.testThenSave(http.StatusOK, func() (*task, *reply) {
		if t := c.taskInPath(); t != nil {
			return c.editedTask(*t)
		}
		return nil, new(notFound())
	})
}

// testThenSave calls draft twice, as the lock is released for the test request.
func (c *call) testThenSave(status int, draft func() (*task, *reply)) reply {
	c.mu.Lock()
	t, refused := draft()
	c.mu.Unlock()
	if refused != nil {
		return *refused
	}
	if !c.post(c.r.Context(), testRequest(t.Task)).Succeeded() {
		return invalid("Url did not answer the test request with a 200")
	}
	defer c.write()()
	t, refused = draft()
	if refused != nil {
		return *refused
	}
	if stored := t.org.task(t.ID); stored != nil {
		*stored = *t
	} else {
		t.ID = c.newID("task")
		t.org.tasks = append(t.org.tasks, t)
	}
	return jsonReply(status, document{Data: c.taskResource(t)})
}

func (c *call) editedTask(t task) (*task, *reply) {
	var body struct {
		Attributes struct {
			Name, URL, Description, Category *string
			Key                              *string `json:"hmac-key"`
			Enabled                          *bool
			Global                           *struct {
				Enabled bool
				attachmentAttributes
			} `json:"global-configuration"`
		}
	}
	if refused := c.decode(&body); refused != nil {
		return nil, refused
	}
	a := body.Attributes
	assign(&t.Name, a.Name)
	assign(&t.URL, a.URL)
	assign(&t.description, a.Description)
	assign(&t.Key, a.Key)
	assign(&t.Enabled, a.Enabled)
	switch g := a.Global; {
	case g == nil:
	case !g.Enabled:
		t.Global = Attachment{}
	case c.opts.FreeEdition:
		return nil, new(invalid("The organization is not entitled to global run tasks"))
	default:
		if refused := g.into(&t.Global, false); refused != nil {
			return nil, refused
		}
	}
	target, err := url.Parse(t.URL)
	switch {
	case !taskName.MatchString(t.Name):
		return nil, new(invalid("Name can only include letters, numbers, - and _"))
	case slices.ContainsFunc(t.org.tasks, func(other *task) bool { return other.ID != t.ID && other.Name == t.Name }):
		return nil, new(invalid("Name has already been taken"))
	case a.Category == nil && t.ID == "" || a.Category != nil && *a.Category != "task":
		return nil, new(invalid("Category must be task"))
	case err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https":
		return nil, new(invalid("Url is not a valid URL"))
	}
	return &t, nil
}

func (c *call) taskResource(t *task) resource {
	attributes := object{"name": t.Name, "url": t.URL, "description": t.description, "category": "task", "hmac-key": nil, "enabled": t.Enabled}
	if !c.opts.FreeEdition {
		attributes["global-configuration"] = object{
			"enabled": t.Global.Enforcement != "", "stages": append([]string{}, t.Global.Stages...),
			"enforcement-level": cmp.Or(t.Global.Enforcement, "advisory"),
		}
	}
	return resource{
		ID: t.ID, Type: "tasks", Attributes: attributes, Links: self("/tasks/" + t.ID),
		Relationships: object{"organization": one("organizations", t.org.name)},
	}
}
