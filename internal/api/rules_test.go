package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
)

const (
	shareNet = `share "network" {
  producers { names = ["net"] }
  consumers { names = ["app", "ledger"] }
}
`
	forbidDev = `forbid "dev-reads-prod" {
  producers { tags = { env = "prod" } }
  consumers { tags = { env = "dev" } }
}
`
)

func (c client) wantRules(source, version string) {
	c.t.Helper()
	r := c.get("~/rules")
	if got := r.Header.Get("Weir-Rules-Version"); string(r.Body) != source || got != version {
		c.t.Errorf("the rules are version %s, %q; want version %s, %q", got, r.Body, version, source)
	}
}

func TestRulesHaveVersionsAndAnEventForEach(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.wantRules("", "0")
	windows := "\ufeff# Größe\r\n" + strings.ReplaceAll(forbidDev, "\n", "\r\n")
	c.do("PUT ~/rules?base=0", windows, http.StatusOK).has("version", "1")
	c.do("PUT ~/rules", windows, http.StatusOK).has("version", "1")
	c.wantRules(windows, "1")

	c.refused("PUT ~/rules?base=0", shareNet, http.StatusConflict, "rules_changed", "version 1")
	c.refused("PUT ~/rules?base=latest", shareNet, http.StatusUnprocessableEntity, "invalid_request", "base")
	c.with(rights.Editor, "").refused("PUT ~/rules", shareNet, http.StatusForbidden, "forbidden", "admin")
	c.do("PUT ~/rules?base=1", "", http.StatusOK).has("version", "2")

	viewer := c.with(rights.Viewer, "")
	viewer.wantRules("", "2")
	viewer.get("~/rules/versions").has("items.#.version", "[2,1]")
	viewer.get("~/events?action=rules_saved").has("items.#.after", `["version 2: no rules","version 1: 0 share rules and 1 forbid rule"]`)
}

func TestABadRulesFileChangesNothing(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.do("PUT ~/rules", forbidDev, http.StatusOK)
	bad := strings.NewReplacer(`names = ["net"]`, `tags = "app"`, `names = ["app",`, `nmaes = ["app",`).Replace(shareNet)
	for line, body := range map[string]any{
		"PUT ~/rules": bad, "POST ~/plans": object{"intent": "rules", "source": bad}, "POST ~/rules/apply": object{"source": bad},
	} {
		c.refused(line, body, http.StatusUnprocessableEntity, "invalid_rules", "Line 2, column 22").
			has("diagnostics.#.line", "[2,3]").has("diagnostics.#.column", "[22,15]")
	}
	c.refused("PUT ~/rules", "# caf\xe9\n", http.StatusUnprocessableEntity, "invalid_rules", "UTF-8")
	c.refused("PUT ~/rules", "# \x00\n", http.StatusUnprocessableEntity, "invalid_rules", "UTF-8")
	c.refused("POST ~/plans", object{"intent": "rules", "source": shareNet, "producers": "name:net"}, http.StatusUnprocessableEntity, "invalid_intent", "only one field, source")
	c.wantRules(forbidDev, "1")
}

func TestForbidRefusesAStepFromAnySource(t *testing.T) {
	t.Parallel()
	c := start(t)
	proposal := c.do("PUT ~/workspaces/net/consumers/web?propose=true&reason=needed", nil, http.StatusAccepted).text("id")
	c.do("PUT ~/workspaces/app/consumers/web", nil, http.StatusOK)
	c.do("PUT ~/workspaces/ledger/consumers/web", nil, http.StatusOK)
	revoke := c.do("DELETE ~/workspaces/ledger/consumers/web", nil, http.StatusOK).text("id")
	c.do("PUT ~/rules", forbidDev, http.StatusOK)
	c.sim.ResetRequests()

	for line, body := range map[string]any{
		"PUT ~/workspaces/net/consumers/web":                        nil,
		"PUT ~/workspaces/net/consumers/web?propose=true&reason=so": nil,
		"PATCH ~/workspaces/net/sharing":                            object{"consumers": []string{"app", "web"}},
		"PATCH ~/workspaces/ledger/sharing":                         object{"sharing": "global", "acknowledge": []string{"widens"}},
		"POST ~/changes/" + proposal + "/approve":                   object{},
		"POST ~/changes/" + revoke + "/undo":                        object{},
	} {
		c.refused(line, body, http.StatusUnprocessableEntity, "forbidden_by_rule", `"dev-reads-prod"`)
	}
	c.wantNoWrites()
	c.get("~/findings?kind=forbidden").has("items.#.producer.name", `["app"]`)
}

func TestApplyingRulesTakesOnlyStepsOfTheirPlan(t *testing.T) {
	t.Parallel()
	c := start(t)
	viewer := c.with(rights.Viewer, "")
	shown := viewer.do("POST ~/plans", object{"intent": "rules", "source": shareNet}, http.StatusOK).has("steps.#.rule", `["network"]`)
	request := object{"source": shareNet, "steps": shown.JSON("steps").Value()}
	c.with(rights.Editor, "").refused("POST ~/rules/apply", request, http.StatusForbidden, "forbidden", "admin")

	foreign := []object{{"action": "grant", "producer": "net", "consumer": "web", "rule": "network"}}
	c.refused("POST ~/rules/apply", object{"source": shareNet, "steps": foreign}, http.StatusConflict, "plan_stale", "Plan again")
	request["base"] = 7
	c.refused("POST ~/rules/apply", request, http.StatusConflict, "rules_changed", "Nothing was saved")
	c.wantRules("", "0")
	c.get("~/changes").has("total", "0")

	renamed := []object{{"action": "grant", "producer": "NET", "consumer": "ledger", "rule": "another"}}
	c.do("POST ~/rules/apply", object{"source": shareNet, "base": 0, "steps": renamed}, http.StatusOK).
		has("rules.version", "1").has("change.status", `"applied"`).has("change.steps.#.rule", `["network"]`)
	c.wantUpstream("net", "app idle ledger")
	c.do("POST ~/rules/apply", object{"source": shareNet}, http.StatusOK).has("change", "null")
}

func TestApplyingRulesIsJudgedByTheNewFile(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.do("PUT ~/rules", forbidDev, http.StatusOK)
	c.do("POST ~/rules/apply", object{
		"source": strings.Replace(shareNet, "ledger", "web", 1), "steps": []object{{"action": "grant", "producer": "net", "consumer": "web"}},
	}, http.StatusOK)
	c.wantUpstream("net", "app idle web")
}
