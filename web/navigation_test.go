package web_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

// bar lists the links of one of the shell's two bars, with the current one in brackets.
func bar(s pagetest.Page, class string) string {
	var labels []string
	nav := regexp.MustCompile(`(?s)<nav class="` + class + `".*?</nav>`).FindString(s.HTML)
	for _, link := range regexp.MustCompile(`(?s)<a .*?</a>`).FindAllString(nav, -1) {
		label := pagetest.Text(link)
		if strings.Contains(link, "aria-current") {
			label = "[" + label + "]"
		}
		labels = append(labels, label)
	}
	return strings.Join(labels, ", ")
}

func TestNavigationGroupsThePages(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	viewer := admin.As(weir, rights.Viewer, "")
	for _, c := range []struct {
		who                 pagetest.Person
		path, groups, pages string
	}{
		{viewer, "~", "[Graph], Workspaces, Health, Changes", ""},
		{viewer, "~/workspaces/net", "Graph, [Workspaces], Health, Changes", "[All workspaces], Apply order, Can A read B?"},
		{viewer, "~/findings", "Graph, Workspaces, [Health], Changes", "Overview, [Findings], Checks, Evidence, Review, Migration"},
		{viewer, "~/terraform", "Graph, Workspaces, Health, [Changes]", "[Changes], Rules, History, Compare dates"},
		{admin.As(weir, rights.Admin, ""), "~/webhooks", "Graph, Workspaces, Health, Changes, [Admin]", ""},
		{admin, "/access/bindings", "Graph, Workspaces, Health, Changes, [Admin]", "[Access], Webhooks"},
	} {
		s := c.who.Open(c.path).Shows(200)
		if groups, pages := bar(s, "sections"), bar(s, "tabs pages"); groups != c.groups || pages != c.pages {
			t.Errorf("%s has the groups %q and the pages %q, want %q and %q", c.path, groups, pages, c.groups, c.pages)
		}
	}
	viewer.Open("~/workspaces?select=name:net").Follow("Apply order").Shows(200, "Wave 1 1 workspace net", "!Wave 2")
}

func TestAccessPagesKeepTheOrganizationLastSeen(t *testing.T) {
	t.Parallel()
	sim := pagetest.SmallEstate(t)
	sim.Load(hcpsim.Org{Name: "zeta", Workspaces: []hcpsim.Workspace{{Name: "one"}}})
	weir := apptest.Start(t, apptest.Options{Sim: sim})
	for last, want := range map[string]string{"zeta": "zeta", "gone": "acme"} {
		reply := fetch(t, weir.Client, "GET", "/access", "Cookie", "weir_org="+last)
		page, err := io.ReadAll(reply.Body)
		reply.Body.Close()
		if err != nil || !strings.Contains(string(page), `href="/orgs/`+want+`/overview"`) || !strings.Contains(string(page), `id="sync-status"`) {
			t.Errorf("after %s, the Access page lacks the tabs or the status of %s: %v", last, want, err)
		}
	}
}
