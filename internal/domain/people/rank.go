package people

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Few is how many rows of a ranking a report opens with.
const Few = 5

// Removal is a grant or a broad share, and who would lose the state without it.
type Removal struct {
	// To remove a broad share is to narrow it to its known readers.
	review.Item
	// Losers have no other way to the state.
	Losers Crowd
}

// RemovalsOf lists a producer's broad share, or else each of its grants.
func (d *Directory) RemovalsOf(producer *topology.Workspace) []Removal {
	x := d.index()
	items := review.Items(d.graph, []*topology.Workspace{producer})
	insiders, now := x.insiders(producer), x.audienceNow(producer)
	before := insiders.Union(now.teams)
	if producer.Sharing.Broad() {
		// A reader that the sharing denies today gets no grant from narrowing.
		readers := slices.DeleteFunc(x.consumers(producer, topology.KindRead), func(i int) bool {
			return d.graph.Via(producer, d.graph.Workspaces()[i]) == ""
		})
		return []Removal{{items[0], x.crowd(x.leftOut(before, insiders.Union(x.newAudience(readers).teams)))}}
	}
	// A team that plans in two consumers, or is an insider, loses nothing with any one grant.
	once, safe := x.noTeams(), insiders
	for _, i := range now.workspaces {
		safe.InPlaceUnion(once.Intersection(x.planners[i]))
		once.InPlaceUnion(x.planners[i])
	}
	removals := make([]Removal, len(items))
	for i, item := range items {
		after := before.Difference(x.planners[d.graph.Index(item.Consumer)].Difference(safe))
		removals[i] = Removal{item, x.crowd(x.leftOut(before, after))}
	}
	return removals
}

// Losers gives, for each item of a review, those who would lose the state without it. It is nil while no teams are known.
func (d *Directory) Losers(items []review.Item) []Crowd {
	if !d.Known() {
		return nil
	}
	losers := make([]Crowd, len(items))
	byMark := map[review.Mark]Crowd{}
	for i, item := range items {
		if _, done := byMark[item.Mark()]; !done {
			for _, removal := range d.RemovalsOf(item.Producer) {
				byMark[removal.Mark()] = removal.Losers
			}
		}
		losers[i] = byMark[item.Mark()]
	}
	return losers
}

// Removals ranks the grants and broad shares of the states that likely hold secrets. The first takes the most people
// from the most secrets: its losers, times the state's signs of secrets. One that would take no team away is left out.
func (d *Directory) Removals() []Removal { return d.removals() }

func (d *Directory) rankRemovals() []Removal {
	var removals []Removal
	signs := map[*topology.Workspace]int{}
	for _, w := range d.graph.Workspaces() {
		if secrets := d.graph.Secrets(w); secrets.Likely() {
			signs[w] = signsOf(secrets)
			removals = append(removals, slices.DeleteFunc(d.RemovalsOf(w), func(r Removal) bool { return r.Losers.Teams == 0 })...)
		}
	}
	slices.SortStableFunc(removals, func(a, b Removal) int {
		signsA, signsB := signs[a.Producer], signs[b.Producer]
		return cmp.Or(b.Losers.People*signsB-a.Losers.People*signsA, b.Losers.Teams*signsB-a.Losers.Teams*signsA)
	})
	return removals
}

func signsOf(secrets topology.Secrets) int { return len(secrets.Types) + len(secrets.Outputs) }

// Stake is a state that likely holds secrets, and who can read it.
type Stake struct {
	Workspace *topology.Workspace
	Secrets   topology.Secrets
	// All can read the whole state, and Outsiders are those of them who can only because it is shared.
	All, Outsiders Crowd
	// Consumers counts the workspaces that may read it.
	Consumers int
	// Whole says that no team or member is missing from All.
	Whole bool
}

// Reach is "41 people can read it, 38 only because it is shared". Where teams are unknown, it counts workspaces.
func (s Stake) Reach() string {
	workspaces := prose.Count(s.Consumers, "workspace")
	switch {
	case s.All.People == 0:
		return workspaces + " may read it"
	case !s.Whole:
		return workspaces + " and at least " + headcount(s.All.People) + " can read it"
	case s.Outsiders.People == 0:
		return headcount(s.All.People) + " can read it"
	}
	return headcount(s.All.People) + " can read it, " + prose.Number(s.Outsiders.People) + " only because it is shared"
}

// Stakes lists the few states that matter most: of those that likely hold secrets, the ones with the most outsiders, times their signs of secrets.
// Where teams are unknown, it goes by their consumers.
func (d *Directory) Stakes() []Stake { return d.stakes() }

// StakeGaps says why the people of the Stakes may be too few.
func (d *Directory) StakeGaps() []string {
	if len(d.Stakes()) == 0 {
		return nil
	}
	gaps := d.rosterGaps()
	for _, stake := range d.Stakes() {
		if len(gaps) == 0 && !stake.Whole {
			gaps = d.WhoCanRead(stake.Workspace).Gaps
		}
	}
	return gaps
}

func (d *Directory) rankStakes() []Stake {
	x := d.index()
	var stakes []Stake
	for _, w := range d.graph.Workspaces() {
		secrets := d.graph.Secrets(w)
		if !secrets.Likely() {
			continue
		}
		insiders, readers := x.insiders(w), x.audienceNow(w)
		all := insiders.Union(readers.teams)
		stake := Stake{Workspace: w, Secrets: secrets, All: x.crowd(all, x.peopleIn(all)), Outsiders: x.crowd(x.leftOut(all, insiders)), Consumers: len(readers.workspaces)}
		stake.Whole = len(d.rosterGaps()) == 0 && len(d.stateGaps(w, readers)) == 0 && !stake.All.MembersUnknown
		if w.Sharing.Broad() {
			stake.Consumers-- // It is in its own audience.
		}
		stakes = append(stakes, stake)
	}
	slices.SortStableFunc(stakes, func(a, b Stake) int {
		signsA, signsB := signsOf(a.Secrets), signsOf(b.Secrets)
		return cmp.Or(b.Outsiders.People*signsB-a.Outsiders.People*signsA, b.Consumers*signsB-a.Consumers*signsA, b.All.People-a.All.People)
	})
	return slices.Clone(stakes[:min(len(stakes), Few)])
}
