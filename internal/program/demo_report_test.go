package program

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/internal/cli"
)

func TestTheDemoWritesAReportWithNoAccountAndNoPostgres(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "report.html")
	var screen strings.Builder
	if err := (&demoCommand{Report: file}).Run(t.Context(), cli.Console{Out: &screen, Err: io.Discard}); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{screen.String(), string(page)} {
		if !strings.Contains(text, "acme: 120 workspaces") || !strings.Contains(text, "reads are stale") || !strings.Contains(text, "people can read it") {
			t.Errorf("the report begins:\n%.600s", text)
		}
	}
}
