package webhook_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestAProjectKeepsItsWebhookWhileAReplacementFails(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("project:shop")
	s.Sim.Fail("POST /workspaces/{api}/notification-configurations", 1, hcpsim.Status(http.StatusForbidden))

	c := s.remove("name:cart")

	s.wantStatuses("failed", "failed", "uncovered", "uncovered", "covered")
	contains(t, c.JSON("items.1.error").String(), "project shop was kept, because Weir could not give api a webhook")
	equal(t, "covered", c.JSON("covered").Int(), 3)
	equal(t, "the project's configurations", len(s.Sim.ProjectNotifications("shop")), 1)

	s.remove("name:cart")
	s.wantStatuses("covered", "uncovered", "uncovered", "uncovered", "covered")
	s.wantNotified("api", "web")
}

func TestARefusedRemovalStaysCoveredAndCanBeRepeatedAlone(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:api,cart,dns")
	s.Sim.Fail("DELETE", 1, hcpsim.Status(http.StatusForbidden))

	equal(t, "covered", s.remove("name:cart").JSON("covered").Int(), 3)
	equal(t, "failed", s.Get("~/webhooks?status=failed").Strings("items.#.name"), []string{"cart"})

	s.Delete(selecting("name:*") + "&status=failed").Want(http.StatusAccepted)
	s.awaitJob()
	s.wantNotified("api", "dns")
	equal(t, "with none left", s.Delete(selecting("name:*")+"&status=failed").Code(), "nothing_selected")
}
