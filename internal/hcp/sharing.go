package hcp

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

func consumersCall(what, producerID string) call {
	return newCall(what+" "+producerID, "workspaces", producerID, "relationships", "remote-state-consumers")
}

// Consumers lists a producer's grants, without bindings, and says how many pages that took.
// Under broad sharing an older server answers with everyone instead.
func (c *Client) Consumers(ctx context.Context, producerID string) (list []topology.Settings, pages int, err error) {
	req := consumersCall("list the consumers of", producerID).with("show_only_configured", "true")
	objects, pages, err := getAll[workspaceObject](ctx, c, req)
	for _, o := range objects {
		o.Relationships.Bindings.Data = nil
		list = append(list, o.workspace(nil, "").Settings)
	}
	return list, pages, err
}

// ProbeConsumers fetches the least it can of a consumer list, to learn whether the server has such lists.
func (c *Client) ProbeConsumers(ctx context.Context, producerID string) error {
	req := consumersCall("list the consumers of", producerID).with("show_only_configured", "true").with("page[size]", "1")
	return c.get(ctx, req, func([]byte) error { return nil })
}

// AddConsumers grants in one request. Success proves nothing until the list has been read back.
func (c *Client) AddConsumers(ctx context.Context, producerID string, ids []string) error {
	return c.writeConsumers(ctx, http.MethodPost, consumersCall("add consumers to", producerID), ids)
}

// RemoveConsumers revokes in one request. Success proves nothing until the list has been read back.
func (c *Client) RemoveConsumers(ctx context.Context, producerID string, ids []string) error {
	return c.writeConsumers(ctx, http.MethodDelete, consumersCall("remove consumers from", producerID), ids)
}

func (c *Client) writeConsumers(ctx context.Context, method string, req call, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	var body payload[[]identifier]
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		body.Data = append(body.Data, identifier{Type: typeWorkspaces, ID: id})
	}
	_, err := c.write(ctx, method, req, &body)
	return err
}

// resource is the body of a write.
type resource[A any] struct {
	Type       string `json:"type"`
	ID         string `json:"id,omitempty"`
	Attributes A      `json:"attributes"`
}

// SetSharing sends both flags, as upstream refuses to have both on, and no other setting.
// It returns the mode that the reply shows, or "" if the reply is not the workspace.
func (c *Client) SetSharing(ctx context.Context, id string, sharing topology.Sharing) (topology.Sharing, error) {
	if !sharing.Valid() {
		return "", fmt.Errorf("%q is not a sharing mode", sharing)
	}
	body := payload[resource[map[string]bool]]{resource[map[string]bool]{Type: typeWorkspaces, Attributes: map[string]bool{
		"global-remote-state":  sharing == topology.SharingGlobal,
		"project-remote-state": sharing == topology.SharingProject,
	}}}
	reply, err := c.write(ctx, http.MethodPatch, newCall("set the sharing of "+id, "workspaces", id), &body)
	if doc, undecodable := decodeOne[workspaceObject](reply); err == nil && undecodable == nil && doc.Data.Attributes.Global.reported {
		return doc.Data.Attributes.mode(), nil
	}
	return "", err
}
