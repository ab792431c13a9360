package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// warns checks a table of steps, separated by ";", against their warnings.
func warns(t *testing.T, b *tt.Builder, table map[string]string) {
	t.Helper()
	g := b.Graph()
	for list, want := range table {
		if got := strings.Join(warned(check(t, g, strings.Split(list, ";")...)), "; "); got != want {
			t.Errorf("%s\n got %q\nwant %q", list, got, want)
		}
	}
}

func TestWhoLosesAccess(t *testing.T) {
	warns(t, estate().Read("idle", "in").Add("unread", tt.GrantsUnknown).Read("unread", "out"), map[string]string{
		"revoke explicit in":                              "read_seen explicit in",
		"revoke explicit idle":                            "",
		"revoke idle in":                                  "",
		"grant idle in; revoke idle in":                   "read_seen idle in",
		"revoke unread out":                               "read_seen unread out",
		"set unread - []":                                 "read_seen unread out",
		"set unread - [out]":                              "",
		"set unread explicit":                             "",
		"set unread project":                              "read_seen unread out; widens unread",
		"set explicit -":                                  "",
		"set explicit - [in]":                             "read_seen explicit out",
		"set explicit project":                            "read_seen explicit out; widens explicit",
		"set explicit global":                             "widens explicit",
		"set project global":                              "widens project",
		"set project explicit [in]":                       "",
		"set project explicit []":                         "read_seen project in",
		"set project explicit":                            "read_seen project in",
		"set global global":                               "",
		"set global project":                              "read_seen global out",
		"set global explicit":                             "read_seen global in; read_seen global out",
		"set global explicit [in,out]":                    "",
		"set global explicit [in]; revoke global in":      "read_seen global out; read_seen global in",
		"set global explicit; revoke global in":           "read_seen global in; read_seen global out",
		"set explicit global; set explicit explicit [in]": "read_seen explicit out; widens explicit",
	})
}

func TestRisksOfNarrowingTheMode(t *testing.T) {
	b := estate().Add("idle", tt.ReadsUnknown, tt.Running).Add("far", tt.OpaqueRead).Add("out", tt.Running).Add("global", tt.ReadsUnknown)
	b.Org.FullyVisible = false
	warns(t, b, map[string]string{
		"set global explicit [in,out]":          "reads_unknown far idle; visibility_unknown global; run_active out",
		"set global explicit [in,out,far,idle]": "visibility_unknown global; run_active out",
		"set global project":                    "read_seen global out; reads_unknown far; visibility_unknown global; run_active out",
		"set project explicit [in]":             "reads_unknown global idle; visibility_unknown project",
		"set project explicit [in]; set global explicit [in,out]": "reads_unknown far global idle; " +
			"visibility_unknown global project; run_active out",
		"revoke explicit idle":    "reads_unknown idle",
		"set explicit - [in,out]": "reads_unknown idle",
	})
}

func TestWithStateReadingOff(t *testing.T) {
	b := estate()
	b.Org.ReadState = false
	warns(t, b, map[string]string{
		"revoke explicit in":             "reads_unknown in",
		"set project explicit [in,idle]": "reads_unknown explicit global",
	})
}

func TestOtherWritersAreNamedOnce(t *testing.T) {
	g := estate().Owns("far", "explicit").Graph()
	list := steps("grant explicit far", "revoke explicit idle", "grant idle far", "set in -", "grant out far")
	p, err := plan.Validate(g, list, plan.Policy{Managed: map[string]bool{"ws-idle": true, "ws-in": true}})
	if err != nil {
		t.Fatal(err)
	}
	same(t, warned(p), "managed_elsewhere explicit far", "managed_elsewhere idle")
	if got := p.Warnings[0].Message; !strings.Contains(got, "tfe_workspace_settings.explicit in far") {
		t.Errorf("the owner is not named: %s", got)
	}
}

func TestTheGapAndTheDormantListAreExplained(t *testing.T) {
	g := estate().Graph()
	noted(t, check(t, g, "set global explicit [in]"), "denied for a moment")
	noted(t, check(t, g, "set global explicit"), "dormant list applies again")
}

func TestWarningIDs(t *testing.T) {
	g := estate().Graph()
	if check(t, g, "set explicit - []").Warnings[1].ID != check(t, g, "revoke explicit out").Warnings[0].ID {
		t.Error("a read_seen id depends on more than its pair")
	}
	id := func(b *tt.Builder) string { return check(t, b.Graph(), "set global explicit [in,out]").Warnings[0].ID }
	one := id(estate().Add("idle", tt.ReadsUnknown))
	if one != id(estate().Add("idle", tt.ReadsUnknown, tt.RenamedTo("a")).Add("new")) {
		t.Error("the id moved although the same workspaces are named")
	}
	if one == id(estate().Add("idle", tt.ReadsUnknown).Add("new", tt.ReadsUnknown)) {
		t.Error("the id stayed although another workspace is named")
	}
}

func TestAcknowledged(t *testing.T) {
	warnings := check(t, estate().Graph(), "set explicit - []", "set idle global").Warnings
	if err := plan.Acknowledged(warnings, []string{"read_seen", warnings[2].ID, "read_seen-0000", "run_active"}); err != nil {
		t.Error(err)
	}
	err := plan.Acknowledged(warnings, []string{warnings[0].ID, "widens", "read-seen"})
	refused(t, err, 409, "warnings", `"read-seen" is no warning code. Did you mean "read_seen"?`)
	open, _ := errors.AsType[*plan.UnacknowledgedError](err)
	same(t, warned(plan.Plan{Warnings: open.Warnings}), "read_seen explicit out")
}
