package prose_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/prose"
)

func TestNearest(t *testing.T) {
	for given, want := range map[string]string{
		"projcet": "project", "TAGS": "tag", "naem": "name", "env": "", "a": "", "": "", strings.Repeat("name", 1000): "",
	} {
		if got, _ := prose.Nearest(given, "name", "project", "tag"); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", given, got, want)
		}
	}
}
