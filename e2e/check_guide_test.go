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

// onDemo is a shell whose weir is the real binary, set up for the demo.
func onDemo(t *testing.T, demo *apptest.Process, dir, script string) *exec.Cmd {
	weir := apptest.Command(t)
	shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", `weir() { "$PROGRAM" "$@"; }`+"\n"+script)
	shell.Dir, shell.Env = dir, weir.Env
	shell.Env = append(shell.Env, "PROGRAM="+weir.Path, "WEIR_URL="+demo.URL, "WEIR_TOKEN="+demo.Token, "no_proxy=*")
	return shell
}

func TestTheDemoHasChecksAndTheirGuideRunsOnIt(t *testing.T) {
	t.Parallel()
	demo := apptest.Exec(t, apptest.Options{NoWait: true, Demo: true})
	apptest.Eventually(t, "a failed check", func() bool { return demo.Get("~/checks?status=failed").JSON("total").Int() == 1 })
	const beforeThePlan = `items.#(stage=="pre_plan")#.status`
	apptest.Equal(t, "the demo's checks", demo.Get("~/checks").Strings(beforeThePlan), "failed", "passed")

	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples/estate"), os.DirFS("../examples/estate")); err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(contentOf(t, "../docs/guides/checking-pull-requests.md"), -1)
	if len(examples) != 3 {
		t.Fatalf("the guide has %d commands", len(examples))
	}
	for _, example := range examples {
		output, err := onDemo(t, demo, dir, example[1]).CombinedOutput()
		if (err != nil) != strings.HasSuffix(example[1], "# exit status 2") || !strings.HasPrefix(string(output), strings.TrimSuffix(example[2], "…\n")) {
			t.Errorf("%s ended with %v, and should say:\n%s\nbut says:\n%s", example[1], err, example[2], output)
		}
	}
}
