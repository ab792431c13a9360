package rights_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/testkit/topologytest"
)

func with(roles ...rights.Role) rights.Principal { return rights.Principal{Roles: roles} }

func role(name rights.RoleName, org, scope string) rights.Role {
	return rights.Role{Name: name, Org: org, Scope: scope}
}

func workspace(name string, options ...topologytest.Option) *topology.Workspace {
	return topologytest.Get(topologytest.New().Add(name, options...).Graph(), name)
}

func TestWhatEachRoleMayDo(t *testing.T) {
	ledger := workspace("ledger", topologytest.InProject("payments"))
	for name, c := range map[string]struct {
		who  rights.Principal
		want string
	}{
		"nobody":                        {with(), ""},
		"viewer":                        {with(role(rights.Viewer, "acme", "")), "view"},
		"viewer, in other letter case":  {with(role(rights.Viewer, "ACME", "")), "view"},
		"editor out of scope":           {with(role(rights.Editor, "acme", "project:data")), "view sync"},
		"editor in scope":               {with(role(rights.Editor, "acme", "project:payments")), "view sync edit"},
		"editor with no scope":          {with(role(rights.Editor, "acme", "")), "view sync edit"},
		"editor of all":                 {with(role(rights.Editor, "*", "name:led*")), "view sync edit"},
		"editor with a broken scope":    {with(role(rights.Editor, "acme", `name:"`)), "view sync"},
		"admin":                         {with(role(rights.Admin, "acme", "")), "view sync edit admin"},
		"admin of all":                  {with(role(rights.Admin, "*", "")), "view sync edit admin tokens"},
		"admin of another":              {with(role(rights.Admin, "acme-2", "")), ""},
		"viewer here, editor elsewhere": {with(role(rights.Viewer, "acme", ""), role(rights.Editor, "other", "")), "view"},
	} {
		var may []string
		for _, check := range []struct {
			what string
			err  error
		}{
			{"view", c.who.RequireView("acme")}, {"sync", c.who.RequireEditAny("acme")}, {"edit", c.who.RequireEdit("acme", ledger)},
			{"admin", c.who.RequireAdmin("acme")}, {"tokens", c.who.RequireAdmin(rights.AllOrgs)},
		} {
			if check.err == nil {
				may = append(may, check.what)
			} else if problem.Code(check.err) != "forbidden" {
				t.Errorf("%s, %s: %v", name, check.what, check.err)
			}
		}
		if got := strings.Join(may, " "); got != c.want {
			t.Errorf("%s may %q, want %q", name, got, c.want)
		}
	}
}

func TestAScopeSelectsNothingThatIsUnknown(t *testing.T) {
	who := with(role(rights.Editor, "acme", "-tag:env=prod"))
	if !who.CanEdit("acme", workspace("app", topologytest.Tags("env=dev"))) {
		t.Error("a workspace known not to be prod is out of scope")
	}
	if who.CanEdit("acme", workspace("app", topologytest.BindingsUnknown)) {
		t.Error("a workspace whose tags could not be read is in scope")
	}
	if who.CanEdit("acme", nil) {
		t.Error("an unknown workspace is in scope")
	}
}

func TestARefusalNamesTheProducerOnlyToThoseWhoMaySeeIt(t *testing.T) {
	ledger := workspace("ledger")
	inside := with(role(rights.Viewer, "acme", "")).RequireEdit("acme", ledger).Error()
	if !strings.Contains(inside, "ledger") || !strings.Contains(inside, "propose") {
		t.Errorf("a viewer hears %q", inside)
	}
	if outside := with(role(rights.Admin, "other", "")).RequireEdit("acme", ledger).Error(); strings.Contains(outside, "ledger") {
		t.Errorf("an outsider hears %q", outside)
	}
}

func TestValidate(t *testing.T) {
	for r, valid := range map[rights.Role]bool{
		role(rights.Viewer, "*", ""):                               true,
		role(rights.Editor, "acme", `project:"Core Infra" -tag:x`): true,
		role("owner", "acme", ""):                                  false,
		role(rights.Viewer, "", ""):                                false,
		role(rights.Viewer, "acme,other", ""):                      false,
		role(rights.Viewer, "acme*", ""):                           false,
		role(rights.Viewer, "acme", "project:a"):                   false,
		role(rights.Admin, "acme", "project:a"):                    false,
		role(rights.Editor, "acme", " "):                           false,
		role(rights.Editor, "acme", "payments"):                    false,
		role(rights.Editor, "acme", "sharing:global"):              false,
		role(rights.Editor, "acme", "downstream:net"):              false,
	} {
		if err := r.Validate(); (err == nil) != valid || err != nil && problem.Code(err) == "" {
			t.Errorf("%s: got %v, want valid: %t", r, err, valid)
		}
	}
}
