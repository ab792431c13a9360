package migrations_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/weir/weir/migrations"
)

// A database that has run a migration never runs it again, so an edit would reach only new databases.
func TestReleasedMigrationsAreUnedited(t *testing.T) {
	sums, err := os.ReadFile("../.ci/released/migrations.sha256")
	if err != nil || len(sums) == 0 {
		t.Fatalf("no released migrations are recorded: %v", err)
	}
	for line := range strings.Lines(string(sums)) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		content, err := fs.ReadFile(migrations.Files, name)
		if err != nil || fmt.Sprintf("%x", sha256.Sum256(content)) != want {
			t.Errorf("%s is released, and has been edited or removed: put it back, and add a new migration instead", name)
		}
	}
}
