package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// WhoCanRead is the command that relates people to states.
type WhoCanRead struct {
	Workspace string `arg:"" optional:"" complete:"workspace" help:"A workspace's name or id."`
	Team      string `env:"WEIR_TEAM" placeholder:"NAME" help:"List the states that this team can get at instead."`
	User      string `env:"WEIR_USER" placeholder:"NAME" help:"List the states that the person with this username can get at instead."`
	Rank      bool   `env:"WEIR_RANK" help:"Rank the grants and broad shares whose removal would take the most people away from the most secrets instead."`
	Members   bool   `env:"WEIR_MEMBERS" help:"Name each team's members and tokens too."`
	At        string `env:"WEIR_AT" placeholder:"TIME" help:"Answer for a past moment: a date, for the end of that day in UTC, or an RFC 3339 time."`
	Source    `embed:""`
}

// Help is shown by --help.
func (*WhoCanRead) Help() string {
	return examples("Whoever may queue a plan in a workspace can read every state that it may read. "+
		"Only an owner's token or the organization's own sees every team; with another, a note says that the answer is partial.",
		"weir who-can-read rds-prod --members", "weir who-can-read --team developers", "weir who-can-read --user dev-07", "weir who-can-read --rank")
}

// Run prints the table.
func (c *WhoCanRead) Run(ctx context.Context, console Console) error {
	if err := c.checkQuestion(); err != nil {
		return c.printer(console).finish(nil, err)
	}
	return c.ask(ctx, console, func(s *session) (any, error) {
		switch {
		case c.Rank:
			return s.rankRemovals(ctx)
		case c.Team != "":
			return s.out.reach(s.api.ListTeamReachAll(ctx, s.org, c.Team, &client.ListTeamReachParams{At: c.At, Limit: 1000}))
		case c.User != "":
			return s.out.reach(s.api.ListUserReachAll(ctx, s.org, c.User, &client.ListUserReachParams{At: c.At, Limit: 1000}))
		}
		return c.listTeams(ctx, s)
	})
}

func (c *WhoCanRead) checkQuestion() error {
	questions := 0
	for _, asked := range []bool{c.Workspace != "", c.Team != "", c.User != "", c.Rank} {
		if asked {
			questions++
		}
	}
	switch {
	case questions != 1:
		return errors.New("give one of these: a workspace, --team NAME, --user NAME or --rank")
	case c.Rank && c.At != "":
		return errors.New("--rank is about today, as Weir does not keep which states held secrets: leave out --at")
	case c.Members && c.Workspace == "":
		return errors.New("--members goes with a workspace: weir who-can-read WORKSPACE --members")
	}
	return nil
}

func (c *WhoCanRead) listTeams(ctx context.Context, s *session) (any, error) {
	list, err := s.api.ListTeamsAll(ctx, s.org, c.Workspace, &client.ListTeamsParams{At: c.At})
	if err != nil {
		return nil, err
	}
	if secrets := secretsOf(list.Secrets); secrets.Likely() {
		s.out.line(yellow, "%s", secrets)
	}
	header := "TEAM\tPEOPLE\tHOW"
	if c.Members {
		header += "\tTOKENS\tMEMBERS"
	}
	table(s.out, header, "Which teams can get at it is unknown.", list.Items, c.teamRow)
	s.out.notes(list.Notes...)
	return list, nil
}

func (c *WhoCanRead) teamRow(team client.Team) row {
	headcount, members, tokens := "unknown", "unknown", "unknown"
	if team.People != nil {
		headcount, members = prose.Number(*team.People), "shown to editors"
	}
	if team.Members != nil {
		members = strings.Join(team.Members, " ")
	}
	if team.Tokens != nil {
		var descriptions []string
		for _, token := range team.Tokens {
			descriptions = append(descriptions, cmp.Or(token.Description, "(no description)"))
		}
		tokens = strings.Join(descriptions, ", ")
	}
	cells := []string{team.Team, headcount, team.How}
	if c.Members {
		cells = append(cells, tokens, members)
	}
	return row{plain, cells}
}

func (p *printer) reach(list *client.ReachList, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	table(p, "STATE\tTEAM\tHOW\tLIKELY SECRETS", "No way to any state is known.", list.Items, func(r client.Reach) row {
		return row{plain, []string{r.Name, r.Team, r.How, secretsOf(r.Secrets).Reasons()}}
	})
	p.notes(list.Notes...)
	return list, nil
}

func (s *session) rankRemovals(ctx context.Context) (any, error) {
	list, err := s.api.ListRemovalsAll(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	const none = "No grant or broad share is known to be a team's only way to a state that likely holds secrets."
	table(s.out, "STATE\tSHARED WITH\tIN USE\tPEOPLE\tWHO WOULD LOSE IT\tLIKELY SECRETS", none, list.Items, removalRow)
	s.out.notes(list.Notes...)
	return list, nil
}

func removalRow(r client.Removal) row {
	with, headcount := "("+r.Via+")", prose.Number(r.Losers.People)
	if r.Consumer != nil {
		with = r.Consumer.Name
	}
	if r.Losers.MembersUnknown {
		headcount += " or more"
	}
	inUse, _ := yesOrNo(r.ReadSeen)
	return row{plain, []string{r.Producer.Name, with, inUse, headcount, plan.List(r.Losers.Teams), secretsOf(r.Secrets).Reasons()}}
}

func secretsOf(secrets *client.Secrets) topology.Secrets {
	if secrets == nil {
		return topology.Secrets{}
	}
	return topology.Secrets{Types: secrets.Types, Outputs: secrets.Outputs}
}
