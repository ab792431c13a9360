package cli_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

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
	return serverless{newShell(t, apptest.Client{}), append(flags, "--tfe-address="+sim.URL, "--tfe-token="+sim.Token)}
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

func TestCommandsAnswerTheSameWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: demoSim(t)})
	with, without := newShell(t, w.Client), withoutServer(t, w.Sim, "--read-state")
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"workspaces"}},
		{0, []string{"workspaces", "readers:>3"}},
		{0, []string{"readers", "network-prod"}},
		{0, []string{"readers", "network-prod", "--output=vpc_id", "--json"}},
		{0, []string{"can-read", "eks-prod", "network-prod", "--json"}},
		{2, []string{"can-read", "sso", "kms-prod"}},
		{0, []string{"impact", "kms-prod", "--json"}},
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
	without := withoutServer(t, w.Sim, "--read-state")
	without.run(0, "align", "name:net-*", "--dry-run").says("only reads count")
	got := without.run(2, "align", "name:net-*", "--dry-run", "--rules="+rules).says("net-prod -> svc-prod-0")
	without.run(1, "align", "name:net-*", "--dry-run", "--rules="+file(t, "share {")).says("rules.hcl:1:", "mistake")

	with := newShell(t, w.Client)
	with.run(1, "align", "name:net-*", "--dry-run", "--rules="+rules).says("--rules", "saved rules")
	with.run(0, "apply", rules, "--auto-approve")
	for _, env := range []string{"dev", "prod", "qa"} {
		w.Sim.Revoke("net-"+env, "svc-"+env+"-0")
	}
	if diff := cmp.Diff(with.run(2, "align", "name:net-*", "--dry-run").out, got.out); diff != "" {
		t.Errorf("(-saved rules +a file):\n%s", diff)
	}
}
