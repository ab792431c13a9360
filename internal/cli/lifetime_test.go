package cli_test

import "testing"

func TestAGrantKeepsItsEndUntilAskedForAnother(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	sh := newShell(t, w.Client)
	grant := func(flags ...string) output {
		return sh.run(0, append([]string{"grant", "net-dev", "svc-dev-0", "--auto-approve"}, flags...)...)
	}
	hasEnd := func() bool { return w.Get("~/workspaces/net-dev/consumers/svc-dev-0").JSON("expires_at").Exists() }
	grant("--for", "1d")
	grant("--dry-run").says("No changes.")
	if grant().says("leaves the end date", "1 already in place"); !hasEnd() {
		t.Error("granting again removed the end date")
	}
	if grant("--for", "forever").says("(no end date)", "weir undo"); hasEnd() {
		t.Error("forever left the end date")
	}
	if sh.run(0, "undo", w.Get("~/changes").JSON("items.0.id").String(), "--auto-approve"); !hasEnd() {
		t.Error("the undo did not put the end date back")
	}
}
