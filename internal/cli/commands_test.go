package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// estate serves net, which grants app and idle and is read by app and denied, and two global producers that app reads.
func estate(t *testing.T, alsoApplied ...string) (*apptest.Weir, shell) {
	t.Helper()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "dns", "iam", "app", "idle", "denied")
	sim.SetSharing("dns", hcpsim.Global)
	sim.SetSharing("iam", hcpsim.Global)
	sim.Grant("net", "app", "idle")
	sim.Tag("idle", "env=prod")
	sim.SetReads("app", "net", "dns", "iam")
	sim.SetReads("denied", "net")
	for _, name := range alsoApplied {
		sim.SetReads(name)
	}
	w := apptest.Start(t, apptest.Options{Sim: sim})
	return w, newShell(t, w.Client)
}

func (o output) json(path string) string {
	o.t.Helper()
	if !gjson.Valid(o.out) {
		o.t.Fatalf("the output is not one JSON document:\n%s", o.out)
	}
	return gjson.Get(o.out, path).String()
}

func (o output) is(want string) {
	o.t.Helper()
	if o.out != want {
		o.t.Errorf("got\n%s\nwant\n%s", o.out, want)
	}
}

func TestQuestions(t *testing.T) {
	t.Parallel()
	w, _ := estate(t)
	sh := newShell(t, w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}))

	sh.run(0, "workspaces", "name:i*", "tag:env").is("" +
		"NAME  PROJECT          SHARING   OWNED BY CODE  TAGS\n" +
		"idle  Default Project  explicit  -              env=prod\n")
	sh.run(0, "workspaces", "name:absent").says("No workspace matches.").is("")
	if got := sh.run(0, "workspaces", "--json", "--", "-sharing:explicit").json("items.#.name"); got != `["dns","iam"]` {
		t.Errorf("the broad producers are %s", got)
	}
	sh.run(1, "workspaces", "colour:red").says("colour").is("")
	sh.run(0, "readers", "net").says("app     yes      grant", "denied  no       -")
	sh.run(0, "impact", "dns").says("app        1      read")

	sh.run(0, "can-read", "app", "NET").says("yes: ")
	sh.run(2, "can-read", "denied", "net").says("no: ")
	if got := sh.run(2, "can-read", "denied", "net", "--json").json("allowed"); got != "false" {
		t.Errorf("allowed is %s", got)
	}
	if got := sh.run(1, "can-read", "app", "nte", "--json").json("error.status"); got != "404" {
		t.Errorf("the status is %s", got)
	}

	sh.run(0, "findings").says("read_without_grant", "broad_sharing")
	sh.run(2, "findings", "--fail-on=high").says("1 finding of high severity")
	sh.run(0, "findings", "name:dns", "--fail-on=high")
	sh.run(2, "findings", "name:dns", "--fail-on=low")
	sh.run(1, "history", "--limit=-1").says("--limit")

	sh.run(0, "complete", "--", "re").is("report\nreaders\nreview\nrevoke\nreject\nreplan\n")
	sh.run(0, "complete", "--", "narrow", "--to", "").is("explicit\nproject\n")
	sh.run(0, "complete", "--", "grant", "--dry").is("--dry-run\n")
	sh.run(0, "complete", "--", "grant", "--org", "acme", "net", "app", "i").is("iam\nidle\n")
	sh.run(0, "complete", "--", "plan", "").is("")
}

func TestGrantRevokeAndUndo(t *testing.T) {
	t.Parallel()
	w, sh := estate(t)
	sh.run(0, "grant", "net", "app", "--dry-run").says("No changes.")
	if got := sh.run(2, "grant", "net", "app", "denied", "--dry-run", "--json").json("steps.#"); got != "1" {
		t.Errorf("there are %s steps", got)
	}
	sh.run(0, "revoke", "net", "denied", "--dry-run")
	sh.typing("no\n").run(1, "grant", "net", "denied").says("nothing was changed")
	sh.run(1, "grant", "dns", "denied", "--auto-approve").says("narrow it")
	sh.run(1, "grant", "net", "denied", "absent", "--auto-approve").says(`"absent"`)
	sh.run(1, "revoke", "net", "app", "--auto-approve").says("--acknowledge read_seen")
	wantUntouched(t, w)

	sh.typing("yes\n").run(0, "grant", "net", "app", "denied", "--reason=needs the VPC").
		says("  + net -> denied\n", "1 granted, 0 revoked, 1 already in place.", "weir undo ")
	id := sh.run(0, "revoke", "net", "app", "--auto-approve", "--acknowledge=read_seen", "--json").json("change.id")
	apptest.Equal(t, "consumers", w.Sim.Consumers("net"), "denied", "idle")
	sh.run(0, "history", "name:net").says("grant_removed", "net -> app", id, "needs the VPC")
	sh.run(0, "history", "--limit=1").says("--limit 0")

	sh.run(2, "undo", id, "--dry-run").says("  + net -> app\n")
	if got := sh.run(0, "undo", id, "--auto-approve", "--json").json("change.undo_of"); got != id || !w.Sim.MayRead("app", "net") {
		t.Errorf("it undoes %q", got)
	}
	sh.run(1, "undo", id, "--auto-approve").says("cannot be undone")

	w.Sim.Fail(hcpsim.AddConsumers.For("app"), hcpsim.Always, hcpsim.Status(http.StatusUnprocessableEntity))
	failed := sh.run(1, "grant", "app", "idle", "--auto-approve", "--json").says("1 failed")
	if got := failed.json("change.status"); got != "failed" {
		t.Errorf("the change is %q", got)
	}
}

