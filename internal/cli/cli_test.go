package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestThreeNetworksAndThirtyServicesGiveThirtyGrants(t *testing.T) {
	t.Parallel()
	w := start(t, 10)
	admin, viewer := newShell(t, w.Client), newShell(t, w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}))
	rules := file(t, networkRule)

	shown := viewer.run(2, "plan", rules, "--detailed-exitcode").
		says(`Rules: share "network" is new.`, `  + net-qa -> svc-qa-3  (rule "network")`, "Plan: 30 to grant, 0 to revoke, 1 rule to change.")
	if n := strings.Count(shown.out, "  + "); n != 30 || strings.Contains(shown.out, "\x1b") {
		t.Errorf("%d grants, or colour, in:\n%s", n, shown.out)
	}
	viewer.run(0, "plan", rules, "--org", "ACME")
	viewer.run(1, "apply", rules, "--auto-approve").says("admin role")
	wantUntouched(t, w)

	admin.typing("yes\n").run(0, "apply", rules, "--reason", "First rules").says(shown.out, "version 1", "Apply complete! 30 granted, 0 revoked.")
	for _, env := range []string{"dev", "prod", "qa"} {
		consumers := w.Sim.Consumers("net-" + env)
		if len(consumers) != 10 || slices.ContainsFunc(consumers, func(name string) bool { return !strings.HasPrefix(name, "svc-"+env) }) {
			t.Errorf("net-%s has the consumers %q", env, consumers)
		}
	}
	viewer.run(0, "plan", rules, "--detailed-exitcode").says("No changes.")
	admin.run(0, "apply", rules).says("No changes.")

	w.Sim.Add(service("svc-new", "qa"))
	w.Sync()
	apptest.Eventually(t, "the new service has its proposal", func() bool {
		return w.Get("~/changes").JSON(`items.#.status|@ugly`).Raw == `["proposed","applied"]`
	})
	if steps := w.Get("~/changes").JSON(`items.0.steps.#.[producer_name,consumer_name]|@ugly`).Raw; steps != `[["net-qa","svc-new"]]` {
		t.Errorf("the proposal has the steps %s", steps)
	}
}

func TestPromiseListsAreSetsInRules(t *testing.T) {
	t.Parallel()
	sh := newShell(t, start(t, 2).Client)
	source := func(mix func(...string) []string) string {
		list := func(items ...string) string { return `["` + strings.Join(mix(items...), `", "`) + `"]` }
		return fmt.Sprintf("share \"a\" {\nproducers { names = %s }\nconsumers {\ntags = %s\nproject = %s\n}\nsame_tags = %s\n}\n",
			list("net-dev", "net-qa", "absent"), list("service", "env"), list("services", "other"), list("env"))
	}
	want := sh.typing(source(func(items ...string) []string { return items })).run(0, "plan", "-").says("4 to grant")
	rapid.Check(t, func(t *rapid.T) {
		mixed := source(func(items ...string) []string {
			repeats := rapid.SliceOfN(rapid.SampledFrom(items), 0, 3).Draw(t, "repeats")
			return rapid.Permutation(slices.Concat(items, repeats)).Draw(t, "order")
		})
		if got := sh.typing(mixed).run(0, "plan", "-", "--org=acme"); got.out != want.out {
			t.Fatalf("%s gives\n%s\nwant\n%s", mixed, got.out, want.out)
		}
	})
}

func TestApplyNeedsAYes(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	sh, rules := newShell(t, w.Client), file(t, networkRule)
	sh.typing("y\n").run(1, "apply", rules).says("canceled")
	sh.run(1, "apply", rules).says("no answer", "--auto-approve")
	sh.typing("yes\n").run(1, "apply", rules, "--json").says("--auto-approve")
	sh.typing(networkRule+"yes\n").run(1, "apply", "-").says("--auto-approve")
	wantUntouched(t, w)
}

// answer runs a function while the command waits at its prompt, and then says yes.
type answer func()

func (a answer) Read(p []byte) (int, error) {
	a()
	return copy(p, "yes\n"), nil
}

func TestOnlyWhatWasShownIsApplied(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	sh, rules := newShell(t, w.Client), file(t, networkRule)
	meanwhile := func(edit func()) shell {
		return shell{t: t, as: w.Client, stdin: answer(func() { edit(); w.Sync() })}
	}
	meanwhile(func() { w.Sim.Tag("svc-qa-0", "env=none") }).run(1, "apply", rules).says("Plan again")
	wantUntouched(t, w)

	meanwhile(func() { w.Sim.Add(service("svc-late", "dev")) }).run(0, "apply", rules).says("2 granted")
	sh.run(0, "plan", rules).says("+ net-dev -> svc-late", "1 to grant")

	// A reader that appears after the plan stops its revoke, whatever was acknowledged.
	meanwhile(func() { w.Sim.SetReads("svc-dev-0", "net-dev") }).run(1, "apply", file(t, ""), "--acknowledge=read_seen").says("svc-dev-0 reads net-dev")
	meanwhile(func() { w.Put("~/rules", networkRule+"# Edited.") }).run(1, "apply", rules).says("Nothing was saved")
}

