package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestPromiseNoSilentLossOfWhateverNamesTheProducer(t *testing.T) {
	for name, tc := range map[string]struct {
		host, organization, workspace string
		kept, warned                  bool
	}{
		"an alias":                      {"tfe-alias.example.test", "acme", "network", true, false},
		"the run's own host":            {"localterraform.com", "ACME", "Network", true, false},
		"no host":                       {"", "acme", "network", true, false},
		"a former name":                 {"tfe.example.test", "acme", "NET", true, false},
		"another host":                  {"tfe-alt.example.test", "acme", "network", false, true},
		"the default host":              {topology.DefaultHost, "acme", "network", false, true},
		"a former name at another host": {"tfe-alt.example.test", "acme", "net", false, true},
		"another organization":          {"tfe.example.test", "partner", "network", false, false},
		"another workspace":             {"tfe-alt.example.test", "acme", "db", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := tt.New().Add("net", tt.Global, tt.RenamedTo("network"))
			b.Org.Host, b.Org.HostAliases = "tfe.example.test", []string{"tfe-alias.example.test"}
			b.Workspace("app").Reads = []topology.Read{{Address: "data.x", Host: tc.host, Organization: tc.organization, Workspace: tc.workspace}}
			warns := func(p plan.Plan) bool { return slices.Equal(warned(p), []string{"read_seen network app"}) }

			p := build(t, b.Graph(), plan.Intent{Intent: "narrow", Producers: "name:network"}, nil)
			if kept := len(p.Steps[0].Consumers) == 1; kept != tc.kept || warns(p) != tc.warned {
				t.Errorf("the narrow is %q with the warnings %q", lines(p.Steps), warned(p))
			}
			if tc.warned && !strings.Contains(p.Warnings[0].Message, tc.host) {
				t.Errorf("the warning does not name the host: %s", p.Warnings[0].Message)
			}

			b.Grant("net", "app").Workspace("net").Sharing = topology.SharingExplicit
			for _, line := range []string{"revoke network app", "set network - []"} {
				if p := check(t, b.Graph(), line); warns(p) != (tc.kept || tc.warned) {
					t.Errorf("%s has the warnings %q", line, warned(p))
				}
			}
		})
	}
}

func TestANarrowNotesWhoIsLeftOut(t *testing.T) {
	g := tt.New().Add("net", tt.Global).Add("db", tt.Global).Read("net", "app").Add("new", tt.NoState).Add("kept", tt.NoState).Graph()
	p := build(t, g, plan.Intent{Intent: "narrow", Producers: "name:net,db"}, nil)
	noted(t, p, "no other workspace will be able to read them: db.")
	noted(t, p, "they lose access: kept and new.")
	noted(t, build(t, g, plan.Intent{Intent: "narrow", Producers: "name:net,db", Keep: "name:kept"}, nil), "they lose access: new.")
}

func TestARevokeOnlyNotesThatWeirNeverHadEvidence(t *testing.T) {
	b := tt.New().Grant("net", "app", "idle").Add("app", tt.NeverInspected)
	same(t, check(t, b.Graph(), "revoke net idle").Notes)
	noted(t, check(t, b.Graph(), "revoke net app"), "the code of app, so reads are unknown")
	noted(t, check(t, b.Graph(), "set net - []"), "the code of app, so reads are unknown")
	b.Org.ReadState = false
	p := check(t, b.Graph(), "revoke net app")
	noted(t, p, "State reading is off, so reads are unknown")
	same(t, warned(p))
}

func TestAWorkspaceResourceMayRevertANarrow(t *testing.T) {
	b := tt.New().Add("net", tt.Global)
	b.Workspace("admin").Owns = []topology.Ownership{{ProducerID: tt.ID("net"), Address: "tfe_workspace.net", GlobalOnly: true}}
	p := check(t, b.Graph(), "set net explicit []")
	same(t, warned(p), "managed_elsewhere net admin")
	if !strings.Contains(p.Warnings[0].Message, "global_remote_state = true") {
		t.Errorf("the warning is %q", p.Warnings[0].Message)
	}
}