func TestProposeApproveAndReject(t *testing.T) {
	t.Parallel()
	w, admin := estate(t)
	viewer := newShell(t, w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}))
	viewer.run(1, "grant", "net", "denied", "--auto-approve").says("--propose")
	viewer.run(1, "grant", "net", "denied", "--propose").says("--reason")
	viewer.run(0, "grant", "net", "denied", "--propose", "--reason=VPC\x1b[2J", "--auto-approve").says("Proposed as", w.URL+"/orgs/acme/changes/")
	grant := viewer.run(0, "proposals", "--json").json("items.0.id")
	revoke := viewer.run(0, "revoke", "net", "app", "--propose", "--reason=tidy", "--auto-approve", "--json").json("change.id")
	if out := admin.run(0, "proposals").says(grant, "grant net -> denied", "revoke net -> app").out; strings.Contains(out, "\x1b") {
		t.Errorf("got %q", out)
	}
	admin.run(0, "complete", "--", "approve", grant[:len(grant)-1]).says(grant)

	viewer.run(1, "approve", grant, "--auto-approve")
	admin.run(1, "approve", revoke, "--auto-approve").says("tidy", "--acknowledge read_seen")
	admin.typing("yes\n").run(0, "reject", revoke, "--reason=in use").says("  - net -> app", "is now rejected")
	wantUntouched(t, w)
	admin.typing("yes\n").run(0, "approve", grant).says("1 granted")
	admin.run(1, "approve", grant, "--auto-approve").says("is applied")
	apptest.Equal(t, "consumers", w.Sim.Consumers("net"), "app", "denied", "idle")
}

func TestNarrowThenAlign(t *testing.T) {
	t.Parallel()
	// A workspace that has never run would keep its grants.
	w, sh := estate(t, "net", "idle")
	sh.run(1, "narrow", "dns", "--dry-run").says("name:")
	sh.run(1, "narrow", "name:dns", "--keep=net=name:app", "--dry-run").says("not among the selected")
	sh.run(2, "narrow", "sharing:global", "--to=project", "--dry-run").says("dns: global to project sharing")
	sh.run(2, "align", "sharing:explicit", "--dry-run").says("  + net -> denied\n", "  - net -> idle\n")
	wantUntouched(t, w)

	sh.run(0, "narrow", "sharing:global", "--keep=tag:env=prod", "--keep=dns=name:net,denied", "--auto-approve").
		says("  ~ iam: global to explicit sharing, 2 consumers\n      -> app\n      -> idle\n", "The sharing of 2 workspaces set.")
	apptest.Equal(t, "dns", w.Sim.Consumers("dns"), "app", "denied", "idle", "net")
	apptest.Equal(t, "iam", w.Sim.Consumers("iam"), "app", "idle")
	sh.run(0, "narrow", "sharing:global").says("No changes.")

	sh.run(0, "align", "name:*", "--keep=dns=tag:env=prod", "--auto-approve").says("1 granted, 4 revoked")
	apptest.Equal(t, "dns", w.Sim.Consumers("dns"), "app", "idle")
	apptest.Equal(t, "net", w.Sim.Consumers("net"), "app", "denied")
	sh.run(0, "align", "name:*", "--keep=dns=tag:env=prod", "--dry-run")
}

func TestAPlanThatGoesStaleAtThePromptIsNotApplied(t *testing.T) {
	t.Parallel()
	w, sh := estate(t)
	sh.stdin = answer(func() {
		w.Patch("~/workspaces/dns/sharing", map[string]any{"sharing": "explicit", "consumers": []string{"app", "idle"}}).Want(http.StatusOK)
		w.Sim.AddWorkspaces("newcomer")
		w.Put("~/workspaces/dns/consumers/newcomer", nil).Want(http.StatusOK)
	})
	sh.run(1, "narrow", "name:dns")
	apptest.Equal(t, "consumers", w.Sim.Consumers("dns"), "app", "idle", "newcomer")
}