func TestWarningsMustBeAcknowledged(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	sh, none := newShell(t, w.Client), file(t, "# No rules.\n")
	sh.run(0, "apply", file(t, networkRule), "--auto-approve")
	w.Sim.SetReads("svc-qa-0", "net-qa")
	w.Sync()

	sh.run(1, "apply", none, "--auto-approve", "--acknowledge", "widens").
		says(`share "network" is removed`, "  - net-qa -> svc-qa-0", "Warning (read_seen-", "--acknowledge read_seen")
	sh.typing("no\n").run(1, "apply", none).says("That acknowledges the 1 warning above.")
	id := gjson.Get(sh.run(0, "plan", none, "--json").out, "warnings.0.id").String()
	done := sh.run(0, "apply", none, "--auto-approve", "--acknowledge", "widens,"+id, "--json").out
	if got := gjson.Get(done, "[version,change.status,steps.#]|@ugly").Raw; !gjson.Valid(done) || got != `[2,"applied",3]` {
		t.Errorf("got %s", done)
	}
	if w.Sim.MayRead("svc-qa-0", "net-qa") {
		t.Error("the reader keeps its access")
	}
}

func TestApplyFailsUnlessEveryStepHolds(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	sh, rules := newShell(t, w.Client), file(t, networkRule)
	mend := w.Sim.Fail(hcpsim.AddConsumers.For("net-qa"), hcpsim.Always, hcpsim.Status(http.StatusUnprocessableEntity))
	sh.run(1, "apply", rules, "--auto-approve").says("! grant net-qa -> svc-qa-0", "2 granted, 0 revoked, 1 failed")
	mend()
	sh.run(0, "apply", rules, "--auto-approve").says("1 granted")
}

func TestApplyWaitsForASlowChange(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	pause := w.Sim.PauseBefore(hcpsim.AddConsumers.For("net-qa"))
	defer pause.Release()
	sh := newShell(t, w.Client)
	sh.watch = func(line string) {
		if strings.HasPrefix(line, "Still applying") {
			pause.Release()
		}
	}
	sh.run(0, "apply", file(t, networkRule), "--auto-approve").says("Still applying", "3 granted")
}

func TestAForbidAloneIsAChange(t *testing.T) {
	t.Parallel()
	sh := newShell(t, start(t, 1).Client)
	const forbid = "forbid \"apart\" {\nproducers { names = [\"net-prod\"] }\nconsumers { tags = { env = \"dev\" } }\n}\n"
	sh.run(2, "plan", file(t, forbid), "--detailed-exitcode").says("0 to grant, 0 to revoke, 1 rule to change")
	sh.run(0, "apply", file(t, forbid), "--auto-approve").says("version 1")
	sh.run(0, "plan", file(t, "# Only a comment is new.\n"+forbid), "--detailed-exitcode")
}

func TestMistakesNameTheirCause(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	sh, rules := newShell(t, w.Client), file(t, networkRule)
	bad := file(t, strings.Replace(networkRule, "same_tags", "same_tag", 1))
	sh.run(1, "plan", bad, "--detailed-exitcode").says(bad+":8:3: ", "same_tags", "1 mistake")
	if got := gjson.Get(sh.run(1, "plan", bad, "--json").out, "error.[code,diagnostics.0.line]|@ugly").Raw; got != `["invalid_rules",8]` {
		t.Errorf("the JSON error is %s", got)
	}
	sh.run(1, "plan", file(t, "# caf\xe9\n")).says(":1:6: This is not UTF-8")
	sh.run(1, "plan", filepath.Join(t.TempDir(), "absent.hcl")).says("cannot read the rules file", "no such file")
	sh.run(1, "plan", rules, "--org", "acne").says(`"acne"`)
	newShell(t, w.As("")).run(1, "plan", rules).says("WEIR_TOKEN")
	newShell(t, w.As("wrong")).run(1, "plan", rules).says("token")
	newShell(t, w.As(w.Token+"\r\n")).run(0, "plan", rules)

	other := httptest.NewServer(http.RedirectHandler(w.URL, http.StatusFound))
	as := w.Client
	as.URL = other.URL
	newShell(t, as).run(1, "plan", rules).says("302 Found", "WEIR_URL")
	other.Close()
	newShell(t, as).run(1, "plan", rules).says("no answer from Weir", "WEIR_URL")
	as.URL = strings.TrimPrefix(w.URL, "http://")
	newShell(t, as).run(1, "plan", rules).says("WEIR_URL is not a server's address")
}

func TestPromiseTextStaysTextOnATerminal(t *testing.T) {
	t.Parallel()
	source := strings.Replace(networkRule, `project = "services"`, `names = ["x\u001b[2J\n  + forged"]`, 1)
	got := newShell(t, start(t, 1).Client).run(0, "plan", file(t, source)).says("forged").out
	if strings.Contains(got, "\x1b") || strings.Contains(got, "\n  + ") {
		t.Errorf("got %q", got)
	}
}

func TestTheExampleAppliesToTheDemo(t *testing.T) {
	t.Parallel()
	const example = "../../examples/demo.rules.hcl"
	w := apptest.Start(t, apptest.Options{})
	sh := newShell(t, w.Client)
	applied := sh.run(0, "apply", example, "--auto-approve").says("+ eks-qa -> search-qa", "- payments-db-prod -> airflow-dev", "already broken in 5 places", "cannot be undone in full")
	if strings.Count(applied.out, "Note:") != 7 || !w.Sim.MayRead("search-qa", "eks-qa") || w.Sim.MayRead("airflow-dev", "payments-db-prod") {
		t.Errorf("got\n%s", applied.out)
	}
	sh.run(0, "plan", example, "--detailed-exitcode")
}
