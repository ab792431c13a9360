package upstreamcode_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/upstreamcode"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const (
	readsByVariable = `
variable "producer" { default = "net" }
variable "size" { default = 1 }
data "terraform_remote_state" "net" {
  backend = "remote"
  config  = { organization = "acme", workspaces = { name = var.producer } }
}
`
	callsOutside = readsByVariable + `
module "vpc" {
  source  = "terraform-aws-modules/vpc/aws"
  network = data.terraform_remote_state.net.outputs
}
`
)

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func code(commit string, pairs ...string) *hcpsim.Code {
	texts := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		texts[pair[0]] = pair[1]
	}
	return &hcpsim.Code{Files: hcpsim.Files(texts), Commit: commit}
}

type rig struct {
	*hcpsimtest.Sim
	t        *testing.T
	reader   upstreamcode.Reader
	cacheDir string
}

func start(t *testing.T, options hcpsim.Options) *rig {
	t.Parallel()
	r := &rig{Sim: hcpsimtest.Start(t, options), t: t, cacheDir: t.TempDir()}
	client, err := hcp.New(hcp.Config{Address: r.URL, Token: r.Token})
	if err != nil {
		t.Fatal(err)
	}
	r.reader = upstreamcode.Reader{Client: client, Org: "acme", Cache: upstreamcode.OpenCache(r.cacheDir, r.URL, "acme")}
	return r
}

// addMonorepo adds workspaces that are folders of one commit.
func (r *rig) addMonorepo(names ...string) {
	var files []string
	for _, name := range names {
		files = append(files, name+"/main.tf", readsByVariable)
	}
	for _, name := range names {
		r.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: name, Code: code("abcdef1", files...)})
	}
}

func (r *rig) list() (all []hcp.Workspace) {
	for next := 1; next != 0; {
		page, err := r.reader.Client.ListWorkspaces(r.t.Context(), "acme", next)
		if err != nil {
			r.t.Fatal(err)
		}
		all, next = append(all, page.Workspaces...), page.Next
	}
	return all
}

// read gives, by workspace, the producers of a complete scan, or else what is wrong. It also counts the downloads.
func (r *rig) read() (found map[string]string, downloads int) {
	workspaces, before := r.list(), r.Count(hcpsim.DownloadCode)
	found = map[string]string{}
	err := r.reader.Read(r.t.Context(), workspaces, func(result upstreamcode.Result) {
		words := []string{result.Why}
		if s := result.Scan; s != nil {
			for _, read := range s.Reads {
				words = append(words, read.Workspace)
			}
			for _, u := range s.Unresolved {
				words = append(words, u.Reason)
			}
			equal(r.t, "complete", s.Complete, len(s.Unresolved) == 0)
		}
		name := workspaces[slices.IndexFunc(workspaces, func(w hcp.Workspace) bool { return w.ID == result.WorkspaceID })].Name
		found[name] += strings.TrimSpace(strings.Join(words, " "))
	})
	equal(r.t, "the error and the results", []any{err, len(found)}, []any{nil, len(workspaces)})
	return found, r.Count(hcpsim.DownloadCode) - before
}

func (r *rig) want(what string, downloads int, pairs ...string) {
	r.t.Helper()
	found, made := r.read()
	equal(r.t, what+": downloads", made, downloads)
	for pair := range slices.Chunk(pairs, 2) {
		part, loose := strings.CutPrefix(pair[1], "~")
		if got := found[pair[0]]; got != part && (!loose || !strings.Contains(got, part)) {
			r.t.Errorf("%s: %s has %q, want %q", what, pair[0], got, pair[1])
		}
	}
}

