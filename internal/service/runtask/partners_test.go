package runtask_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

// declares is a workspace of the repository, in the folder of its name.
func declares(block, name string, consumers ...string) string {
	for i, consumer := range consumers {
		consumers[i] = "tfe_workspace." + consumer + ".id"
	}
	return fmt.Sprintf("resource \"tfe_workspace\" %q {\n  name = %q\n  working_directory = %[1]q\n  vcs_repo { identifier = \"acme/infra\" }\n"+
		"  remote_state_consumer_ids = [%[3]s]\n}\n", block, name, strings.Join(consumers, ", "))
}

var (
	declaresNet, declaresVault = declares("net", "net", "app"), declares("vault", "vault")
	// repository has a folder for each workspace, and platform declares the others.
	repository = map[string]string{
		"net": offers("vpc"), "vault": offers("key"), "app": reads("net", "vpc"), "platform": declaresNet + declaresVault + declares("app", "app"),
	}
)

// changed is the archive of repository, with other code in some folders.
func changed(t *testing.T, folders map[string]string) []byte {
	all := maps.Clone(repository)
	maps.Copy(all, folders)
	var pairs []string
	for folder, code := range all {
		pairs = append(pairs, folder, code)
	}
	return archive(t, pairs...)
}

// running is an organization in which some workspaces have applied repository through the run task. The others have no scan.
func running(t *testing.T, names ...string) weir {
	sim := newSim(t, hcpsim.Options{})
	sim.Add(hcpsim.Workspace{Name: "platform", Repository: "acme/infra", WorkingDirectory: "platform", State: &hcpsim.State{}})
	w := checking(t, apptest.Options{Sim: sim})
	for _, name := range names {
		w.run(applied, hcpsim.RunSpec{Workspace: name, Archive: changed(t, nil), Commit: commit})
	}
	w.Sync()
	return w
}

func TestARunIsJudgedWithTheRestOfItsCommit(t *testing.T) {
	t.Parallel()
	w := running(t, "net", "vault", "app", "platform")
	platform := func(old, replacement string) string {
		return strings.Replace(repository["platform"], old, replacement, 1)
	}
	trimmed, renamed := platform(declaresNet, declares("net", "net")), platform(declaresNet, declares("net", "core", "app"))
	type folders = map[string]string
	for name, c := range map[string]struct {
		folders                 folders
		workspace, status, says string
	}{
		"a list is trimmed":        {folders{"platform": trimmed}, "platform", errored, "shortens the consumer list of net, which cuts off 1 reader"},
		"and the read goes too":    {folders{"platform": trimmed, "app": offers("url")}, "platform", planned, "Apply app first, which stops reading net"},
		"a block is deleted":       {folders{"platform": platform(declaresNet, "")}, "platform", errored, "This change destroys net"},
		"a workspace is renamed":   {folders{"platform": renamed}, "platform", errored, "renames net to core, which cuts off 1 reader"},
		"and its reader follows":   {folders{"platform": renamed, "app": reads("core", "vpc")}, "platform", planned, "Apply platform first, which renames net"},
		"as its reader sees it":    {folders{"platform": renamed, "app": reads("core", "vpc")}, "app", planned, "which is declared at tfe_workspace.net"},
		"a read with no grant":     {folders{"app": reads("vault", "key")}, "app", errored, "does not share its state"},
		"a read and its grant":     {folders{"app": reads("vault", "key"), "platform": platform(declaresVault, declares("vault", "vault", "app"))}, "app", planned, "Apply platform before app"},
		"a new workspace":          {folders{"platform": repository["platform"] + declares("new", "new"), "new": reads("vault", "key")}, "platform", errored, "new reads vault, which does not share"},
		"and its grant":            {folders{"platform": platform(declaresVault, declares("vault", "vault", "new")) + declares("new", "new"), "new": reads("vault", "key")}, "platform", planned, "The check passed"},
		"an output turns null":     {folders{"net": `output "vpc" { value = null }`}, "net", errored, `makes the output "vpc" null`},
		"and its use goes with it": {folders{"net": `output "vpc" { value = null }`, "app": reads("net")}, "net", planned, "Apply app first and then net"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := hcpsim.RunSpec{Workspace: c.workspace, Archive: changed(t, c.folders), Reads: []string{}, Speculative: true}
			says(t, weir{w.Weir, t}.run(c.status, spec).Tasks[0], c.says)
		})
	}

	// The plan shows the shorter list too, and must not fail what the code has passed.
	plan := fmt.Appendf(nil, `{"resource_changes":[{"address":"tfe_workspace.net","mode":"managed","type":"tfe_workspace","change":{"actions":["update"],
		"before":{"id":%q,"remote_state_consumer_ids":[%q]},"after":{"id":%[1]q,"remote_state_consumer_ids":[]}}}]}`, w.Sim.ID("net"), w.Sim.ID("app"))
	spec := hcpsim.RunSpec{Workspace: "platform", Archive: changed(t, folders{"platform": trimmed, "app": offers("url")}), Plan: plan, Speculative: true}
	says(t, w.run(planned, spec).Tasks[1], "Apply app first, which stops reading net")
	// A run of a commit that is applied already says nothing of what app runs today.
	spec.Archive, spec.Commit = changed(t, folders{"app": offers("url")}), commit
	says(t, w.run(errored, spec).Tasks[1], "which cuts off 1 reader")
}

