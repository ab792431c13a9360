package snapshot

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/fetch"
)

// kind says how a snapshot gets one kind of fact.
type kind struct {
	fact Facts
	// name is shown in progress and in notes.
	name string
	// lacks reports whether the fact is switched on, and the workspace list has not already told it.
	lacks func(Options, *mirror.Known) bool
	fetch func(ctx context.Context, s *Snapshot, ids []string) error
}

var kinds = []kind{
	{fact: Code, name: "code", fetch: fetchCode, lacks: func(o Options, _ *mirror.Known) bool { return o.ReadCode }},
	{fact: Teams, name: "teams", fetch: fetchTeams, lacks: func(o Options, _ *mirror.Known) bool { return o.ReadTeams }},
	{fact: OwnTokens, name: "variables", fetch: fetchOwnTokens, lacks: func(_ Options, w *mirror.Known) bool { return w.Scan != nil }},
	oneByOne(Grants, "consumer lists", (*Snapshot).grants,
		func(_ Options, w *mirror.Known) bool { return !w.GrantsKnown },
		func(f *mirror.Freshness) *mirror.Reading { return &f.Grants }),
	oneByOne(State, "state", (*Snapshot).state,
		func(o Options, w *mirror.Known) bool { return o.ReadState && !w.ReadsKnown },
		func(f *mirror.Freshness) *mirror.Reading { return &f.State }),
	oneByOne(Triggers, "run triggers", (*Snapshot).triggers,
		func(o Options, _ *mirror.Known) bool { return o.ReadTriggers },
		func(f *mirror.Freshness) *mirror.Reading { return &f.Triggers }),
}

// fetchOne fetches a fact of one workspace. The function that it returns keeps the fact, and is called with mu held.
type fetchOne func(s *Snapshot, ctx context.Context, id string) (keep func(*entry), err error)

// oneByOne is a kind of fact that takes its own requests for each workspace. reading is where its age and any failure are noted.
func oneByOne(fact Facts, name string, one fetchOne, lacks func(Options, *mirror.Known) bool, reading func(*mirror.Freshness) *mirror.Reading) kind {
	return kind{fact: fact, name: name, lacks: lacks, fetch: func(ctx context.Context, s *Snapshot, ids []string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(fetch.InFlight)
		var faults atomic.Int64
		var failures []string
		for _, id := range ids {
			group.Go(func() error {
				keep, err := one(s, ctx, id)
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if endsAll(err, fact, &faults) {
					return err
				}
				s.update(id, func(e *entry) {
					if err != nil {
						cause := strings.ReplaceAll(err.Error(), id, e.known.Name)
						reading(&e.freshness).Error, failures = cause, append(failures, cause)
						return
					}
					keep(e)
					*reading(&e.freshness) = mirror.Reading{At: new(time.Now())}
				})
				return nil
			})
		}
		err := group.Wait()
		s.noteFailures(name, failures)
		return err
	}}
}

// endsAll reports whether a failure is one of the token or of upstream as a whole. faults counts the transient ones in a row.
func endsAll(err error, fact Facts, faults *atomic.Int64) bool {
	if err != nil && hcp.IsTransient(err) && fact != State {
		return faults.Add(1) >= fetch.OutageAfter
	}
	faults.Store(0)
	// A state is downloaded from a store of its own, whose faults say nothing of the API or the token.
	return hcp.Status(err) == http.StatusUnauthorized && fact != State
}

// update changes what is known of a workspace, and counts that as one step.
func (s *Snapshot) update(id string, change func(*entry)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.workspaces[id])
	s.touch(s.workspaces[id])
	s.progress.Done++
	s.showProgress()
}

func (s *Snapshot) noteFailures(name string, causes []string) {
	if len(causes) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, fmt.Sprintf("Weir could not fetch the %s of %s. One cause: %s", name, prose.Count(len(causes), "workspace"), slices.Min(causes)))
}

func (s *Snapshot) grants(ctx context.Context, id string) (func(*entry), error) {
	seen, withMode, err := s.source.Grants(ctx, id, fetch.KnownGrants{ProjectExceeds: func(projectID string, n int) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.members[projectID] > n
	}})
	if err != nil {
		return nil, err
	}
	if err := s.meetStrangers(ctx, seen.List.IDs()); err != nil {
		return nil, err
	}
	return func(e *entry) {
		if withMode {
			s.see(e, seen.Sighting)
		}
		e.known.Grants, e.known.GrantsKnown = nil, true
		for _, consumerID := range slices.Compact(slices.Sorted(slices.Values(seen.List.IDs()))) {
			if consumerID != id {
				e.known.Grants = append(e.known.Grants, topology.Grant{ConsumerID: consumerID, FirstSeen: time.Now()})
			}
		}
	}, nil
}

// meetStrangers fetches the consumers that were made after the listing. One that cannot be seen stays on its list, with no edge.
func (s *Snapshot) meetStrangers(ctx context.Context, ids []string) error {
	s.mu.Lock()
	ids = slices.DeleteFunc(ids, func(id string) bool { return s.workspaces[id] != nil })
	s.mu.Unlock()
	for _, id := range ids {
		w, err := s.source.Workspace(ctx, id)
		if hcp.IsNotFound(err) {
			continue
		}
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.meet(w)
		s.mu.Unlock()
	}
	return nil
}

func (s *Snapshot) state(ctx context.Context, id string) (func(*entry), error) {
	found, err := s.source.State(ctx, id, "")
	return func(e *entry) {
		for i := range found.Reads {
			found.Reads[i].FirstSeen = time.Now()
		}
		w := &e.known
		w.State, w.Inspected, w.Reads, w.Owns, w.ReadsKnown = found.Version, found.Version, found.Reads, found.Owns, true
	}, err
}

func (s *Snapshot) triggers(ctx context.Context, id string) (func(*entry), error) {
	producerIDs, err := s.source.Triggers(ctx, id)
	return func(e *entry) {
		e.known.TriggersKnown = true
		for _, producerID := range slices.Compact(slices.Sorted(slices.Values(producerIDs))) {
			e.known.Triggers = append(e.known.Triggers, topology.Trigger{ProducerID: producerID, FirstSeen: time.Now()})
		}
	}, err
}
