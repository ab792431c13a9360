package syncer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func codeOnly(cfg *app.Config) {
	cfg.ReadCode, cfg.ReadState, cfg.ReadTriggers, cfg.HostAliases = true, false, false, []string{"app.terraform.io"}
}

// reading is a commit whose folder app reads the workspace that a variable names, and by default this one.
func reading(producer, commit string) *hcpsim.Code {
	return &hcpsim.Code{Commit: commit, Files: hcpsim.Files(map[string]string{
		"base/main.tf": `output "id" { value = 1 }`,
		"app/main.tf": fmt.Sprintf(`
			variable "producer" { default = %q }
			data "terraform_remote_state" "it" {
			  backend = "remote"
			  config  = { organization = "acme", workspaces = { name = var.producer } }
			}`, producer),
	})}
}

func monorepo(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	for name, dir := range map[string]string{"app": "app", "net": "base", "db": "base"} {
		sim.Add(hcpsim.Workspace{
			Name: name, Sharing: hcpsim.Global, Repository: "acme/infra", WorkingDirectory: dir, Code: reading("net", "aaaaaaa"),
			State: &hcpsim.State{}, RunStatus: "applied",
		})
	}
	return sim
}

func TestTheServerFollowsCodeWithNoScanSentAndNoStateRead(t *testing.T) {
	t.Parallel()
	sim := monorepo(t)
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: codeOnly})
	equal(t, "readers", readers(w, "net"), "app")
	wantFields(t, w.Get("~/workspaces/net/readers"), "complete", "true")
	wantFields(t, w.Get("~/workspaces/app/scan"), "origin", `"upstream"`, "proof", "true", "commit", `"aaaaaaa"`)

	w.Stop()
	w = apptest.Start(t, apptest.Options{Sim: sim, Configure: codeOnly, DatabaseURL: w.DatabaseURL})
	w.Sync()
	equal(t, "downloads, after a restart and a second sync", []string{fmt.Sprint(sim.Count(hcpsim.DownloadCode))}, "1")

	w.Put("~/webhooks?select=name:app", nil).Want(202)
	apptest.Eventually(t, "the webhook", func() bool { return len(sim.AdvanceRun("app", "applied")) > 0 })
	readBy := func(producer string) func() bool { return func() bool { return len(readers(w, producer)) == 1 } }
	sim.PushCode("app", *reading("db", "bbbbbbb"))
	apptest.Eventually(t, "the new commit's read", readBy("db"))
	equal(t, "readers of the old commit's producer", readers(w, "net"))

	sim.SetVariables("app", hcpsim.Variable{Key: "producer", Value: "net"})
	sim.FinishRun("app")
	apptest.Eventually(t, "the read that the variable names", readBy("net"))
	equal(t, "readers of the default", readers(w, "db"))
	equal(t, "states downloaded", []string{fmt.Sprint(sim.Count(hcpsim.DownloadState))}, "0")
}

func TestCodeThatCannotBeReadAgainKeepsItsReadsAndProvesNothing(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*hcpsimtest.Sim){
		"a new commit":   func(sim *hcpsimtest.Sim) { sim.PushCode("app", *reading("db", "bbbbbbb")) },
		"a new variable": func(sim *hcpsimtest.Sim) { sim.SetVariables("app", hcpsim.Variable{Key: "producer", Value: "db"}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := monorepo(t)
			w := apptest.Start(t, apptest.Options{Sim: sim, Configure: codeOnly})
			allow := sim.RefuseCode("app")
			change(sim)
			w.Sync()
			equal(t, "readers", readers(w, "net"), "app")
			wantFields(t, w.Get("~/workspaces/net/readers"), "complete", "false", "uninspected", "1")
			wantNote(t, w, "The code of 1 workspace could not be read")
			if page := string(w.Get("/orgs/acme/evidence").Want(200).Body); !strings.Contains(page, "The download of its code was refused") {
				t.Errorf("the Evidence page does not give the reason")
			}

			allow()
			w.Sync()
			equal(t, "readers", readers(w, "net"))
			wantFields(t, w.Get("~/workspaces/db/readers"), "complete", "true", "items.#.name", `["app"]`)
		})
	}
}

func TestAnUploadRemovesAReadOnlyOnceItIsApplied(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "db", "net")
	sim.Add(hcpsim.Workspace{Name: "app", WorkingDirectory: "app", Code: reading("net", ""), State: &hcpsim.State{}, RunStatus: "applied"})
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: codeOnly})
	sim.PushCode("app", *reading("db", ""))
	w.Sync()
	equal(t, "readers before the apply", readers(w, "net"), "app")
	wantFields(t, w.Get("~/workspaces/app/scan"), "proof", "false")
	sim.FinishRun("app")
	w.Sync()
	equal(t, "readers after it", readers(w, "net"))
	wantFields(t, w.Get("~/workspaces/app/scan"), "proof", "true")
}

func TestCodeIsReadOnlyWhileItIsSwitchedOn(t *testing.T) {
	t.Parallel()
	sim := monorepo(t)
	var databaseURL string
	for _, on := range []bool{false, true, false, true} {
		before := sim.Count(hcpsim.DownloadCode) + sim.Count(hcpsim.ListVariables)
		w := apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: databaseURL, Configure: func(cfg *app.Config) { cfg.ReadCode, cfg.ReadState = on, false }})
		apptest.Eventually(t, fmt.Sprint("proof to be ", on), func() bool { return w.Get("~/workspaces/app/scan").JSON("proof").Bool() == on })
		w.Sync()
		if asked := sim.Count(hcpsim.DownloadCode)+sim.Count(hcpsim.ListVariables) > before; asked != on {
			t.Errorf("with reading set to %t, code or variables were asked for: %t", on, asked)
		}
		databaseURL = w.DatabaseURL
		w.Stop()
	}
}
