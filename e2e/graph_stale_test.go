package e2e_test

import (
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestTheGraphMarksTheStaleDiamondOfTheDemo(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Configure: func(cfg *app.Config) {
		cfg.ReadCode, cfg.ReadOutputs, cfg.HostAliases = true, true, []string{"app.terraform.io"}
	}})
	apptest.Eventually(t, "the comparisons", func() bool { return weir.Get("~/findings?kind=stale_consumer").JSON("total").Int() == 4 })
	g := openGraph(t, weir, "?select=name:eks-prod,eks-addons-prod,metrics-prod,logging-prod,alerts-prod")
	g.Until(lineOf("stale", "eks-prod", "metrics-prod") + " && " + cy + `.edges(".stale").length === 4`)
	g.See("#legend", "stale")
	g.Screenshot("graph-stale")
	g.Click("#as-table")
	g.See("#twin-edges", "stale")

	g.Go("/orgs/acme/workspaces/metrics-prod")
	g.See("#stale", "oidc_provider_arn")
	g.See("#replan-command", "weir replan --org acme impact:metrics-prod")
	g.Screenshot("workspace-stale")
}
