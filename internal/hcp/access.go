package hcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/mirror"
)

// Gap is the priority of the calls between which a producer's readers are denied.
const Gap = Interactive + 1

// ErrNoConsumerList is in the chain of the error for a workspace that can be read while its consumer list cannot.
var ErrNoConsumerList = errors.New("the server answers 404 for consumer lists, as older Terraform Enterprise and OTF do")

// Sighting is the workspace as the store takes it.
func (w Workspace) Sighting() mirror.Sighting {
	return mirror.Sighting{Settings: w.Settings, NoReads: w.NoReads, AskState: w.StateUnlisted || w.StateDenied && w.State.ID == ""}
}

// WorkspaceIn is Workspace for one that must belong to org: any other counts as not found.
func (c *Client) WorkspaceIn(ctx context.Context, org, id string) (Workspace, error) {
	w, err := c.Workspace(ctx, id)
	if err == nil && w.Organization != "" && !strings.EqualFold(w.Organization, org) {
		return Workspace{}, c.describe("read workspace "+id, notFound("it is not in "+org))
	}
	return w, err
}

// Expectation is what the caller takes a producer's access to be, so that an absence from its list can be checked.
type Expectation struct {
	Broad bool
	// Known consumers that the list lacks are read directly, to tell a revoke from a workspace that can no longer be seen.
	Known []string
	// Sought consumers, like known ones, count as absent from a list of several pages only after a second walk.
	Sought []string
}

// Walk is one pass through a producer's consumer list. Under broad sharing it may name everyone.
type Walk struct {
	mirror.ConsumerList
	Err   error
	pages int
}

// WalkConsumers is the first half of Access, for a caller that can often do without the second.
func (c *Client) WalkConsumers(ctx context.Context, producerID string) Walk {
	var walk Walk
	walk.Consumers, walk.pages, walk.Err = c.Consumers(ctx, producerID)
	return walk
}

// Access reads a producer's mode and grants so that both can be believed.
func (c *Client) Access(ctx context.Context, org, producerID string, expect Expectation) (mirror.AccessSighting, error) {
	if expect.Broad {
		if w, err := c.WorkspaceIn(ctx, org, producerID); err != nil || w.Sharing.Broad() {
			return mirror.AccessSighting{Sighting: w.Sighting()}, err
		}
	}
	return c.Confirm(ctx, org, producerID, c.WalkConsumers(ctx, producerID), expect)
}

// Confirm is the second half of Access. The mode is read after the list, since it says what the list meant.
func (c *Client) Confirm(ctx context.Context, org, producerID string, walk Walk, expect Expectation) (mirror.AccessSighting, error) {
	if walk.Err != nil && Status(walk.Err) == 0 {
		return mirror.AccessSighting{}, walk.Err
	}
	w, err := c.WorkspaceIn(ctx, org, producerID)
	seen := mirror.AccessSighting{Sighting: w.Sighting()}
	switch {
	case err != nil || w.Sharing.Broad():
		return seen, err
	case IsNotFound(walk.Err):
		return seen, fmt.Errorf("could not list the consumers of %s: %w", w.Name, ErrNoConsumerList)
	case walk.Err != nil:
		return seen, walk.Err
	}
	seen.List = walk.ConsumerList
	if absent := seen.List.Lacks(slices.Concat(expect.Known, expect.Sought)); walk.pages > 1 && len(absent) > 0 {
		again := c.WalkConsumers(ctx, producerID)
		if again.Err != nil {
			return seen, again.Err
		}
		for _, consumer := range again.Consumers {
			if slices.Contains(absent, consumer.ID) {
				seen.List.Consumers = append(seen.List.Consumers, consumer)
			}
		}
	}
	for _, id := range seen.List.Lacks(expect.Known) {
		if _, err := c.Workspace(ctx, id); IsNotFound(err) {
			seen.List.Hidden = append(seen.List.Hidden, id)
		} else if err != nil {
			return seen, err
		}
	}
	return seen, nil
}
