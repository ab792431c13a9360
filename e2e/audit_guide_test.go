package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/terraformtest"
)

// TestTheAuditGuideRunsOnTheDemo runs the guide's commands as one script, with the real binary.
func TestTheAuditGuideRunsOnTheDemo(t *testing.T) {
	t.Parallel()
	terraformtest.NeedProgram(t, "jq")
	var lines []string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(contentOf(t, "../docs/guides/answer-an-audit.md"), -1) {
		lines = append(lines, block[1])
	}
	demo := apptest.Exec(t, apptest.Options{NoWait: true, Demo: true})
	apptest.Eventually(t, "the demo has its past", func() bool { return demo.Get("~/events?action=access_kept").JSON("total").Int() > 0 })

	script := onDemo(t, demo, t.TempDir(), strings.Join(lines, "\n"))
	output, err := script.CombinedOutput()
	csv, _ := os.ReadFile(filepath.Join(script.Dir, "review.csv"))
	for _, want := range []string{
		"It likely holds secrets", "may plan in airflow-dev, which may read this state", "contractor-01", "may plan in dashboards-prod",
		"dashboards-prod could read ledger-db-prod", "when Weir saw it", `"contractors, data-team",13,true`,
		"data-team, approved by payments-team", "orders-db-prod -> airflow-dev  (until 20", "likely tfe-workspaces, run-",
	} {
		if err != nil || !strings.Contains(string(output)+string(csv), want) {
			t.Fatalf("the script ended with %v, and should say %q:\n%s", err, want, output)
		}
	}
}
