package hcpsim

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const (
	maxNotifications       = 20
	verificationsPerMinute = 10
)

// Notification is a notification configuration.
type Notification struct {
	ID, Name, URL string
	// Token is the secret that signs deliveries.
	Token string
	// Destination is "generic", "slack", "microsoft-teams" or "email". Only the first gets deliveries.
	Destination string
	Triggers    []string
	Enabled     bool
}

type notification struct {
	Notification
	subscribable
	createdAt, updatedAt time.Time
	last                 *Delivery
}

// subscribable is a workspace or a project.
type subscribable struct {
	workspace *workspace
	project   *project
}

func (s subscribable) list() *[]*notification {
	if s.workspace != nil {
		return &s.workspace.notifications
	}
	return &s.project.notifications
}

// Notifications returns a workspace's own notification configurations.
func (s *Server) Notifications(ref string) []Notification {
	defer s.read()()
	return each(s.must(ref).notifications, (*notification).snapshot)
}

// ProjectNotifications returns a project's notification configurations.
func (s *Server) ProjectNotifications(project string) []Notification {
	defer s.read()()
	return each(s.mustProject(project).notifications, (*notification).snapshot)
}

// AddNotification gives a workspace a configuration, generic by default, without verifying it, and returns its id.
func (s *Server) AddNotification(ref string, config Notification) string {
	defer s.write()()
	config.ID, config.Destination = s.newID("nc"), cmp.Or(config.Destination, "generic")
	s.saveNotification(&notification{Notification: config, subscribable: subscribable{workspace: s.must(ref)}})
	return config.ID
}

func (n *notification) snapshot() Notification {
	config := n.Notification
	config.Triggers = slices.Clone(config.Triggers)
	return config
}

func (s *Server) saveNotification(n *notification) {
	n.updatedAt = time.Now()
	if stored := s.notifications[n.ID]; stored != nil {
		*stored = *n
		return
	}
	n.createdAt = n.updatedAt
	s.notifications[n.ID] = n
	*n.list() = append(*n.list(), n)
}

func (c *call) manages(s subscribable) bool {
	switch {
	case c.token.kind == OrganizationToken:
		return false
	case s.workspace != nil:
		return c.token.administers(s.workspace)
	}
	return s.project != nil && c.token.belongsTo(s.project.org) && c.token.managesAll()
}

func (c *call) subscribableInPath() (subscribable, *reply) {
	if c.r.PathValue("project") != "" && (c.opts.NoProjects || c.opts.NoProjectNotifications) {
		return subscribable{}, new(c.noRoute())
	}
	s := subscribable{c.workspaces[c.r.PathValue("workspace")], c.projects[c.r.PathValue("project")]}
	if !c.manages(s) {
		return s, new(notFound())
	}
	return s, nil
}

func (c *call) notificationInPath() (*notification, *reply) {
	if n := c.notifications[c.r.PathValue("notification")]; n != nil && c.manages(n.subscribable) {
		return n, nil
	}
	return nil, new(notFound())
}

func (c *call) listNotifications() reply {
	s, refused := c.subscribableInPath()
	if refused != nil {
		return *refused
	}
	if c.query.Has("page[number]") || c.query.Has("page[size]") {
		return pagedEach(c, *s.list(), notificationResource)
	}
	return show(each(*s.list(), notificationResource))
}

func (c *call) showNotification() reply {
	n, refused := c.notificationInPath()
	if refused != nil {
		return *refused
	}
	return show(notificationResource(n))
}

func (c *call) deleteNotification() reply {
	n, refused := c.notificationInPath()
	if refused != nil {
		return *refused
	}
	delete(c.notifications, n.ID)
	*n.list() = slices.DeleteFunc(*n.list(), func(other *notification) bool { return other == n })
	return noContent()
}

func (c *call) createNotification() reply {
	id := ""
	return c.verifyThenSave(http.StatusCreated, false, func() (*notification, *reply) {
		s, refused := c.subscribableInPath()
		if refused != nil {
			return nil, refused
		}
		if limit := c.opts.ProjectNotificationCap; s.project != nil && len(*s.list()) >= cmp.Or(limit, maxNotifications) ||
			s.workspace != nil && len(*s.list()) >= maxNotifications {
			return nil, new(invalid("The maximum number of notification configurations has been reached"))
		}
		if id == "" {
			id = c.newID("nc")
		}
		return c.editedNotification(notification{Notification: Notification{ID: id}, subscribable: s})
	})
}

