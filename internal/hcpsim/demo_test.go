package hcpsim_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestTheDemoLooksLikeARealEstate(t *testing.T) {
	org, sim := hcpsim.Demo(), hcpsim.New(hcpsim.Options{})
	sim.Load(org)
	envs, modes, triggers := map[string]int{}, map[hcpsim.Sharing]int{}, 0
	for _, w := range org.Workspaces {
		envs[w.Tags["env"]]++
		modes[w.Sharing]++
		triggers += len(w.TriggeredBy)
	}
	equal(t, "workspaces, projects and triggers", []int{len(org.Workspaces), len(org.Projects), triggers}, []int{120, 8, 48})
	equal(t, "environments", envs, map[string]int{"shared": 11, "dev": 37, "qa": 35, "prod": 37})
	equal(t, "sharing", modes, map[hcpsim.Sharing]int{hcpsim.Explicit: 107, hcpsim.InProject: 7, hcpsim.Global: 6})
	equal(t, "a hub's consumers", len(sim.Consumers("eks-prod")), 11)
	for _, grant := range [][2]string{
		{"payments-api-prod", "fraud-check-prod"}, {"fraud-check-prod", "payments-api-prod"}, {"orders-db-prod", "orders-db-qa"},
	} {
		equal(t, grant[0]+" to "+grant[1], slices.Contains(sim.Consumers(grant[0]), grant[1]), true)
	}
}

func TestTheDemoShowsEveryKindOfFindingAndNoneByAccident(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Configure: func(cfg *app.Config) {
		cfg.ReadCode, cfg.ReadOutputs, cfg.HostAliases = true, true, []string{"app.terraform.io"}
	}})
	apptest.Eventually(t, "every read to be known, and the outputs compared", func() bool {
		return !weir.Get("~/stale").JSON(`items.#(reason%"* has not *")`).Exists() && weir.Get("~/order").Want(http.StatusOK).JSON("complete").Bool()
	})
	var got []string
	broad := 0
	for _, f := range weir.Get("~/findings").Want(http.StatusOK).JSON("items").Array() {
		if f.Get("kind").Str == "broad_sharing" {
			broad++
		} else {
			got = append(got, f.Get("[kind,severity,producer.name,consumer.name]").Raw)
		}
	}
	equal(t, "broad sharing", broad, 13)
	equal(t, "the other findings", got, []string{
		`["read_without_grant","high","ledger-prod","billing-prod"]`,
		`["dangling_read","high","mysql-prod","legacy-reports-prod"]`,
		`["stale_consumer","medium","logging-prod","alerts-prod"]`,
		`["stale_consumer","medium","metrics-prod","alerts-prod"]`,
		`["stale_consumer","medium","eks-prod","logging-prod"]`,
		`["stale_consumer","medium","eks-prod","metrics-prod"]`,
		`["read_without_grant","low","orders-db-prod","dashboards-prod"]`,
		`["read_without_grant","low","warehouse-dev","ml-sandbox-dev"]`,
		`["cycle","low"]`,
		`["grant_without_read","low","payments-db-prod","airflow-dev"]`,
		`["grant_without_read","low","redis-qa","search-qa"]`,
		`["grant_without_read","low","vault-prod","checkout-prod"]`,
	})
}
