package finding_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestReadWithoutUse(t *testing.T) {
	t.Parallel()
	estate := func(app tt.Option) *tt.Builder { return tt.New().Add("db").Add("app", app).Grant("db", "app") }
	expect(t, survey(t, estate(tt.Scanned("db")), finding.ReadWithoutUse), "low db app", "uses none of its outputs", "main.tf:1")

	branch := tt.Code("db")
	branch.Current = false
	for name, b := range map[string]*tt.Builder{
		"one use":                       estate(tt.Scanned("db.host")),
		"all outputs":                   estate(tt.Scanned("db.*")),
		"an incomplete scan":            estate(tt.Scanned("db", "incomplete")),
		"code that may not run":         estate(tt.Learned(topology.Evidence{Scan: branch, At: tt.Past()})),
		"state alone":                   estate(func(*topology.Workspace) {}).Read("db", "app"),
		"another workspace's use of it": estate(tt.Scanned("db")).Add("other", tt.Scanned("db.host")),
	} {
		if found := survey(t, b, finding.ReadWithoutUse); len(found) > 0 {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}
