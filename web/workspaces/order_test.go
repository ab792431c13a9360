package workspaces_test

import (
	"testing"

	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestTheOrderFromOneOutput(t *testing.T) {
	_, admin := pagetest.StartSmall(t, nil)
	page := admin.Open("~/order?from=db&output=url")
	page.Shows(200, "Only db and what depends on its output url", "Wave 1 1 workspace db", "Wave 2 1 workspace app", "!metrics")
	page.Follow("Show the others too").Shows(200, "metrics", "!Only db")
	admin.Open("~/order?from=db&direction=destroy").Shows(200, "Wave 1 1 workspace app")
	admin.Open("~/order?from=bd").Shows(404, `no workspace "bd"`)
	admin.Open("~/order?output=url").Shows(422, "Say whose output")
}
