package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// serverless runs commands with no server, straight against a simulator.
type serverless struct {
	shell
	flags []string
}

func withoutServer(t *testing.T, sim *hcpsimtest.Sim, flags ...string) serverless {
	return serverless{newShell(t, apptest.Client{}), append(flags, "--tfe-address="+sim.URL, "--tfe-token="+sim.Token, "--cache-dir="+t.TempDir())}
}

func (s serverless) run(status int, args ...string) output {
	s.t.Helper()
	return s.shell.run(status, slices.Insert(slices.Clone(args), 1, s.flags...)...)
}

func demoSim(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Demo())
	return sim
}

// moments differ between a server and a snapshot, which learn the same facts at different times.
var moments = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// alignNote is all that a command adds where there is no server.
var alignNote = regexp.MustCompile(`,\s*"With no server and no --rules.*"`)

// nextFlags are the caller's own, which the report's next command repeats.
var nextFlags = regexp.MustCompile(`( --[a-z-]+=[^ "\n]+)+`)

func TestCommandsAnswerTheSameWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	t.Run("from code", func(t *testing.T) { answerBothWays(t, false) })
	t.Run("from state", func(t *testing.T) { answerBothWays(t, true, "--read-state", "--no-read-code") })
}

func answerBothWays(t *testing.T, fromState bool, flags ...string) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: demoSim(t), Configure: func(cfg *app.Config) {
		cfg.ReadTeams = true
		cfg.ReadState, cfg.ReadCode, cfg.HostAliases = fromState, !fromState, []string{"app.terraform.io"}
		cfg.ReadOutputs = true
	}})
	apptest.Eventually(t, "the outputs to be compared", func() bool { return !w.Get("~/stale").JSON(`items.#(reason%"* has not *")`).Exists() })
	with, without := newShell(t, w.Client), withoutServer(t, w.Sim, append(flags, "--host-aliases=app.terraform.io")...)
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"report"}},
		{0, []string{"who-can-read", "payments-db-prod", "--json"}},
		{0, []string{"who-can-read", "--team=contractors"}},
		{2, []string{"report", "--json", "--fail-on=high"}},
		{0, []string{"findings", "--severity=medium"}},
		{0, []string{"stale", "project:analytics", "--json"}},
		{0, []string{"workspaces", "managed:false"}},
		{0, []string{"outputs", "network-prod", "--json"}},
		{2, []string{"align", "name:ledger-*", "--dry-run", "--json"}},
		{0, []string{"workspaces", "readers:>3"}},
		{0, []string{"readers", "network-prod"}},
		{0, []string{"readers", "network-prod", "--output=vpc_id", "--json"}},
		{0, []string{"can-read", "eks-prod", "network-prod", "--json"}},
		{2, []string{"can-read", "sso", "kms-prod"}},
		{0, []string{"impact", "kms-prod", "--json"}},
		{2, []string{"order", "tag:env=prod"}},
		{0, []string{"order", "--from=network-qa", "--output=private_subnet_ids", "--destroy", "--json"}},
		{1, []string{"order", "--output=vpc_id", "--json"}},
		{0, []string{"triggers", "project:payments"}},
		{2, []string{"findings", "--fail-on=high", "--json"}},
		{2, []string{"grant", "kms-prod", "sso", "--dry-run", "--json"}},
		{0, []string{"grant", "kms-prod", "eks-prod", "--dry-run"}},
		{2, []string{"revoke", "kms-prod", "eks-prod", "--dry-run", "--json"}},
		{2, []string{"narrow", "sharing:global", "--dry-run", "--json"}},
		{2, []string{"narrow", "name:network-prod", "--dry-run", "--patch=../../examples/estate"}},
		{1, []string{"readers", "nowhere", "--json"}},
		{1, []string{"narrow", "sharing:wide", "--dry-run", "--json"}},
	} {
		want, got := with.run(c.status, slices.Clone(c.args)...), without.run(c.status, c.args...)
		want.out, got.out = nextFlags.ReplaceAllString(want.out, ""), nextFlags.ReplaceAllString(alignNote.ReplaceAllString(got.out, ""), "")
		if diff := cmp.Diff(moments.ReplaceAllString(want.out, ""), moments.ReplaceAllString(got.out, "")); diff != "" || got.out == "" {
			t.Errorf("%q (-with a server +without):\n%.2000s", c.args, diff)
		}
	}
	wantUntouched(t, w)
}

func TestWhatNeedsAServerSaysSoBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	sim := demoSim(t)
	bare := newShell(t, apptest.Client{})
	for _, args := range [][]string{{"history"}, {"review"}, {"proposals"}, {"undo", "chg-1"}, {"scan", "."}, {"ensure", "sso"}, {"plan", file(t, networkRule)}} {
		bare.run(1, args...).says("needs a Weir server", "WEIR_URL")
	}
	without := withoutServer(t, sim)
	without.run(1, "grant", "kms-prod", "sso", "--auto-approve", "--json").says(`"needs_server"`, "--patch", "--dry-run")
	without.run(1, "narrow", "sharing:global", "--propose", "--reason=x").says("needs a Weir server")
	if n := sim.Count(hcpsim.Everything); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
	without.run(1, "can-read", "sso", "kms-prod", "--at=2026-01-31").says("the past needs a Weir server")
}

func TestWithNoServerTheOrganizationIsTheTokensOnlyOne(t *testing.T) {
	t.Parallel()
	sim := demoSim(t)
	without := withoutServer(t, sim)
	without.run(0, "workspaces", "name:sso").says("Listing the workspaces of acme", "sso", "unknown")
	sim.AddOrganization("beta")
	without.run(1, "workspaces").says("several organizations (acme, beta)", "--org")
	without.run(0, "workspaces", "--org=ACME", "name:sso").says("sso")
	without.run(1, "workspaces", "--org=acne").says(`no organization "acne"`, "acme")
}

