package verdict_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

var here = verdict.Display{Repository: "acme/infra"}

func asJSON(t *testing.T, document any) gjson.Result {
	t.Helper()
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	return gjson.ParseBytes(text)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPromiseTextStaysTextInAVerdict(t *testing.T) {
	v := verdict.Verdict{Errors: 1, Notes: []string{"a\n# b"}, Problems: []verdict.Problem{{
		Code: verdict.OutputMissing, Severity: verdict.Error, New: true, Consumer: &topology.Ref{Name: "_app_"},
		Message: "has no \"<b>x</b>\" [y](z) @team #1 www.example.com *a* {0}", Fix: "1. 100% `z`\r\n::error::x ##[error]",
		Position: verdict.Position{Repository: "Acme/Infra", File: "a,b:c/``d|.tf", Line: 7},
	}}}
	equal(t, v.Markdown(here), "### Weir: the check failed with 1 error.\n\n"+
		"**Error:** has no `\"<b>x</b>\"` `[y](z)` `@team` `#1` `www.example.com` `*a*` `{0}`\n\n"+
		"- ``` a,b:c/``d|.tf:7 ``` `_app_`\n\n"+
		"`1`. `100%` `` `z` `` `::error::x` `##[error]`\n\n"+
		"Note: a `#` b\n")
	equal(t, v.GitHub(here), []string{
		"::error title=Weir%3A output_missing,file=a%2Cb%3Ac/``d|.tf,line=7::has no \"<b>x</b>\" [y](z) @team #1 www.example.com *a* {0}" +
			"%0Aa,b:c/``d|.tf:7  _app_%0A1. 100%25 `z`  ::error::x ## [error]",
		"::notice title=Weir::a # b",
	})
	result := asJSON(t, v.SARIF(here)).Get("runs.0.results.0")
	says(t, result.Get("message.text").Str, `\[y\](z)`, "{{0}}")
	equal(t, result.Get("locations.0.physicalLocation.artifactLocation.uri").Str, "./a,b:c/%60%60d%7C.tf")
}

// environments has a network, two readers in another repository and four unknown workspaces in each of three environments.
func environments() (b *tt.Builder, change []string) {
	b = tt.New()
	for _, env := range []string{"dev", "prod", "qa"} {
		net := "net-" + env
		b.Add(net, tt.Global, tt.Scanned("output id", "output vpc"))
		b.Add("app-"+env, tt.Scanned(net+".vpc")).Add("all-"+env, tt.Scanned(net+".*")).Add("old-"+env, tt.Scanned("gone"))
		b.Workspace("app-" + env).Scan.Repository = "acme/apps"
		for i := range 4 {
			b.Add(fmt.Sprint("x", i, "-", env), tt.ReadsUnknown, func(w *topology.Workspace) { w.Repository = "acme/" + env })
		}
		change = append(change, net+": output id", "old-"+env+": gone")
	}
	return b, change
}

func TestRepeatsAreGatheredAndOldProblemsCounted(t *testing.T) {
	b, change := environments()
	v := judge(t, b, verdict.Case{Scans: code(change...)})
	groups, notes := v.Shown(here)
	var lines []string
	for _, group := range groups {
		lines = append(lines, group.Lines(here)...)
	}
	equal(t, strings.Join(append(lines, notes...), "\n"), `net-dev drops the output "vpc", which 1 workspace uses
The same goes for net-prod and net-qa.
acme/apps main.tf:1  app-dev, app-prod and app-qa
Keep the output until these uses are gone, or change them in the same pull request.
net-dev drops the output "vpc", which 13 workspaces may use
The same goes for net-prod and net-qa.
main.tf:1      all-dev, all-prod and all-qa
reads unknown  x0-dev, x0-prod, x0-qa, x1-dev, x1-prod, x1-qa, x2-dev, x2-prod and 4 more
To see them all, by repository, run weir check --all.
Look at each by hand. Weir cannot tell, because its code passes on all the outputs together, or its reads are not known.
Left out, as older than this change: 3 warnings. To list all, run weir check --all.`)
	says(t, v.Markdown(everything), "- `reads unknown, in acme/prod` x0-prod, x1-prod, x2-prod and x3-prod\n", "old-dev reads gone", "old-prod reading gone")
}

func TestAReaderInAnotherRepositoryIsMarkedAtTheCause(t *testing.T) {
	b, change := environments()
	v := judge(t, b, verdict.Case{Scans: code(change...)})
	log := asJSON(t, v.SARIF(here))
	equal(t, log.Get("[version,runs.0.tool.driver.name,runs.0.results.#]").Raw, `["2.1.0","Weir",3]`)
	for _, result := range log.Get("runs.0.results").Array() {
		equal(t, log.Get(fmt.Sprint("runs.0.tool.driver.rules.", result.Get("ruleIndex"), ".id")).Str, result.Get("ruleId").Str)
	}
	equal(t, log.Get("runs.0.results.0.[ruleId,level,locations.0.physicalLocation.[artifactLocation.uri,region.startLine]]").Raw, `["output_in_use","error",["main.tf",2]]`)

	report := asJSON(t, v.GitLab(here))
	equal(t, report.Get("0.[check_name,severity,location.path,location.lines.begin]").Raw, `["output_in_use","blocker","main.tf",2]`)
	fingerprints := map[string]bool{}
	for _, issue := range report.Array() {
		fingerprints[issue.Get("fingerprint").Str] = true
	}
	equal(t, len(fingerprints), 3)

	passed := verdict.Verdict{Passed: true}
	equal(t, asJSON(t, passed.GitLab(here)).Raw+asJSON(t, passed.SARIF(here)).Get("runs.0.results").Raw, "[][]")
}

func TestGitHubGetsTenAnnotationsOfAKindAndHearsOfTheRest(t *testing.T) {
	var facts []string
	for i := range 12 {
		facts = append(facts, fmt.Sprint("net.soft", i, "?"), fmt.Sprint("net.hard", i))
	}
	v := judge(t, estate(), verdict.Case{Scans: code("app: " + strings.Join(facts, ", "))})
	var kinds []string
	for _, line := range v.GitHub(here) {
		kinds = append(kinds, strings.Fields(line)[0])
	}
	equal(t, strings.Join(kinds, " "), strings.Repeat("::error ", 10)+strings.Repeat("::warning ", 10)+"::notice Error: Error: Warning: Warning:")
	says(t, v.GitHub(here)[20], "the rest: 2 errors and 2 warnings")
}
