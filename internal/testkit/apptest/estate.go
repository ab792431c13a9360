package apptest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// SimWith starts a simulator whose organization acme has these workspaces, with explicit sharing and no state.
func SimWith(t testing.TB, options hcpsim.Options, names ...string) *hcpsimtest.Sim {
	t.Helper()
	sim := hcpsimtest.Start(t, options)
	sim.AddOrganization("acme")
	sim.AddWorkspaces(names...)
	return sim
}

// Names lists the workspaces that a selector picks.
func (c Client) Names(selector string) []string {
	c.t.Helper()
	return c.Get("~/workspaces?limit=1000&select=" + selector).Want(200).Strings("items.#.name")
}

// Consumers lists who may read a producer, as Weir has it.
func (c Client) Consumers(producer string) []string {
	c.t.Helper()
	return c.Get("~/workspaces/" + producer + "/consumers?limit=1000").Want(200).Strings("items.#.name")
}

// History lists acme's events, oldest first, as "source action producer" followed by the consumer or the new value.
func (c Client) History() []string {
	c.t.Helper()
	var lines []string
	for _, e := range c.Get("~/events?limit=1000").Want(200).JSON("items|@reverse").Array() {
		line := e.Get("source").String() + " " + e.Get("action").String() + " " + e.Get("producer.name").String()
		if last := e.Get("consumer.name").String() + e.Get("after").String(); last != "" {
			line += " " + last
		}
		lines = append(lines, line)
	}
	return lines
}

// AwaitChange returns a change once it has stopped running.
func (c Client) AwaitChange(id string) *Reply {
	c.t.Helper()
	var change *Reply
	Eventually(c.t, "change "+id+" to end", func() bool {
		change = c.Get("~/changes/" + id).Want(200)
		status := change.JSON("status").String()
		return status != "queued" && status != "applying"
	})
	return change
}

// Equal fails the test unless got is exactly the strings wanted, in order.
func Equal(t testing.TB, what string, got []string, want ...string) {
	t.Helper()
	if len(got)+len(want) > 0 && !cmp.Equal(want, got) {
		t.Errorf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}
