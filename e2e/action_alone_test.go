package e2e_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

type comment struct {
	ID   int               `json:"id"`
	Body string            `json:"body"`
	User map[string]string `json:"user"`
}

// pullRequest serves GitHub's routes for the comments of one pull request. Only the job's token may write.
type pullRequest struct {
	url      string
	mu       sync.Mutex
	comments []comment
}

func newPullRequest(t *testing.T) *pullRequest {
	p, mux := &pullRequest{}, http.NewServeMux()
	mux.HandleFunc("GET /repos/acme/infra/issues/1/comments", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		all := p.all()
		_ = json.NewEncoder(w).Encode(all[min(100*(page-1), len(all)):min(100*page, len(all))])
	})
	write := func(w http.ResponseWriter, r *http.Request) {
		var sent comment
		if r.Header.Get("Authorization") != "Bearer job-token" || json.NewDecoder(r.Body).Decode(&sent) != nil {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		id, err := strconv.Atoi(r.PathValue("id"))
		if err != nil {
			p.add("Bot", sent.Body)
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.comments[id].Body = sent.Body
	}
	mux.HandleFunc("POST /repos/acme/infra/issues/1/comments", write)
	mux.HandleFunc("PATCH /repos/acme/infra/issues/comments/{id}", write)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *pullRequest) add(kind, body string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.comments = append(p.comments, comment{ID: len(p.comments), Body: body, User: map[string]string{"type": kind}})
}

func (p *pullRequest) all() []comment {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]comment{}, p.comments...)
}

func (p *pullRequest) wantOneFromWeir(t *testing.T, saying string) {
	t.Helper()
	own := slices.DeleteFunc(p.all(), func(c comment) bool { return c.User["type"] != "Bot" })
	if len(own) != 1 || !strings.Contains(own[0].Body, saying) {
		t.Errorf("want one comment that says %q, got %v", saying, own)
	}
}

func TestTheActionNeedsNoServerAndKeepsOneComment(t *testing.T) {
	t.Parallel()
	terraformtest.NeedProgram(t, "jq")
	backend := func(name string) string {
		return fmt.Sprintf("terraform {\n  cloud {\n    organization = \"acme\"\n    workspaces { name = %q }\n  }\n}\n", name)
	}
	const reader = "data \"tfe_outputs\" \"net\" {\n  organization = \"acme\"\n  workspace = \"net\"\n}\noutput \"vpc\" { value = data.tfe_outputs.net.values.id }\n"
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Add(hcpsim.Workspace{Name: "net", Sharing: hcpsim.Global, State: &hcpsim.State{}}, hcpsim.Workspace{Name: "app", State: &hcpsim.State{}},
		hcpsim.Workspace{Name: "far", Repository: "acme/shop", State: &hcpsim.State{}, Code: &hcpsim.Code{Files: hcpsim.Files(map[string]string{"far.tf": reader})}})

	origin := folderOf(t, "app/main.tf", reader+backend("app"), "net/main.tf", backend("net"), "net/outputs.tf", `output "id" { value = 1 }`)
	shell := func(dir, script string) {
		cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.com", "ORIGIN=file://"+origin)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	shell(origin, `git init -qb main; git add .; git commit -qm first
		git checkout -qb harmless; echo 'output "more" { value = 1 }' >net/more.tf; git add .; git commit -qm more
		git checkout -qb renames; echo 'output "vpc_id" { value = 1 }' >net/outputs.tf; git commit -qam rename
		git checkout -q main; git commit -q --allow-empty -m later`)
	pull := newPullRequest(t)
	// on has one commit of a branch, as actions/checkout leaves it.
	on := func(branch string, inputs ...string) job {
		j := job{dir: t.TempDir(), event: "pull_request", ref: "refs/pull/1/merge", github: pull.url, inputs: map[string]string{}}
		shell(j.dir, `git clone -q --depth 1 --branch `+branch+` "$ORIGIN" .`)
		for pair := range slices.Chunk(inputs, 2) {
			j.inputs[pair[0]] = pair[1]
		}
		return j
	}
	withToken := []string{"tfe-address", sim.URL, "tfe-token", sim.Token}

	for range 100 {
		pull.add("User", "Looks good")
	}
	on("renames", withToken...).want(t, 2, "::error title=Weir%3A output_in_use", "far.tf", "### Weir: the check failed")
	pull.wantOneFromWeir(t, "the check failed")

	// A person's comment that quotes the marker is not Weir's to edit.
	quoted := pull.all()[100].Body
	pull.mu.Lock()
	pull.comments[0].Body = quoted
	pull.mu.Unlock()
	on("harmless", withToken...).want(t, 0, "### Weir: the check passed")
	pull.wantOneFromWeir(t, "the check passed")
	apptest.Equal(t, "the person's comment", []string{pull.all()[0].Body}, quoted)

	on("renames", "url", "http://127.0.0.1:1", "github-token", "read-only").want(t, 2, "runs without the server", "file=app/main.tf", "::notice title=Weir::No comment was written")
	on("renames", "comment", "false").want(t, 2, "file=app/main.tf")
	pull.wantOneFromWeir(t, "the check passed")
	on("renames", "plan", "gone.json").want(t, 1)
	pull.wantOneFromWeir(t, "could not run")
	job{dir: origin, event: "push", ref: "refs/heads/main"}.want(t, 0, "nothing to record")
}

func TestTheActionTakesAReleaseOnlyIfItsSumIsRight(t *testing.T) {
	t.Parallel()
	release := fstest.MapFS{}
	for _, tag := range []string{"v1.2.3", "v6.6.6"} {
		name := "weir_" + tag + "_linux_amd64"
		archive, err := hcpsim.Pack(fstest.MapFS{
			name:           {Mode: os.ModeDir | 0o755},
			name + "/weir": {Data: []byte("#!/bin/sh\necho released weir \"$1\"\n"), Mode: 0o755},
		})
		if err != nil {
			t.Fatal(err)
		}
		sums := fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(archive), name)
		if tag == "v6.6.6" {
			archive = append(archive, 0)
		}
		folder := filepath.Join("acme/weir/releases/download", tag)
		release[folder+"/SHA256SUMS"], release[folder+"/"+name+".tar.gz"] = &fstest.MapFile{Data: sums}, &fstest.MapFile{Data: archive}
	}
	github := httptest.NewServer(http.FileServerFS(release))
	t.Cleanup(github.Close)
	at := func(ref string) job {
		return job{dir: t.TempDir(), event: "pull_request", github: github.URL, actionRef: ref, inputs: map[string]string{"comment": "false"}}
	}
	at("v1.2.3").want(t, 0, "released weir check")
	at("v6.6.6").want(t, 1, "does not match the release's SHA256SUMS")
	at("v2.0.0").want(t, 0, "built from source", "cache-key=weir-go-Linux-X64-")
	at("main").want(t, 0, "cache-key=weir-go-Linux-X64-")
}