func (r *rig) cached() (files []string) {
	_ = filepath.WalkDir(r.cacheDir, func(path string, d fs.DirEntry, _ error) error {
		if !d.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func TestCodeIsFetchedAgainOnlyForANewVersionOrAVariableThatMattered(t *testing.T) {
	r := start(t, hcpsim.Options{})
	r.addMonorepo("a", "b", "c")
	r.Add(hcpsim.Workspace{Name: "upload", Code: code("", "main.tf", `output "id" { value = 1 }`)})
	r.want("at first", 2, "a", "net", "b", "net", "c", "net", "upload", "")
	equal(t, "requests for variables", r.Count(hcpsim.ListVariables), 3)
	r.want("with nothing changed", 0, "a", "net", "b", "net")

	r.SetVariables("a", hcpsim.Variable{Key: "size", Value: "2"}, hcpsim.Variable{Key: "AWS_REGION", Value: "north", Env: true})
	r.want("with other variables", 0, "a", "net")
	r.SetVariables("a", hcpsim.Variable{Key: "producer", Value: "dns"})
	r.want("with a variable that was looked for", 1, "a", "dns", "b", "net")
	r.SetVariables("a", hcpsim.Variable{Key: "producer", Value: "vpn"})
	r.SetVariables("b", hcpsim.Variable{Key: "TF_CLI_ARGS_plan", Value: "-var producer=db", Env: true})
	r.want("with new values", 1, "a", "vpn", "b", "db")

	r.PushCode("c", *code("abcdef2", "c/main.tf", `output "id" { value = 1 }`))
	r.want("with new code", 1, "a", "vpn", "c", "")
}

func TestAFaultLeavesOnlyItsOwnWorkspaceUnknown(t *testing.T) {
	r := start(t, hcpsim.Options{})
	for _, name := range []string{"fine", "archived", "refused"} {
		r.Add(hcpsim.Workspace{Name: name, Code: code("", "main.tf", readsByVariable)})
	}
	r.ArchiveCode("archived")
	allow := r.RefuseCode("refused")
	r.Add(hcpsim.Workspace{Name: "garbled", Code: &hcpsim.Code{Archive: []byte("no archive")}},
		hcpsim.Workspace{Name: "misplaced", WorkingDirectory: "gone", Code: code("", "main.tf", readsByVariable)},
		hcpsim.Workspace{Name: "local", ExecutionMode: "local", Code: code("", "main.tf", readsByVariable), State: hcpsim.Reading("dns")},
		hcpsim.Workspace{Name: "pushed", State: hcpsim.Reading("dns")}, hcpsim.Workspace{Name: "new"})
	r.want("at first", 4, "fine", "net", "archived", "~has been archived", "refused", "~download of its code was refused",
		"garbled", "~not a whole tar.gz", "misplaced", "~The folder does not exist", "local", "~local execution", "pushed", "~has no code", "new", "")
	allow()
	r.want("once allowed", 1, "refused", "net", "garbled", "~not a whole tar.gz", "misplaced", "~The folder does not exist")

	r.Fail(hcpsim.ListVariables.For("fine"), hcpsim.Always, hcpsim.Status(http.StatusBadGateway))
	r.want("with variables down", 0, "fine", "~list the variables", "refused", "net")
}

func TestAWorkspaceOfTheSameCommitStandsInForOneThatFails(t *testing.T) {
	r := start(t, hcpsim.Options{})
	r.addMonorepo("a", "b", "c")
	order := r.list()
	r.ArchiveCode(order[0].Name)
	r.RefuseCode(order[1].Name)
	r.want("one archived and one refused", 2, "a", "net", "b", "net", "c", "net")
}

func TestAnArchiveThatLacksAFolderIsNotShared(t *testing.T) {
	r := start(t, hcpsim.Options{})
	for _, name := range []string{"a", "b"} {
		r.Add(hcpsim.Workspace{Name: name, Repository: "acme/infra", WorkingDirectory: name, Code: code("abcdef1", name+"/main.tf", readsByVariable)})
	}
	r.want("two parts of a commit", 2, "a", "net", "b", "net")
}

func TestASlowArchiveIsGivenUp(t *testing.T) {
	stalled := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = w.Write([]byte{0x1f})
		_ = http.NewResponseController(w).Flush()
		<-request.Context().Done()
	}))
	t.Cleanup(stalled.Close)
	r := start(t, hcpsim.Options{BlobURL: stalled.URL})
	r.reader.Patience = 50 * time.Millisecond
	r.addMonorepo("a", "b")
	r.want("stalled", 1, "a", "~took too long", "b", "~took too long")
}

