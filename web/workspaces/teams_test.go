package workspaces_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestThePagesSayWhichTeamsCanGetAtAState(t *testing.T) {
	weir, admin := pagetest.StartOn(t, pagetest.TeamsEstate(t, hcpsim.Options{}), func(cfg *app.Config) { cfg.ReadTeams = true })
	viewer, rds := admin.As(weir, rights.Viewer, ""), "~/workspaces/"+weir.Sim.ID("rds")
	const how = "may plan in chat and 1 more, as this state is shared globally"
	admin.Open(rds).Shows(200, "Teams that can get at it", how, "dev-01, dev-02, dev-03", "its token: CI", "pull request within acme/chat", "!Teams and tokens", "!Incomplete")
	viewer.Open(rds).Shows(200, how, "!dev-0")
	admin.Open("~/plan?action=revoke&producer=keys&consumer=chat").Shows(200, "1 team, with 3 people, can no longer reach this state.")
	admin.Open("~/review").Shows(200, "The only way in for 1 team, with 3 people: developers", "!Teams and tokens")

	then := "?at=" + url.QueryEscape(time.Now().Format(time.RFC3339Nano))
	admin.Open("~/overview").Shows(200, "States that matter most", "7 people can read it, 4 only because it is shared").
		Follow("Narrow rds").Shows(200, "1 team, with 3 people, can no longer reach this state.").Press("apply").Once("Applied.")
	admin.Open(rds).Shows(200, "may plan in api, which may read this state", "!developers")
	viewer.Open(rds+then).Shows(200, "Teams that could get at it", how, "!dev-0")
}

func TestPromiseTextStaysTextForTeams(t *testing.T) {
	const name, member = `=1+1<script>team`, `<script>member</script>`
	sim := pagetest.TeamsEstate(t, hcpsim.Options{})
	sim.RemoveTeam("developers")
	team := pagetest.Developers()
	team.Name, team.Members, team.Tokens = name, []string{member + "\x00"}, []string{"<script>token"}
	sim.SetTeam(team)
	weir, admin := pagetest.StartOn(t, sim, func(cfg *app.Config) { cfg.ReadTeams = true })
	for _, path := range []string{"~/workspaces/keys", "~/overview", "~/review", "/api/v1/orgs/acme/export/report"} {
		html := admin.Open(path).HTML
		if !strings.Contains(html, "&lt;script&gt;team") || strings.Contains(html, "<script>team") || strings.Contains(html, member) || strings.Contains(html, "<script>token") {
			t.Errorf("%s does not show the names as text", path)
		}
	}
	if csv := string(weir.Get("~/review?format=csv").Want(200).Body); !strings.Contains(csv, "tls_private_key,'"+team.Name+",1,true") {
		t.Errorf("the CSV is %s", csv)
	}
}