func TestAGrantCountsInAFolderThatWeirHasNeverScanned(t *testing.T) {
	t.Parallel()
	w := running(t)
	granted := strings.Replace(repository["platform"], declaresVault, declares("vault", "vault", "app"), 1)
	spec := hcpsim.RunSpec{Workspace: "app", Archive: changed(t, map[string]string{"app": reads("vault", "key"), "platform": granted}), Speculative: true}
	says(t, w.run(planned, spec).Tasks[0], "Apply platform before app")
}

func TestAReaderOnAnotherBranchIsNotChangedByTheCommit(t *testing.T) {
	t.Parallel()
	sim := newSim(t, hcpsim.Options{})
	sim.Add(hcpsim.Workspace{Name: "app-prod", Repository: "acme/infra", WorkingDirectory: "app", Branch: "release", State: &hcpsim.State{}})
	sim.Grant("net", "app-prod")
	w := checking(t, apptest.Options{Sim: sim})
	for _, name := range []string{"net", "app", "app-prod"} {
		w.run(applied, hcpsim.RunSpec{Workspace: name, Archive: changed(t, nil)})
	}
	spec := hcpsim.RunSpec{Workspace: "net", Archive: changed(t, map[string]string{"net": offers("id"), "app": reads("net", "id")}), Speculative: true}
	says(t, w.run(errored, spec).Tasks[0], `drops the output "vpc", which 1 workspace uses (app-prod`)
}

func TestARealPlanThatTakesAnOutputAwayIsStopped(t *testing.T) {
	t.Parallel()
	const code = "variable \"on\" { default = true }\nresource \"terraform_data\" \"on\" { input = var.on }\n" +
		"output \"vpc\" { value = terraform_data.on.input ? \"x\" : null }\n"
	dir, w := terraformtest.New(t), running(t, "app")
	dir.Write("main.tf", code)
	dir.Apply()
	current := changed(t, map[string]string{"net": code})
	w.run(applied, hcpsim.RunSpec{Workspace: "net", Archive: current, Commit: commit})
	for flag, want := range map[string]string{
		"-destroy":      `This plan destroys net, and with it the output "vpc", which 1 workspace uses`,
		"-var=on=false": `net makes the output "vpc" null, which 1 workspace uses`,
		"-var=on=true":  "The check passed with no problems",
	} {
		var plan string
		for _, args := range [][]string{{"plan", "-input=false", "-out=tfplan", flag}, {"show", "-json", "tfplan"}} {
			var err error
			if plan, err = dir.Run(args...); err != nil {
				t.Fatalf("terraform %v: %v\n%s", args, err, plan)
			}
		}
		status := map[bool]string{true: planned, false: errored}[strings.Contains(want, "passed")]
		says(t, w.run(status, hcpsim.RunSpec{Workspace: "net", Archive: current, Plan: []byte(plan), Speculative: true}).Tasks[1], want)
	}
}
