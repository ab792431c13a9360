package plan_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestABranchThatNoWorkspaceTakes(t *testing.T) {
	t.Parallel()
	branch := func(organization string) tt.Option {
		code := tt.Code("explicit")
		code.Untaken = []scan.Untaken{{Workspace: "global", Organization: organization, File: "main.tf", Line: 1}}
		return tt.Learned(topology.Evidence{Scan: code, At: tt.Past()})
	}
	warns(t, estate().Add("out", branch("ACME")), map[string]string{
		"set global explicit [in,out]": "future_reader global",
		"grant idle far":               "",
	})
	warns(t, estate().Add("out", branch("other")), map[string]string{"set global explicit [in,out]": ""})
	// Another workspace runs the same line, and does read the producer there.
	warns(t, estate().Add("out", branch("")).Add("in", tt.Scanned("global")), map[string]string{"set global explicit [in,out]": ""})
}
