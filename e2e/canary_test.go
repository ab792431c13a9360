package e2e_test

import (
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pgtest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

// keptAddress stands beside secrets in a state and is meant to be kept. A search that misses it looks in the wrong place.
const keptAddress = "data.terraform_remote_state.beside_the_secrets"

// canaryEstate has secrets in outputs, resources, configs and download links, in sound states and in broken ones.
func canaryEstate(t *testing.T) (sim *hcpsimtest.Sim, broken int) {
	sim = hcpsimtest.Start(t, hcpsim.Options{Download: hcpsim.DownloadRedirect, UnprocessedSummaries: true})
	sim.Add(
		hcpsim.Workspace{Name: "network", Sharing: hcpsim.Global, State: &hcpsim.State{}},
		hcpsim.Workspace{Name: "dns", State: &hcpsim.State{Owns: []string{"network"}}},
		hcpsim.Workspace{Name: "app", State: &hcpsim.State{Reads: []hcpsim.Read{
			{Workspace: "network", Name: "beside_the_secrets"}, {Workspace: "dns", Outputs: true}, {Workspace: "gone"},
		}}},
	)
	unreadable := map[string]string{
		"truncated": `{"version":4,"serial":1,"outputs":{"a":{"value":"CANARY-cut`,
		"no-state":  `{"CANARY-key":"CANARY-value"}`,
		"no-json":   `CANARY-text`,
		"bad-type":  `{"version":4,"serial":"CANARY-serial"}`,
	}
	for name, content := range unreadable {
		sim.AddWorkspaces(name)
		sim.PutState(name, []byte(content))
	}
	samples, _ := filepath.Glob("../internal/terraform/tfstate/testdata/*.tfstate")
	if len(samples) == 0 {
		t.Fatal("no sample states")
	}
	for _, path := range samples {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.ReplaceAll(filepath.Base(path), ".", "-")
		sim.AddWorkspaces(name)
		sim.PutState(name, content)
	}
	sim.Fail(hcpsim.ReadBlob, 1, hcpsim.Truncate())
	sim.Fail(hcpsim.ReadBlob, 1, hcpsim.Body(http.StatusServiceUnavailable, `{"errors":["CANARY-error"]}`))
	return sim, len(unreadable)
}

func TestPromiseNoStateIsKept(t *testing.T) {
	t.Parallel()
	sim, broken := canaryEstate(t)
	dir := pgtest.Dir(t)
	weir := apptest.Exec(t, apptest.Options{Sim: sim}, "DATABASE_URL=", "WEIR_DATA_DIR="+dir, "HOME="+dir, "TMPDIR="+dir)
	apptest.Eventually(t, "every sound state to be inspected", func() bool {
		return len(weir.Get("~/workspaces").JSON("items.#(reads_known==false)#").Array()) == broken
	})

	t.Run("replies", func(t *testing.T) {
		var kept []string
		everyReply(t, weir.In(t), func(path string, reply *apptest.Reply) {
			if wantNoSecret(t, sim, path, fmt.Appendf(nil, "%v\n%s", reply.Header, reply.Body)) {
				kept = append(kept, strings.Split(path, "/")[1])
			}
		})
		if !slices.Contains(kept, "api") || !slices.Contains(kept, "orgs") {
			t.Errorf("the read's address should be in the API and on a page, and is under %v", kept)
		}
	})

	t.Run("dump", func(t *testing.T) {
		cmd := exec.Command(terraformtest.NeedProgram(t, "pg_dump"), "--host", filepath.Join(dir, "postgres"), "--port", "5432", "--username", "weir", "weir")
		dump, err := cmd.CombinedOutput()
		if err != nil || !wantNoSecret(t, sim, "the dump", dump) {
			t.Errorf("pg_dump failed or lacks the read: %v\n%.500s", err, dump)
		}
	})

	weir.Stop()
	if wantNoSecret(t, sim, "the log", []byte(weir.Logs())); !strings.Contains(weir.Logs(), "not a Terraform state") {
		t.Error("the log does not tell of the broken states")
	}
	kept := false
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		kept = wantNoSecret(t, sim, path, content) || kept
		return err
	})
	if err != nil || !kept {
		t.Errorf("the data directory could not be searched, or lacks the read: %v", err)
	}
}

// everyReply makes a change, and then visits each GET operation of the API for each workspace, and each page that a link leads to.
func everyReply(t *testing.T, weir apptest.Client, visit func(path string, reply *apptest.Reply)) {
	narrow := map[string]any{"intent": "narrow", "producers": "name:network", "to": "explicit"}
	visit("/api/plans", weir.Post("~/plans", narrow).Want(http.StatusOK))
	visit("/api/plans", weir.Post("~/plans?format=tfvars", narrow).Want(http.StatusOK))
	change := weir.Put("~/workspaces/dns/consumers/app", nil).Want(http.StatusOK)
	visit("/api/grant", change)
	visit("/api/revoke", weir.Delete("~/workspaces/dns/consumers/app").Want(http.StatusConflict))

	queue := []string{"/", "/metrics"}
	for _, export := range []string{"edges?format=csv", "events?format=csv", "graph?format=dot", "graph?format=mermaid"} {
		queue = append(queue, "/api/v1/orgs/acme/"+export)
	}
	operations := weir.Get("/api/v1/openapi.json").Want(http.StatusOK).JSON("paths").Map()
	ids := []string{change.JSON("id").String(), weir.Get("~/findings").JSON("items.0.id").String()}
	for i, name := range weir.Get("~/workspaces").Strings("items.#.name") {
		visit("/api/refresh", weir.Post("~/workspaces/"+name+"/refresh", nil))
		fill := strings.NewReplacer("{org}", "acme", "{ws}", name, "{producer}", name, "{consumer}", "app", "{id}", ids[i%len(ids)])
		for path, item := range operations {
			if item.Get("get").Exists() {
				queue = append(queue, "/api/v1"+fill.Replace(strings.TrimPrefix(path, "/api/v1")))
			}
		}
	}

	link := regexp.MustCompile(`(?:href|data-[a-z-]+)="(/[^/"][^"]*)"`)
	// Filters combine without end, so a path is visited once with each set of parameter names.
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		u, err := url.Parse(queue[0])
		if err != nil {
			t.Fatal(err)
		}
		form := u.Path + regexp.MustCompile(`=[^&]*`).ReplaceAllString(u.RawQuery, "") + u.Query().Get("format")
		if seen[form] || strings.HasSuffix(u.Path, "/live") { // An endless stream, which carries only the names of topics.
			continue
		}
		seen[form] = true
		reply := weir.Get(u.RequestURI())
		visit(u.RequestURI(), reply)
		if to := reply.Header.Get("Location"); strings.HasPrefix(to, "/") {
			queue = append(queue, to)
		}
		for _, match := range link.FindAllSubmatch(reply.Body, -1) {
			queue = append(queue, html.UnescapeString(string(match[1])))
		}
	}
	t.Logf("searched %d replies", len(seen))
}
