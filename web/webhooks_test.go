package web_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
)

func TestTheWebhookIsInstalledAndRemovedForASelection(t *testing.T) {
	const secret = "a-webhook-secret-that-only-admins-see"
	weir, admin := startSmall(t, func(cfg *app.Config) { cfg.WebhookSecret = secret })
	admin.as(weir, rights.Editor, "").open("~/webhooks").shows(403, "!"+secret)
	admin.open("~/webhooks").shows(200, "0 of 6 workspaces covered", weir.URL+"/webhooks/hcp", secret, "at most 20")
	admin.open("~/webhooks?select=ne").shows(200, "0 of 2 workspaces", "To install or remove, search by", "!Install…")
	admin.open("~/webhooks?select=colour:red").shows(422, "Invalid selector", "!Install…")

	admin.open("~/webhooks?select=project:apps").press("install").once("3 of 3 workspaces covered")
	admin.open("~/webhooks?status=uncovered").shows(200, "0 of 3 workspaces covered", "db uncovered", "!app covered")
	admin.open("~/webhooks").press("remove").once("0 of 6 workspaces covered")
}

func TestAFailedInstallSaysWhy(t *testing.T) {
	weir, admin := startSmall(t, nil)
	weir.Sim.Fail(hcpsim.Writes, hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	admin.open("~/webhooks?select=name:db").press("install").once("The last job failed for 1").follow("See why").shows(200, "db failed", "token", "!uncovered")
}
