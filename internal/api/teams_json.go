package api

import (
	"time"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
)

// Way is how a team gets at a state.
type Way struct {
	Team         string     `json:"team"`
	Level        string     `json:"level" enum:"state,outputs"`
	Via          people.Via `json:"via" enum:"workspace,project,organization,consumer" doc:"consumer means that the team may queue a plan in a workspace that may read the state. A plan runs any code with that access."`
	Through      []refJSON  `json:"through" doc:"For consumer: those workspaces, by name, up to 50."`
	ThroughTotal int        `json:"through_total" doc:"The number of all such workspaces. It is 0 if the team has yet to create one."`
	How          string     `json:"how" doc:"The same in a few words."`
}

type teamJSON struct {
	Way
	People  *int             `json:"people" doc:"The number of its members. Null if unknown."`
	Members *[]string        `json:"members" doc:"Their usernames. Null if unknown, and on a server for all but editors and admins."`
	Tokens  *[]teamTokenJSON `json:"tokens" doc:"Its API tokens. Null if unknown."`
}

type teamTokenJSON struct {
	Description string     `json:"description"`
	ExpiresAt   *time.Time `json:"expires_at" doc:"Null for never."`
	LastUsedAt  *time.Time `json:"last_used_at" doc:"Null for never, and in an answer about the past."`
}

type pullRequestsJSON struct {
	Repository   string    `json:"repository"`
	Through      []refJSON `json:"through" doc:"The workspaces that run the plan, up to 50."`
	ThroughTotal int       `json:"through_total"`
}

type teamListJSON struct {
	List[teamJSON]
	PeopleLimits
	Secrets      *secretsJSON       `json:"secrets" doc:"As for the workspace."`
	PullRequests []pullRequestsJSON `json:"pull_requests" doc:"The repositories in which a pull request gets a plan that can read the state."`
}

type reachJSON struct {
	Subject
	Way
	Secrets *secretsJSON `json:"secrets" doc:"As for the workspace."`
}

type reachListJSON struct {
	List[reachJSON]
	PeopleLimits
}

type crowdJSON struct {
	Teams          []string `json:"teams"`
	People         int      `json:"people" doc:"Their members, each counted once, without those who are in another team that can read the state."`
	MembersUnknown bool     `json:"members_unknown" doc:"True if a team has members that are not counted."`
}

type removalJSON struct {
	Producer refJSON      `json:"producer"`
	Consumer *refJSON     `json:"consumer" doc:"Null for global or project sharing."`
	Via      topology.Via `json:"via" enum:"grant,project,global"`
	Losers   crowdJSON    `json:"losers" doc:"Those who have no other way to the state."`
	Secrets  *secretsJSON `json:"secrets"`
	ReadSeen *bool        `json:"read_seen" doc:"Whether a workspace is seen to use this access. Null if unknown."`
}

type removalListJSON struct {
	List[removalJSON]
	PeopleLimits
}

type stakeJSON struct {
	Subject
	Secrets *secretsJSON `json:"secrets"`
	Reach   string       `json:"reach" doc:"Who can read it, in a few words."`
}

func newWay(way people.Way) Way {
	route := way.Through()
	return Way{way.Team.Name, way.Level.String(), way.Via, convert(route.First, refOf), route.Total, way.How()}
}

func newTeam(way people.Way, withMembers, tokensKnown bool) teamJSON {
	j := teamJSON{Way: newWay(way)}
	if way.Team.MembersKnown {
		j.People = new(len(way.Team.Members))
	}
	if way.Team.MembersKnown && withMembers {
		j.Members = new(orEmpty(way.Team.Members))
	}
	if tokensKnown {
		j.Tokens = new(convert(way.Team.Tokens, func(t people.Token) teamTokenJSON {
			return teamTokenJSON{t.Description, optionalTime(t.ExpiresAt), optionalTime(t.LastUsedAt)}
		}))
	}
	return j
}

func newPullRequests(r people.Repository) pullRequestsJSON {
	return pullRequestsJSON{r.Name, convert(r.First, refOf), r.Total}
}

func newCrowd(c people.Crowd) crowdJSON { return crowdJSON{c.Names(), c.People, c.MembersUnknown} }

func newRemoval(g *topology.Graph, r people.Removal) removalJSON {
	j := removalJSON{Producer: refOf(r.Producer), Via: r.Via(), Losers: newCrowd(r.Losers), Secrets: newSecrets(g.Secrets(r.Producer))}
	_, j.ReadSeen = r.Evidence(g)
	if r.Consumer != nil {
		j.Consumer = new(refOf(r.Consumer))
	}
	return j
}

func newStake(s people.Stake) stakeJSON {
	return stakeJSON{newSubject(s.Workspace), newSecrets(s.Secrets), s.Reach()}
}

func newSecrets(secrets topology.Secrets) *secretsJSON {
	if !secrets.Likely() {
		return nil
	}
	return &secretsJSON{Types: orEmpty(secrets.Types), Outputs: orEmpty(secrets.Outputs)}
}
