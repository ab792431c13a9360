package hcp_test

import (
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/terraform/tarball"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestAWorkspaceSaysWhichCodeItRuns(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	client := must(hcp.New(hcp.Config{Address: sim.URL, Token: sim.Token}))
	code := hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": "# first"}), Commit: "abcdef1"}
	sim.Add(hcpsim.Workspace{Name: "none"},
		hcpsim.Workspace{Name: "upload", Code: &code, RunStatus: "applied", State: hcpsim.Reading("none")},
		hcpsim.Workspace{Name: "connected", Repository: "acme/infra", Code: &code, RunStatus: "errored"})
	look := func(name string) hcp.Workspace { return must(client.WorkspaceByName(t.Context(), "acme", name)) }
	facts := func(name string) []any {
		v := look(name).Code
		return []any{v.Status, v.Repository, v.Commit, v.Applied, v.Runs()}
	}
	equal(t, "no code", facts("none"), []any{"", "", "", false, false})
	equal(t, "a commit whose run failed", facts("connected"), []any{"uploaded", "acme/infra", "abcdef1", false, true})
	equal(t, "an upload", facts("upload"), []any{"uploaded", "", "", true, true})
	equal(t, "the summary", look("upload").Summary, hcp.StateSummary{Known: true, Reads: []hcp.SummarizedRead{
		{DataSource: "terraform_remote_state", Module: "root", Name: "none", Instances: 1},
	}})

	sim.AdvanceRun("upload", "applying")
	sim.PushCode("upload", code)
	sim.FinishRun("upload")
	equal(t, "an upload behind the run that applied", facts("upload"), []any{"uploaded", "", "", false, false})
	sim.AdvanceRun("upload", "planned_and_finished")
	equal(t, "an upload that changed nothing", facts("upload"), []any{"uploaded", "", "", true, true})
}

func TestCodeIsDownloadedWithoutGivingTheTokenAway(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	client := must(hcp.New(hcp.Config{Address: sim.URL, Token: sim.Token}))
	sim.Add(hcpsim.Workspace{Name: "app", Code: &hcpsim.Code{Files: hcpsim.Files(map[string]string{"main.tf": "# first"})}})
	id := must(client.WorkspaceByName(t.Context(), "acme", "app")).Code.ID
	var files fs.FS
	download := func() error {
		return client.DownloadCode(t.Context(), id, func(r io.Reader) (err error) {
			files, err = tarball.Read(r, func(int64) error { return nil })
			return err
		})
	}
	equal(t, "the error", download(), nil)
	equal(t, "the file", string(must(fs.ReadFile(files, "main.tf"))), "# first")
	equal(t, "the token went along", sim.BlobGotToken(), false)

	allow := sim.RefuseCode("app")
	refused := download()
	allow()
	sim.ArchiveCode("app")
	for _, err := range []error{refused, download()} {
		if hcp.Status(err) != http.StatusNotFound || strings.Contains(err.Error(), hcpsim.Canary) {
			t.Errorf("got %v", err)
		}
	}
}
