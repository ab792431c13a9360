package localscan_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/localscan"
)

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnOriginMatchesItsOwnWorkspaceAndNoOther(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"main.tf": ""})
	commitAll(t, dir)
	workspaces := []topology.Settings{
		{Name: "azure", Repository: "org/Proj/_git/infra", RepositoryURL: "https://dev.azure.com/org/Proj/_git/infra"},
		{Name: "azure-spaced", Repository: "org/My%20Proj/_git/infra", RepositoryURL: "https://dev.azure.com/org/My%20Proj/_git/infra"},
		{Name: "azure-namesake", Repository: "org/infra/_git/infra"},
		{Name: "azure-server", Repository: "Main/Proj/_git/infra", RepositoryURL: "https://tfs.example.com/tfs/Main/Proj/_git/infra"},
		{Name: "bitbucket", Repository: "PROJ/infra", RepositoryURL: "https://bitbucket.example.com/git/projects/PROJ/repos/infra"},
		{Name: "github", Repository: "proj/infra", RepositoryURL: "https://github.com/proj/infra"},
	}
	for origin, want := range map[string]string{
		"https://org.visualstudio.com/Proj/_git/infra":                   "azure",
		"https://org.visualstudio.com/DefaultCollection/Proj/_git/infra": "azure",
		"org@vs-ssh.visualstudio.com:v3/org/Proj/infra":                  "azure",
		"https://org@dev.azure.com/org/Proj/_git/infra":                  "azure",
		"git@ssh.dev.azure.com:v3/org/My%20Proj/infra":                   "azure-spaced",
		"https://dev.azure.com/org/My%20Proj/_git/infra":                 "azure-spaced",
		"https://dev.azure.com/org/_git/infra":                           "azure-namesake",
		"ssh://tfs.example.com:22/tfs/Main/Proj/_git/infra":              "azure-server",
		"https://bitbucket.example.com/git/scm/proj/infra.git":           "bitbucket",
		"ssh://git@bitbucket-ssh.example.com:7999/proj/infra.git":        "bitbucket",
		"git@github.com-work:proj/infra.git":                             "github",
		"https://gitlab.example.com/proj/infra.git":                      "",
	} {
		git(t, dir, "config", "remote.origin.url", origin)
		result := must((&localscan.Scanner{Checkout: open(t, dir)}).All(t.Context(), workspaces))
		var names []string
		for _, s := range result.Scans {
			names = append(names, s.Workspace)
		}
		equal(t, origin, strings.Join(names, " "), want)
		if want == "" && !strings.Contains(result.Unmatched[0].Reason, "not the host of git's origin") {
			t.Errorf("%s: the reason is %q", origin, result.Unmatched[0].Reason)
		}
	}
}

func TestWhatACheckoutLacksIsNotTakenAsEmpty(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := map[string]string{"sparse/net.yaml": "", "sparse/more/main.tf": "", "present/net.yaml": "", ".gitmodules": "[submodule \"s\"]\r\n\tpath = sub\r\n"}
	want := map[string]bool{}
	var workspaces []topology.Settings
	for name, c := range map[string]struct {
		expr     string
		complete bool
	}{
		"a": {`length(fileset("../sub", "*.yaml"))`, false},
		"b": {`fileexists("../sub/net.yaml") ? 1 : 0`, false},
		"c": {`length(fileset("..", "**/*.json"))`, false},
		"d": {`length(fileset("../sparse", "*.yaml"))`, false},
		"e": {`length(try(file("../sparse/net.yaml"), ""))`, false},
		"f": {`fileexists("../sparse/other.yaml") ? 1 : 0`, false},
		"g": {`length(fileset("../present", "*.yaml")) + (fileexists("../none/x") ? 1 : 0)`, true},
	} {
		files[name+"/main.tf"] = "data \"tfe_outputs\" \"net\" {\n organization = \"acme\"\n workspace = \"net-${" + c.expr + "}\"\n}\n"
		want[name], workspaces = c.complete, append(workspaces, topology.Settings{Name: name, Repository: "acme/infra", WorkingDirectory: name})
	}
	writeFiles(t, dir, files)
	commitAll(t, dir)
	git(t, dir, "config", "remote.origin.url", "git@example.com:acme/infra")
	git(t, dir, "sparse-checkout", "set", "a", "b", "c", "d", "e", "f", "g", "present")
	if err := os.Mkdir(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	got := map[string]bool{}
	for _, s := range must((&localscan.Scanner{Checkout: open(t, dir)}).All(t.Context(), workspaces)).Scans {
		got[s.Workspace] = s.Complete
		if !s.Complete && !strings.Contains(s.Unresolved[0].Reason, "sparse checkout") {
			t.Errorf("%s: the reason is %q", s.Workspace, s.Unresolved[0].Reason)
		}
	}
	equal(t, "complete", got, want)
}
