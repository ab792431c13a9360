package hcp

import (
	"context"
	"net/http"
)

const typeNotifications = "notification-configurations"

// Subject is the workspace or project that notification configurations belong to.
type Subject struct{ kind, id string }

// OfWorkspace names a workspace as a Subject.
func OfWorkspace(id string) Subject { return Subject{kind: typeWorkspaces, id: id} }

// OfProject names a project as a Subject. A server without project notifications answers with an error that IsNotFound.
func OfProject(id string) Subject { return Subject{kind: "projects", id: id} }

// Notification is a notification configuration.
type Notification struct {
	ID   string `json:"-"`
	Name string `json:"name"`
	// Destination is generic for a signed webhook. Writes always send that.
	Destination string `json:"destination-type"`
	// URL can be a secret in other people's configurations: compare it, but never store or show it.
	URL      string   `json:"url"`
	Enabled  bool     `json:"enabled"`
	Triggers []string `json:"triggers"`
}

type notificationObject struct {
	identifier
	Attributes Notification
}

// The API's documentation spells the type both ways.
func (o notificationObject) valid() bool {
	return o.is(typeNotifications) || o.is("notification-configuration")
}

func (o notificationObject) notification() Notification {
	n := o.Attributes
	n.ID, n.Name = o.ID, storable(n.Name)
	return n
}

// Notifications lists a subject's configurations.
func (c *Client) Notifications(ctx context.Context, of Subject) ([]Notification, error) {
	req := newCall("list the notifications of "+of.id, of.kind, of.id, typeNotifications)
	var doc document[[]notificationObject]
	err := c.get(ctx, req, func(body []byte) (err error) {
		doc, err = decodeMany[notificationObject](body)
		return err
	})
	// This list is documented to come whole unless a page is asked for.
	if p := doc.Meta.Pagination; err == nil && p != nil && (p.Next != 0 || p.Pages > 1) {
		doc.Data, _, err = getAll[notificationObject](ctx, c, req)
	}
	if err != nil {
		return nil, err
	}
	var list []Notification
	for _, o := range doc.Data {
		list = append(list, o.notification())
	}
	return list, nil
}

// CreateNotification adds a webhook signed with secret. If it is enabled, upstream first sends it a verification,
// and answers 400 if that fails. After a transient error it may exist all the same: list before trying again.
func (c *Client) CreateNotification(ctx context.Context, of Subject, n Notification, secret string) (Notification, error) {
	n.ID = ""
	return c.writeNotification(ctx, http.MethodPost, newCall("add a notification to "+of.id, of.kind, of.id, typeNotifications), n, secret)
}

// UpdateNotification overwrites the webhook n.ID. An empty secret leaves the old one.
func (c *Client) UpdateNotification(ctx context.Context, n Notification, secret string) (Notification, error) {
	return c.writeNotification(ctx, http.MethodPatch, newCall("update notification "+n.ID, typeNotifications, n.ID), n, secret)
}

// DeleteNotification removes a configuration.
func (c *Client) DeleteNotification(ctx context.Context, id string) error {
	_, err := c.write(ctx, http.MethodDelete, newCall("delete notification "+id, typeNotifications, id), nil)
	return err
}

func (c *Client) writeNotification(ctx context.Context, method string, req call, n Notification, secret string) (Notification, error) {
	type attributes struct {
		Notification
		Token string `json:"token,omitempty"`
	}
	n.Destination, n.Triggers = "generic", append([]string{}, n.Triggers...)
	body := payload[resource[attributes]]{resource[attributes]{Type: typeNotifications, ID: n.ID, Attributes: attributes{n, secret}}}
	reply, err := c.write(ctx, method, req, &body)
	if err != nil {
		return Notification{}, hideSecret(err, secret)
	}
	doc, err := decodeOne[notificationObject](reply)
	if err != nil {
		return Notification{}, c.describe(req.what, c.transport.undecodable(err.Error()))
	}
	return doc.Data.notification(), nil
}
