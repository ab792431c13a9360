package snapshot

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Facts is a set of the kinds of fact that take more than the workspace list. Each has a row in kinds.
type Facts uint

// The kinds of fact. One that the Options switch off is never fetched, and stays unknown.
const (
	Grants Facts = 1 << iota
	Code
	State
	Triggers
	Teams
	// OwnTokens is whether a workspace's variables give its reads a token of their own. That matters only for a read which
	// sharing denies, so Fetch adds it for those. It is skipped where the code has not been fetched before.
	OwnTokens

	// Reads is all that shows what a workspace reads.
	Reads = Code | State
	// Edges is all that the graph is made of.
	Edges = Grants | Reads | Triggers
)

// Need is some facts of some workspaces.
type Need struct {
	facts      Facts
	all        bool
	workspaces []string
}

// All needs these facts of every workspace.
func All(facts Facts) Need { return Need{facts: facts, all: true} }

// Of needs these facts of the workspaces with these names or ids. One that the organization lacks is skipped.
func Of(facts Facts, workspaces ...string) Need { return Need{facts: facts, workspaces: workspaces} }

// Progress is how far a snapshot has come with the work in hand. The zero value says that it rests.
type Progress struct {
	Doing       string
	Done, Total int
}

// Fetch gets what is needed and has not been fetched yet. A fact that cannot be had stays unknown, with the
// reason, and the rest go on. It fails only if ctx ends, or if upstream stops answering or refuses the token.
func (s *Snapshot) Fetch(ctx context.Context, needs ...Need) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	defer s.endProgress()
	// A consumer list may name a workspace that was made after the listing, whose facts then take another round. So do OwnTokens.
	for {
		view, err := s.View(ctx)
		if err != nil {
			return err
		}
		work := s.claim(view, append(needs, Of(OwnTokens, deniedReaders(view)...)))
		if len(work) == 0 {
			return ctx.Err()
		}
		group, groupCtx := errgroup.WithContext(ctx)
		for _, b := range work {
			group.Go(func() error { return b.fetch(groupCtx, s, b.ids) })
		}
		err = group.Wait()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return problem.New(problem.Upstream, "upstream", "%v", err)
		}
	}
}

func deniedReaders(view *organization.View) (ids []string) {
	for _, e := range view.Edges() {
		if e.Kind == topology.KindRead && e.Producer != nil && e.Producer.GrantsKnown && !e.Allowed() {
			ids = append(ids, e.Consumer.ID)
		}
	}
	return ids
}

// Has reports whether these facts have been asked for, of every workspace that lacks them.
func (s *Snapshot) Has(facts Facts) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.workspaces {
		for _, k := range kinds {
			if facts&^e.asked&k.fact != 0 && k.lacks(s.options, &e.known) {
				return false
			}
		}
	}
	return true
}

// batch is one kind of fact, and the ids of the workspaces to fetch it for.
type batch struct {
	kind
	ids []string
}

// claim marks what is needed and missing as asked for, and returns it.
func (s *Snapshot) claim(view *organization.View, needs []Need) []batch {
	var ofAll Facts
	ofSome := map[string]Facts{}
	for _, need := range needs {
		if need.all {
			ofAll |= need.facts
		}
		for _, name := range need.workspaces {
			if w, ok := view.Find(name); ok {
				ofSome[w.ID] |= need.facts
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var work []batch
	var names []string
	total := 0
	for _, k := range kinds {
		b := batch{kind: k}
		for _, w := range view.Workspaces() {
			e := s.workspaces[w.ID]
			if (ofAll|ofSome[w.ID])&^e.asked&k.fact != 0 && k.lacks(s.options, &e.known) {
				e.asked |= k.fact
				b.ids = append(b.ids, w.ID)
			}
		}
		if len(b.ids) > 0 {
			work, names, total = append(work, b), append(names, k.name), total+len(b.ids)
		}
	}
	if total > 0 {
		s.progress = Progress{Doing: "Fetching " + strings.Join(names, ", "), Total: total}
		s.showProgress()
	}
	return work
}

// showProgress is called with mu held.
func (s *Snapshot) showProgress() {
	if s.options.Progress != nil {
		s.options.Progress(s.progress)
	}
}

func (s *Snapshot) endProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress = Progress{}
	s.showProgress()
}