func TestOutsideModulesAreClearedByTheSummaryOfTheState(t *testing.T) {
	r := start(t, hcpsim.Options{})
	for name, w := range map[string]hcpsim.Workspace{
		"clear":     {RunStatus: "applied", State: hcpsim.Reading("net")},
		"unchanged": {RunStatus: "planned_and_finished", State: hcpsim.Reading("net")},
		"unapplied": {RunStatus: "planned", State: hcpsim.Reading("net")},
		"stateless": {RunStatus: "planned_and_finished"},
		"hidden":    {RunStatus: "applied", State: &hcpsim.State{Reads: []hcpsim.Read{{Workspace: "dns", Name: "net", Module: "module.vpc"}}}},
	} {
		w.Name, w.Repository, w.Code = name, "acme/infra", code("abcdef1", "main.tf", callsOutside)
		r.Add(w)
	}
	const missing = "~The module terraform-aws-modules/vpc/aws is not in the workspace's code, and "
	r.want("at first", 1, "clear", "net", "unchanged", "net", "unapplied", missing+"the latest run has not applied", "stateless", missing+"there is no state",
		"hidden", missing+"the state has a read that the scan lacks: module.vpc.data.terraform_remote_state.net.")
	equal(t, "states downloaded", r.Count(hcpsim.DownloadState), 0)

	cleared, _ := r.reader.Client.WorkspaceByName(t.Context(), "acme", "clear")
	_ = r.reader.Read(t.Context(), []hcp.Workspace{cleared}, func(result upstreamcode.Result) {
		equal(t, "all outputs may be used", result.Scan.Reads[0].AllOutputs, true)
		equal(t, "the cleared module", result.Scan.Cleared[0].Source, "terraform-aws-modules/vpc/aws")
	})

	r.FinishRun("unapplied")
	r.PutState("clear", []byte(`{"version":4,"resources":[{"mode":"data","type":"terraform_remote_state","name":"net","instances":[{},{}]}]}`))
	r.Configure(func(o *hcpsim.Options) { o.NoListedSummary = true })
	r.want("after new states", 0, "unapplied", "net", "clear", missing+"the state has a read")
	r.Configure(func(o *hcpsim.Options) { o.UnprocessedSummaries = true })
	r.want("with no summaries", 0, "unapplied", missing+"the server gives no summary")
}

func TestADamagedCacheIsIgnored(t *testing.T) {
	r := start(t, hcpsim.Options{})
	r.addMonorepo("a")
	r.want("at first", 1, "a", "net")
	for what, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"cut short": func(content []byte) []byte { return content[:len(content)/2] },
		"edited":    func(content []byte) []byte { return bytes.ReplaceAll(content, []byte(`"net"`), []byte(`"dns"`)) },
	} {
		file := r.cached()[0]
		content, err := os.ReadFile(file)
		equal(t, "damaging it", errors.Join(err, os.WriteFile(file, damage(content), 0o600)), nil)
		r.want(what, 1, "a", "net")
	}
	r.reader.Cache = upstreamcode.OpenCache(r.cached()[0], r.URL, "acme")
	r.want("a file in place of the folder", 1, "a", "net")
}

func TestAnInterruptionKeepsWhatWasCached(t *testing.T) {
	r := start(t, hcpsim.Options{})
	const count = 40
	for i := range count {
		r.Add(hcpsim.Workspace{Name: fmt.Sprint("app-", i), Code: code("", "main.tf", readsByVariable)})
	}
	ctx, interrupt := context.WithCancel(t.Context())
	done := 0
	err := r.reader.Read(ctx, r.list(), func(upstreamcode.Result) {
		if done++; done == 5 {
			interrupt()
		}
	})
	interrupt()
	kept := len(r.cached())
	if !errors.Is(err, context.Canceled) || done != 5 || kept < done || kept == count {
		t.Fatalf("%v after %d results, with %d cached", err, done, kept)
	}
	found, _ := r.read()
	for name, got := range found {
		equal(t, name, got, "net")
	}
	equal(t, "cached in the end", len(r.cached()), count)
}

func TestTheDemoIsCompleteButForOneWorkspace(t *testing.T) {
	r := start(t, hcpsim.Options{})
	r.Load(hcpsim.Demo())
	found, _ := r.read()
	var gaps []string
	for name, got := range found {
		if strings.HasSuffix(got, ".") {
			gaps = append(gaps, name)
		}
	}
	equal(t, "the gaps", gaps, []string{"ml-sandbox-dev"})
}
