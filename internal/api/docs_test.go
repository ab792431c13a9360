package api_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
)

// TestTheExamplesInTheDocsRun runs the sh blocks as one script, whose output must hold the json blocks.
func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
			t.Skip(err)
		}
	}
	blocks := map[string]string{}
	for _, m := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../../docs/reference/api.md"))), -1) {
		blocks[m[1]] += m[2]
	}
	weir := apptest.Start(t, apptest.Options{})
	script := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", blocks["sh"])
	script.Env, script.Stderr = append(os.Environ(), "WEIR_URL="+weir.URL, "WEIR_TOKEN="+weir.Token, "no_proxy=*"), t.Output()
	output, err := script.Output()
	got, want := values(output), values([]byte(blocks["json"]))
	if err != nil || len(got) != len(want) || len(want) == 0 {
		t.Fatalf("the script ended with %v after %d of %d replies:\n%s", err, len(got), len(want), output)
	}
	for i := range want {
		if !holds(got[i], want[i]) {
			t.Errorf("the docs show %s\nthe server says %s", must(json.Marshal(want[i])), must(json.Marshal(got[i])))
		}
	}
}

func values(text []byte) (all []any) {
	for d := json.NewDecoder(bytes.NewReader(text)); d.More(); {
		all = append(all, nil)
		must(0, d.Decode(&all[len(all)-1]))
	}
	return all
}

// holds lets the objects in got have more fields than those in want.
func holds(got, want any) bool {
	switch want := want.(type) {
	case object:
		got, _ := got.(object)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool {
			value, ok := got[key]
			return !ok || !holds(value, want[key])
		})
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(got, want, holds)
	}
	return got == want
}

func TestTheDocsNameEveryRoute(t *testing.T) {
	docs := string(must(os.ReadFile("../../docs/reference/api.md")))
	for path := range described().Paths {
		last := path[strings.LastIndex(strings.TrimSuffix(path, "/{id}"), "/"):]
		if !strings.Contains(docs, strings.TrimSuffix(last, "/{id}")) {
			t.Errorf("docs/reference/api.md lacks %s", path)
		}
	}
}