func (c *call) updateNotification() reply {
	return c.verifyThenSave(http.StatusOK, false, func() (*notification, *reply) {
		n, refused := c.notificationInPath()
		if refused != nil {
			return nil, refused
		}
		return c.editedNotification(*n)
	})
}

func (c *call) verifyNotification() reply {
	header := http.Header{}
	if !c.spend(header, "verify "+c.payer(), quota{verificationsPerMinute, time.Minute, c.opts.Window}) {
		out := tooManyRequests()
		out.header = header
		return out
	}
	return c.verifyThenSave(http.StatusOK, true, func() (*notification, *reply) {
		n, refused := c.notificationInPath()
		if refused != nil {
			return nil, refused
		}
		return new(*n), nil
	})
}

// verifyThenSave calls draft twice, as the lock is released for the verification and anything may change meanwhile.
func (c *call) verifyThenSave(status int, evenDisabled bool, draft func() (*notification, *reply)) reply {
	c.mu.Lock()
	n, refused := draft()
	c.mu.Unlock()
	if refused != nil {
		return *refused
	}
	var verification *Delivery
	if (n.Enabled || evenDisabled) && n.Destination == "generic" {
		verification = new(c.post(c.r.Context(), verificationMessage(n.Notification)))
		if !verification.Succeeded() {
			return errorReply(http.StatusBadRequest, "Verification failed: the destination did not answer with a 2xx status")
		}
	}
	defer c.write()()
	n, refused = draft()
	if refused != nil {
		return *refused
	}
	n.last = cmp.Or(verification, n.last)
	c.saveNotification(n)
	return jsonReply(status, document{Data: notificationResource(n)})
}

func (c *call) editedNotification(n notification) (*notification, *reply) {
	var body struct {
		Attributes struct {
			Name, URL, Token *string
			Destination      *string `json:"destination-type"`
			Triggers         *[]string
			Enabled          *bool
		}
	}
	if refused := c.decode(&body); refused != nil {
		return nil, refused
	}
	a := body.Attributes
	assign(&n.Name, a.Name)
	assign(&n.URL, a.URL)
	assign(&n.Token, a.Token)
	assign(&n.Destination, a.Destination)
	assign(&n.Triggers, a.Triggers)
	assign(&n.Enabled, a.Enabled)
	target, err := url.Parse(n.URL)
	switch {
	case n.Name == "":
		return nil, new(invalid("Name can't be blank"))
	case !slices.Contains([]string{"generic", "slack", "microsoft-teams", "email"}, n.Destination):
		return nil, new(invalid("Destination type is not included in the list"))
	case n.Destination != "email" && (err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https"):
		return nil, new(invalid("Url is not a valid URL"))
	case slices.ContainsFunc(n.Triggers, func(trigger string) bool { return !subscribableTrigger(trigger) }):
		return nil, new(invalid("Triggers include an unknown trigger"))
	}
	return &n, nil
}

func subscribableTrigger(trigger string) bool {
	switch trigger {
	case "run:created", "run:planning", "run:needs_attention", "run:applying", "run:completed", "run:errored":
		return true
	}
	return eventMessage(trigger) != ""
}

func notificationResource(n *notification) resource {
	responses := []object{}
	if n.last != nil {
		responses = append(responses, n.last.response())
	}
	var owner *toOne
	if n.workspace != nil {
		owner = one("workspaces", n.workspace.id)
	} else {
		owner = one("projects", n.project.id)
	}
	return resource{
		ID: n.ID, Type: "notification-configurations", Links: self("/notification-configurations/" + n.ID),
		Attributes: object{
			"name": n.Name, "url": orNull(n.URL), "token": nil, "destination-type": n.Destination, "enabled": n.Enabled,
			"triggers": append([]string{}, n.Triggers...), "delivery-responses": responses,
			"created-at": timestamp(n.createdAt), "updated-at": timestamp(n.updatedAt),
		},
		Relationships: object{"subscribable": owner},
	}
}