func TestARulesFileStandsInForSavedRules(t *testing.T) {
	t.Parallel()
	w := start(t, 1)
	rules := file(t, networkRule)
	with, without := newShell(t, w.Client), withoutServer(t, w.Sim, "--read-state")
	with.run(0, "apply", rules, "--auto-approve")
	w.Sim.Add(service("svc-new", "prod"))
	w.Sync()

	want := with.run(2, "align", "name:net-prod", "--dry-run").says("+ net-prod -> svc-new")
	if diff := cmp.Diff(want.out, without.run(2, "align", "name:net-prod", "--dry-run", "--rules="+rules).out); diff != "" {
		t.Errorf("(-saved rules +a file):\n%s", diff)
	}
	without.run(0, "align", "name:net-prod", "--dry-run").says("only reads count")
	without.run(1, "align", "name:net-prod", "--dry-run", "--rules="+file(t, "share {")).says("rules.hcl:1:", "mistake")
	with.run(1, "align", "name:net-prod", "--dry-run", "--rules="+rules).says("--rules", "saved rules")
}

func TestWithNoServerOnlyWhatAQuestionNeedsIsFetched(t *testing.T) {
	t.Parallel()
	sim := demoSim(t)
	without := withoutServer(t, sim, "--host-aliases=app.terraform.io")
	// The counts are of archives, consumer lists and lists of triggers.
	sent := func(status int, args ...string) (output, [3]int) {
		t.Helper()
		sim.ResetRequests()
		out := without.run(status, args...)
		if n := sim.Count(hcpsim.DownloadState) + sim.Count(hcpsim.Writes); n > 0 {
			t.Errorf("%q downloaded a state or wrote, in %d requests", args, n)
		}
		return out, [3]int{sim.Count(hcpsim.DownloadCode), sim.Count(hcpsim.ListConsumers), sim.Count(hcpsim.ListTriggers)}
	}
	if _, n := sent(0, "workspaces", "sharing:global"); n != [3]int{} {
		t.Errorf("workspaces fetched %v", n)
	}
	if _, n := sent(1, "readers", "network-prd"); n != [3]int{} {
		t.Errorf("a misspelt name fetched %v", n)
	}
	if _, n := sent(0, "can-read", "eks-prod", "kms-prod"); n != [3]int{1, 1, 0} {
		t.Errorf("can-read fetched %v", n)
	}
	first, n := sent(0, "readers", "kms-prod")
	if first.says("eks-prod", "code", "Fetching code"); n[0] == 0 || n[1] != 1 || n[2] != 0 {
		t.Errorf("readers fetched %v", n)
	}
	if again, n := sent(0, "readers", "kms-prod"); n[0] != 0 || again.out != first.out {
		t.Errorf("the second time, readers fetched %v and printed:\n%s", n, again.out)
	}
}

func TestReport(t *testing.T) {
	t.Parallel()
	sim, dir := demoSim(t), t.TempDir()
	without := withoutServer(t, sim, "--host-aliases=app.terraform.io")
	without.run(1, "report", "--html="+filepath.Join(dir, "missing", "report.html")).says("there is no folder")
	without.run(1, "report", "--html="+dir).says("the name of a file")
	if n := sim.Count(hcpsim.Everything); n > 0 {
		t.Errorf("%d requests were sent for a report that cannot be written", n)
	}

	path := filepath.Join(dir, "report.html")
	screen := without.run(0, "report", "--html="+path).says("acme: 120 workspaces", "share their state with everyone", "  high ",
		"ml-sandbox-dev: It uses local execution", "Next: weir narrow sharing:global --patch .")
	if lines := strings.Count(screen.out, "\n"); lines > 24 {
		t.Errorf("the report has %d lines:\n%s", lines, screen.out)
	}
	if page, err := os.ReadFile(path); err != nil || !strings.Contains(string(page), "network-prod") {
		t.Errorf("the page has %d bytes: %v", len(page), err)
	}

	document := gjson.Parse(without.run(2, "report", "--json", "--fail-on=high").says("of high severity or above").out)
	for field, want := range map[string]string{
		"workspaces.#": "120", "complete": "false", "uninspected": "2", "findings.0.severity": "high", `edges.#(kind=="read").sources.0`: "code",
	} {
		if got := document.Get(field).String(); got != want {
			t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
}

func TestTheTokenIsFoundWhereTerraformFindsIt(t *testing.T) {
	sim, home := demoSim(t), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("TFE_ADDRESS", sim.URL)
	t.Setenv("TFE_TOKEN", "")
	bare := newShell(t, apptest.Client{})
	bare.run(1, "report").says("terraform login "+sim.Host, "TFE_TOKEN", "WEIR_URL", "weir demo")

	login := fmt.Sprintf(`{"credentials": {%q: {"token": %q}}}`, sim.Host, sim.Token)
	if err := os.CopyFS(home, hcpsim.Files(map[string]string{".terraform.d/credentials.tfrc.json": login})); err != nil {
		t.Fatal(err)
	}
	bare.run(0, "workspaces", "name:sso").says("security")

	// Each of these wins over the one before.
	t.Setenv("TF_TOKEN_"+strings.ReplaceAll(sim.Host, ".", "_"), "wrong")
	bare.run(1, "workspaces").says("401")
	t.Setenv("TFE_TOKEN", sim.Token)
	bare.run(0, "workspaces", "name:sso")
	bare.run(1, "workspaces", "--tfe-token=wrong").says("401")
}
