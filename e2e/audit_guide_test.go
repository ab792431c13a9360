package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
)

// TestTheAuditGuideRunsOnTheDemo runs the guide's commands as one script, with the real binary.
func TestTheAuditGuideRunsOnTheDemo(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("jq"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	guide, err := os.ReadFile("../docs/guides/answer-an-audit.md")
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{`weir() { "$PROGRAM" "$@"; }`}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(guide, -1) {
		lines = append(lines, string(block[1]))
	}
	demo := apptest.Exec(t, apptest.Options{NoWait: true, Demo: true})
	apptest.Eventually(t, "the demo has its past", func() bool { return demo.Get("~/events?action=access_kept").JSON("total").Int() > 0 })

	weir := apptest.Command(t)
	script := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", strings.Join(lines, "\n"))
	script.Dir, script.Env = t.TempDir(), append(weir.Env, "PROGRAM="+weir.Path, "WEIR_URL="+demo.URL, "WEIR_TOKEN="+demo.Token, "no_proxy=*")
	output, err := script.CombinedOutput()
	csv, _ := os.ReadFile(filepath.Join(script.Dir, "review.csv"))
	for _, want := range []string{
		"dashboards-prod could read ledger-db-prod", "when Weir saw it", "Teams and tokens", "\ndashboards-prod\nledger-prod\n",
		"data-team, approved by payments-team", "orders-db-prod -> airflow-dev  (until 20", "likely tfe-workspaces, run-",
	} {
		if err != nil || !strings.Contains(string(output)+string(csv), want) {
			t.Fatalf("the script ended with %v, and should say %q:\n%s", err, want, output)
		}
	}
}
