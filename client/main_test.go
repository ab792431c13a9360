package client_test

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
)

// examplesHaveAServer is set in the process that TestExamples starts.
const examplesHaveAServer = "WEIR_TEST_EXAMPLES"

// TestMain leaves the examples to TestExamples. They need a server, and must never find a real one in WEIR_URL.
func TestMain(m *testing.M) {
	flag.Parse()
	if skip := flag.Lookup("test.skip").Value; os.Getenv(examplesHaveAServer) == "" {
		_ = skip.Set(strings.TrimSuffix("^Example|"+skip.String(), "|")) // A string flag takes any value.
	}
	m.Run()
}

func TestExamples(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{})
	examples := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^Example", "-test.v")
	examples.Env = append(os.Environ(), examplesHaveAServer+"=1", "WEIR_URL="+weir.URL, "WEIR_TOKEN="+weir.Token)
	if out, err := examples.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: Example") {
		t.Errorf("%v\n%s", err, out)
	}
}
