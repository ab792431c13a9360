package snapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/fetch"
)

// teams is what a snapshot holds on teams.
type teams struct {
	roster *people.Roster
	readAt *time.Time
	lists  map[string]*people.List
}

// FetchPeopleOf gets what it takes to say who can get at these states: their consumer lists, and the teams of all that may read them.
func (s *Snapshot) FetchPeopleOf(ctx context.Context, producers ...string) error {
	return s.fetchPeople(ctx, producers, nil)
}

// FetchReach gets all that a question about a team or a person needs, and the code, which may show secrets.
// It asks once beforehand, to refuse a misspelt name early.
func (s *Snapshot) FetchReach(ctx context.Context, ask func(*people.Directory) (people.Answer, error)) error {
	if s.options.ReadTeams {
		s.roster(ctx)
	}
	view, err := s.View(ctx)
	if err != nil {
		return err
	}
	if _, err := ask(view.People); err != nil {
		return err
	}
	return s.Fetch(ctx, All(Grants|Teams|Code))
}

// worthFetchingPeople is for an answer in which people are an aside. They cost up to a request
// for each workspace, which tells little with a token that sees only some teams.
func (s *Snapshot) worthFetchingPeople(ctx context.Context) bool {
	return s.options.ReadTeams && s.roster(ctx).Sight == people.SeesAll
}

// FetchPeopleAtStake is FetchPeopleOf the states that likely hold secrets.
func (s *Snapshot) FetchPeopleAtStake(ctx context.Context) error {
	view, err := s.View(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, w := range view.Workspaces() {
		if view.Secrets(w).Likely() {
			ids = append(ids, w.ID)
		}
	}
	if len(ids) == 0 || !s.worthFetchingPeople(ctx) {
		return nil
	}
	return s.FetchPeopleOf(ctx, ids...)
}

// FetchPeopleOfPlan gets what it takes to say who loses or gains a state by these steps.
func (s *Snapshot) FetchPeopleOfPlan(ctx context.Context, steps []plan.Step) error {
	if len(steps) == 0 || !s.worthFetchingPeople(ctx) {
		return nil
	}
	producers := make([]string, len(steps))
	for i, step := range steps {
		producers[i] = step.Producer
	}
	return s.fetchPeople(ctx, producers, steps)
}

func (s *Snapshot) fetchPeople(ctx context.Context, producers []string, steps []plan.Step) error {
	if err := s.Fetch(ctx, Of(Grants, producers...)); err != nil {
		return err
	}
	view, err := s.View(ctx)
	if err != nil {
		return err
	}
	ids := slices.Clone(producers)
	// Broad sharing is noted, and not listed for each producer that has it.
	global, projects := false, map[string]bool{}
	addAudience := func(producer *topology.Workspace, sharing topology.Sharing) {
		global = global || sharing == topology.SharingGlobal
		if sharing == topology.SharingProject {
			projects[producer.Project.ID] = true
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(producers))) {
		if producer, ok := view.Find(name); ok {
			addAudience(producer, producer.Sharing)
			for _, grant := range producer.Grants {
				ids = append(ids, grant.ConsumerID)
			}
		}
	}
	for _, step := range steps {
		if producer, ok := view.Find(step.Producer); ok {
			addAudience(producer, step.Sharing)
			ids = append(append(ids, step.Consumer), step.Consumers...)
		}
	}
	for _, w := range view.Workspaces() {
		if global || projects[w.Project.ID] {
			ids = append(ids, w.ID)
		}
	}
	return s.Fetch(ctx, Of(Teams, ids...))
}

// roster fetches the teams at its first call. If that fails, the roster says why.
func (s *Snapshot) roster(ctx context.Context) *people.Roster {
	s.rosterOnce.Do(func() {
		roster, err := s.source.Roster(ctx)
		if err != nil {
			roster = &people.Roster{Fault: err.Error()}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.teams.roster, s.teams.readAt = roster, new(time.Now())
		s.org.Revision++
	})
	return s.teams.roster
}

// fetchTeams fetches the lists of some workspaces, and those of their projects that it lacks.
func fetchTeams(ctx context.Context, s *Snapshot, ids []string) error {
	roster := s.roster(ctx)
	if roster.Sight == people.Unread || roster.OwnersOnly() {
		for _, id := range ids {
			s.update(id, func(*entry) {})
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(fetch.InFlight)
	var faults atomic.Int64
	for _, subject := range s.teamSubjects(ids) {
		group.Go(func() error {
			list, err := s.source.TeamList(ctx, subject, roster.Sight, nil)
			if ctx.Err() != nil || endsAll(err, Teams, &faults) {
				return cmp.Or(ctx.Err(), err)
			}
			s.keepTeamList(subject, list, err)
			return nil
		})
	}
	return group.Wait()
}

// teamSubjects adds the empty projects once every workspace is asked about, as a team may create a workspace in one.
func (s *Snapshot) teamSubjects(ids []string) []fetch.TeamSubject {
	s.mu.Lock()
	defer s.mu.Unlock()
	var subjects []fetch.TeamSubject
	projects := map[string]string{}
	for _, id := range ids {
		project := s.workspaces[id].known.Project
		subjects, projects[project.ID] = append(subjects, fetch.TeamSubject{ID: id}), project.Name
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(s.workspaces)), func(e *entry) bool { return e.asked&Teams == 0 }) {
		for _, project := range s.org.Projects {
			projects[project.ID] = project.Name
		}
	}
	for id, name := range projects {
		if id != "" && s.teams.lists[id] == nil {
			subjects = append(subjects, fetch.TeamSubject{ID: id, Project: cmp.Or(name, id)})
			s.progress.Total++
		}
	}
	return subjects
}

func (s *Snapshot) keepTeamList(subject fetch.TeamSubject, list *people.List, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		name := subject.Project
		if name == "" {
			name = s.workspaces[subject.ID].known.Name
		}
		list = &people.List{Project: subject.Project, Fault: strings.ReplaceAll(err.Error(), subject.ID, name)}
	}
	s.teams.lists[subject.ID] = list
	s.org.Revision++
	s.progress.Done++
	s.showProgress()
}

func (s source) TeamsReadAt(context.Context, string) (*time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.teams.readAt, nil
}
