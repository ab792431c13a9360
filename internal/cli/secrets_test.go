package cli_test

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestBroadSharingOfLikelySecretsIsHighWithNoDownloadOfState(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "db", "dns", "keys")
	for name, types := range map[string][]string{"db": {"aws_db_instance", "random_password"}, "dns": {"aws_route53_zone"}, "keys": {"acme_api_key"}} {
		sim.SetSharing(name, hcpsim.Global)
		sim.SetState(name, hcpsim.State{Types: types})
	}
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadState, cfg.SecretTypes = false, []string{" Acme_API_Key"} }})
	without := withoutServer(t, sim, "--secret-types= Acme_API_Key")
	for _, run := range []func(int, ...string) output{newShell(t, w.Client).run, without.run} {
		names := func(selector string) string {
			return gjson.Get(run(0, "workspaces", selector, "--json").out, "items.#.name").Raw
		}
		apptest.Equal(t, "secrets:true and false", []string{names("secrets:true"), names("secrets:false")}, `["db","keys"]`, `["dns"]`)
		findings := run(0, "findings", "--json")
		findings.says("It likely holds secrets: random_password, aws_db_instance.", "It likely holds secrets: acme_api_key.")
		apptest.Equal(t, "severities", []string{fmt.Sprint(gjson.Get(findings.out, "items.#.severity"))}, `["high","high","medium"]`)
	}
	withoutServer(t, sim, "--secret-types=aws_*").run(1, "findings").says(`WEIR_SECRET_TYPES has "aws_*", which is no resource type`)
}
