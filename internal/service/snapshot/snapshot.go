// Package snapshot holds an organization in memory, fetched straight from upstream with the caller's own token.
// It stands in for the mirror where there is no server. A snapshot starts with the workspace list alone, and fetches
// each further fact once, when a question needs it. What it has not fetched is unknown, as it would be in the mirror.
package snapshot

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/fetch"
)

// Snapshot is safe for concurrent use.
type Snapshot struct {
	options Options
	source  fetch.Source
	catalog *catalog.Catalog
	// fetching is held for a whole Fetch, so that a second caller waits for the facts that the first has asked for.
	fetching   sync.Mutex
	rosterOnce sync.Once

	mu         sync.Mutex
	org        topology.Organization
	listedAt   time.Time
	notes      []string
	workspaces map[string]*entry
	// members counts the workspaces of each project, by its id.
	members  map[string]int
	progress Progress
	teams    teams
}

// entry is all that a snapshot holds of one workspace.
type entry struct {
	known mirror.Known
	// seen is the workspace as upstream last gave it.
	seen hcp.Workspace
	// asked holds the facts that have been fetched, have failed or are under way.
	asked     Facts
	freshness mirror.Freshness
	// failed holds the keys of the fetches of FetchStale that have failed.
	failed []string
}

// Take lists an organization's workspaces. Without a token, its error wraps ErrNoToken.
func Take(ctx context.Context, options Options) (*Snapshot, error) {
	client, err := options.client()
	if err != nil {
		return nil, err
	}
	s := &Snapshot{options: options, workspaces: map[string]*entry{}, members: map[string]int{}, teams: teams{lists: map[string]*people.List{}}}
	if err := s.open(ctx, client); err != nil {
		client.Close()
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) open(ctx context.Context, client *hcp.Client) error {
	settings, err := s.options.settings(client)
	if err != nil {
		return err
	}
	name, err := pickOrganization(ctx, client, s.options.Org)
	if err != nil {
		return err
	}
	s.source = fetch.Source{Client: client, Org: name}
	head, err := s.source.Head(ctx)
	if hcp.IsNotFound(err) {
		return unknownOrganization(ctx, client, name)
	}
	if err != nil {
		return err
	}
	if head.Name != "" {
		s.source.Org = head.Name
	}
	s.org = topology.Organization{
		Name: s.source.Org, Projects: head.Projects, FullyVisible: head.SeesAll, Revision: 1,
		ReadCode: s.options.ReadCode, ReadState: s.options.ReadState, ReadTriggers: s.options.ReadTriggers,
	}
	s.notes, s.catalog = head.Notes, catalog.New(source{s}, settings)
	return s.list(ctx)
}

// list fails unless it gets the whole list, as a workspace that is missing could be a reader.
func (s *Snapshot) list(ctx context.Context) error {
	defer s.endProgress()
	listing, err := s.source.List(ctx, true, func(context.Context, int) (func(hcp.Page) error, error) { return s.keepPage, nil })
	if err != nil {
		return err
	}
	if listing.Failure != nil {
		return listing.Failure
	}
	s.org.Listed, s.listedAt, s.notes = true, time.Now(), append(s.notes, listing.Notes...)
	return nil
}

func (s *Snapshot) keepPage(page hcp.Page) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range page.Workspaces {
		s.meet(w)
	}
	s.progress = Progress{Doing: fmt.Sprintf("Listing the workspaces of %s", s.org.Name), Done: len(s.workspaces), Total: page.Total}
	s.showProgress()
	return nil
}

// meet takes in a workspace object. The caller holds mu.
func (s *Snapshot) meet(w hcp.Workspace) {
	e := s.workspaces[w.ID]
	if e != nil {
		e.seen = w
		s.see(e, w.Sighting())
		return
	}
	e = &entry{seen: w}
	s.workspaces[w.ID] = e
	s.members[w.Project.ID]++
	s.see(e, w.Sighting())
}

// see applies a look at a workspace by the mirror's own rules. The caller holds mu.
func (s *Snapshot) see(e *entry, seen mirror.Sighting) {
	// Some servers give only the project's id with a workspace.
	if seen.Project.Name == "" {
		if i := slices.IndexFunc(s.org.Projects, func(p topology.Project) bool { return p.ID == seen.Project.ID }); i >= 0 {
			seen.Project = s.org.Projects[i]
		}
	}
	circumstances := mirror.Circumstances{ReadState: s.org.ReadState}
	outcome := mirror.First(seen, circumstances)
	if e.known.ID != "" {
		outcome = mirror.Again(e.known, seen, circumstances)
	}
	e.known = outcome.Known
	justNow := mirror.Reading{At: new(time.Now())}
	e.freshness.Settings = justNow
	if e.known.Sharing.Broad() {
		e.known.Grants, e.freshness.Grants = nil, justNow
	}
	if outcome.NoDownloadNeeded {
		e.known.Reads, e.known.Owns, e.freshness.State = nil, nil, justNow
	}
	s.touch(e)
}

// touch makes the next view load a workspace again. The caller holds mu.
func (s *Snapshot) touch(e *entry) {
	s.org.Revision++
	e.known.Revision = s.org.Revision
}

// Org is the organization's name, spelled as upstream does.
func (s *Snapshot) Org() string { return s.source.Org }

// Catalog answers from the snapshot as a server's does from its store.
func (s *Snapshot) Catalog() *catalog.Catalog { return s.catalog }

// View returns the organization with all that has been fetched so far.
func (s *Snapshot) View(ctx context.Context) (*organization.View, error) {
	return s.catalog.Latest(ctx, s.Org())
}

// Close drops idle connections.
func (s *Snapshot) Close() { s.source.Client.Close() }
