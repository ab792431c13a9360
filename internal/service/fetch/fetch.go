// Package fetch learns facts from the upstream API, and settles the answers that are ambiguous. It keeps nothing.
// The syncer stores what it returns in the mirror, and a snapshot holds it in memory, so both give the same graph.
package fetch

import (
	"context"
	"errors"
	"net/http"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// InFlight is how many fetches to run at once: enough to fill the budget when replies take a quarter of a second.
const InFlight = 8

// OutageAfter is how many fetches in a row must fail before upstream as a whole is in doubt.
const OutageAfter = 2 * InFlight

// Source is one organization upstream.
type Source struct {
	Client *hcp.Client
	Org    string
}

// Head is what upstream says of an organization itself.
type Head struct {
	// Name is spelled as upstream does. It is empty if the organization's settings could not be read, and Notes says why.
	Name    string
	SeesAll bool
	// Projects is nil if they could not be listed.
	Projects []topology.Project
	Notes    []string
}

// Head fetches the organization and its projects. It fails only if there is no point in asking for workspaces.
func (s Source) Head(ctx context.Context) (Head, error) {
	org, err := s.Client.Organization(ctx, s.Org)
	if hcp.IsNotFound(err) || refusesAll(err) {
		return Head{}, err
	}
	if err != nil {
		return Head{Notes: []string{"The organization's own settings were not read: " + err.Error()}}, nil
	}
	head := Head{Name: org.Name, SeesAll: org.SeesAll}
	projects, err := s.Client.Projects(ctx, s.Org)
	switch {
	case hcp.IsNotFound(err):
		head.Notes = []string{"This server lists no projects, so the project of each workspace is unknown."}
	case err != nil:
		head.Notes = []string{"The list of projects may be out of date: " + err.Error()}
	default:
		head.Projects = projects
	}
	return head, nil
}

// refusesAll reports an error that any other request would meet too.
func refusesAll(err error) bool {
	status := hcp.Status(err)
	return err != nil && (status == 0 || status == http.StatusUnauthorized || status == http.StatusProxyAuthRequired)
}

// Workspace fetches one workspace by its id.
func (s Source) Workspace(ctx context.Context, id string) (hcp.Workspace, error) {
	return s.Client.WorkspaceIn(ctx, s.Org, id)
}

var errNoTriggerList = errors.New("the server answers 404 for run triggers; let the token's team read runs, or set WEIR_READ_TRIGGERS=false")

// Triggers lists the ids of the producers whose applies queue a run in a consumer.
func (s Source) Triggers(ctx context.Context, consumerID string) ([]string, error) {
	producerIDs, err := s.Client.Triggers(ctx, consumerID)
	if !hcp.IsNotFound(err) {
		return producerIDs, err
	}
	if _, err := s.Workspace(ctx, consumerID); err != nil {
		return nil, err
	}
	return nil, errNoTriggerList
}
